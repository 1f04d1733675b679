"""Under the lists: the clocks and logs of the hosts that matter to what is selected."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Signal

from viewer.case import Case, Host
from viewer.gui.overview.rankings import clock_tone
from viewer.gui.page import Page, links, paragraph, styled
from viewer.gui.selection import Selection
from viewer.gui.widgets import Card, column
from viewer.wording import count

_MOST_HOSTS = 6
_EXPECTED = {
    "submit": {"events": "job log", "schedd": "SchedLog", "shadow": "ShadowLog"},
    "execute": {"startd": "StartLog", "starter": "StarterLog"},
}


class LogsAndClocks(Card):
    """Signals: `log_picked(Log)`, `clock_picked(Host)`, `files_asked()`."""

    log_picked = Signal(object)
    clock_picked = Signal(object)
    files_asked = Signal()

    def __init__(self, selection: Selection) -> None:
        super().__init__("Logs and clocks")
        self._selection = selection
        self.page = Page("Logs and clocks")
        self.setLayout(column(self.page, margins=(1, 3)))
        selection.subject_changed.connect(self.redraw)

    def redraw(self) -> None:
        if case := self._selection.case:
            self.page.show_page(*self._parts(case), stay=True)

    def _parts(self, case: Case) -> Iterable[str]:
        page, attempt = self.page, None if self._selection.pool else self._selection.attempt
        used = {log.file for log in case.logs}
        unused = sum(source.name not in used for source in case.sources)
        repaired = sum(bool(source.notes) for source in case.sources if source.name in used)
        remarks = [f"{unused:,} not used"] * bool(unused) + [f"{repaired:,} with notes"] * bool(repaired)
        yield page.section("Logs and clocks", above=0)
        yield paragraph(
            page.link(count(len(case.sources), "file"), self.files_asked.emit),
            styled("".join(f", {remark}" for remark in remarks), colour="warning" if unused else "muted"),
            above=2,
        )
        hosts = list(case.hosts)
        if attempt and self._selection.job:
            names = {attempt.host, self._selection.job.submit_host or hosts[0].name}
            hosts = [host for host in hosts if host.name in names]
        for host in hosts[:_MOST_HOSTS]:
            yield from self._host(host)
        if more := len(case.hosts) - len(hosts[:_MOST_HOSTS]):
            yield paragraph(page.link(f"{count(more, 'other host')}…", partial(self.clock_picked.emit, None)), above=9)

    def _host(self, host: Host) -> Iterable[str]:
        page, small = self.page, self.page.points(0.92)
        side = "" if host.name == f"{host.side} host" else f"  {host.side}"
        yield paragraph(styled(host.name, bold=True), styled(side, colour="muted", points=small), above=9)
        if host.logs:
            words = "How we know…" if host.clock.proof else "Set by hand…"
            clock = styled(f"{host.clock.description}. ", colour=clock_tone(host))
            link = page.link(words.replace(" ", "\xa0"), partial(self.clock_picked.emit, host))
            yield paragraph(styled(clock, link, points=small), above=1)
        kinds = {log.kind: log for log in sorted(host.logs, key=lambda log: log.label)}
        logs = [page.link(log.label.replace(" ", "\xa0"), partial(self.log_picked.emit, log)) for log in kinds.values()]
        absent = [name for kind, name in _EXPECTED.get(host.side, {}).items() if kind not in kinds]
        if logs:
            yield paragraph(styled(links(*logs), points=small), above=1)
        if absent:
            yield paragraph(styled(f"Not opened: {', '.join(absent)}", colour="muted", points=small), above=1)

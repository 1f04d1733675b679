"""The causes by the jobs they hit, and the hosts by how often jobs fail on them."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from viewer.case import Case, CauseTotal, Host
from viewer.gui.overview.painted_list import PaintedList
from viewer.gui.style import scaled, theme
from viewer.wording import count, duration


def cause_toll(cause: CauseTotal) -> str:
    lost = f"  ·  {duration(cause.lost_s)} lost" if cause.lost_s >= 1 else ""
    return count(cause.jobs, "job") + (f"  ·  {count(cause.attempts, 'attempt')}" if cause.attempts else "") + lost


def _paint_share(painter: QPainter, line: QRectF, share: float) -> None:
    bar = QRectF(line.left(), line.top() + 3, line.width(), 4)
    painter.setPen(Qt.PenStyle.NoPen)
    for width, colour in ((bar.width(), "grid"), (bar.width() * share, "bad")):
        painter.setBrush(theme().colour(colour))
        painter.drawRoundedRect(QRectF(bar.left(), bar.top(), width, bar.height()), 2, 2)


class CauseList(PaintedList):
    def __init__(self) -> None:
        super().__init__("Causes", 3.5)
        self.placeholder = "No cause of trouble was found in these logs."
        self.causes: tuple[CauseTotal, ...] = ()

    def show_case(self, case: Case | None, *, stay: bool = False) -> None:
        self.causes = case.causes if case else ()
        self.set_count(len(self.causes), stay=stay)

    def describe(self, row: int) -> str:
        return f"{self.causes[row].label}\n{cause_toll(self.causes[row])}"

    def paint_row(self, painter: QPainter, box: QRectF, row: int) -> None:
        cause, bold = self.causes[row], scaled(self.font(), bold=True)
        self.write_two_lines(painter, box, cause.label, bold, "text")
        lines = 1 + (painter.fontMetrics().horizontalAdvance(cause.label) >= box.width() - 1)
        box.translate(0, lines * self.line_height)
        self.write(painter, box, cause_toll(cause), scaled(self.font(), 0.92), "muted")
        _paint_share(painter, box.translated(0, self.line_height), cause.jobs / sum(each.jobs for each in self.causes))


class HostList(PaintedList):
    def __init__(self) -> None:
        super().__init__("Hosts", 3.5)
        self.hosts: list[Host] = []

    def show_case(self, case: Case | None, *, stay: bool = False) -> None:
        self.hosts = sorted(
            case.hosts if case else (),
            key=lambda host: (not host.fails_every_job, -host.failed / max(host.attempts, 1), -host.attempts),
        )
        self.set_count(len(self.hosts), stay=stay)

    def describe(self, row: int) -> str:
        host = self.hosts[row]
        return f"{host.name} ({host.side})\n{self._record(host)}\n{host.clock.description}"

    def paint_row(self, painter: QPainter, box: QRectF, row: int) -> None:
        host, small = self.hosts[row], scaled(self.font(), 0.92)
        rate = f"{host.failed / host.attempts:.0%}" if host.attempts else host.side
        taken = self.write(painter, box, rate, small, "bad" if host.failed else "muted", right=True)
        self.write(painter, box.adjusted(0, 0, -taken - 6, 0), host.name, scaled(self.font(), bold=True), "text")
        box.translate(0, self.line_height)
        self.write(painter, box, self._record(host), small, "bad" if host.fails_every_job else "muted")
        box.translate(0, self.line_height - 1)
        self.write(painter, box, host.clock.description, small, clock_tone(host))
        if host.attempts:
            _paint_share(painter, box.translated(0, self.line_height), host.failed / host.attempts)

    @staticmethod
    def _record(host: Host) -> str:
        if host.fails_every_job:
            return f"Fails every job: {count(host.attempts, 'attempt')}"
        return f"{host.failed:,} of {count(host.attempts, 'attempt')} failed" if host.attempts else "Ran no job"


def clock_tone(host: Host) -> str:
    """A zone is no fault; a clock that is off, or a setting that the logs contradict, is worth a look."""
    return "bad" if host.clock.conflict else "warning" if abs(host.clock.error_s or 0) >= 5 else "muted"

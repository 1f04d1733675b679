"""Logs as people pass them on: quoted, wrapped, clipped and mixed with prose.

The steps, in order: characters, clipped (stamps cut in two), margins, clipped (lost starts), assembly with
wrapping and ads, dates, glued. Text that needs none of them comes out as it went in.
"""

from collections.abc import Iterator

from viewer.progress import Progress
from viewer.regex import lazy
from viewer.sources.clean import is_clean_log
from viewer.sources.draft import Draft
from viewer.sources.model import Form, Passage
from viewer.sources.repair import assembly, characters, clipped, glued, margins, queue_output
from viewer.sources.repair.dates import NATIVE, Calendar
from viewer.sources.repair.line import Line, Stretch, Tally
from viewer.sources.snapshot import Snapshot
from viewer.sources.spool import Spool
from viewer.sources.stamps import FIELD
from viewer.wording import count

_WHOLE = 256 << 10
_BLOCK = 96 << 10
# A job's folder is full of text that is no log. Each of these starts with a character that a search can skip to.
_SIGNS = [
    lazy(sign)
    for sign in (
        rb":\d\d",
        rb"\.\d\d\.\d\d ",
        rb"-\d\d-\d\d ",
        rb"1\d{9}[ .)]",
        rb"20\d{6}.\d{6}",
        rb"ClusterId",
        rb"HoldReason",
        rb"Hold reason",
    )
]
_HTCONDOR = lazy(rf"(?i:condor|shadow|start(?:d|er)|schedd|slot\d|DaemonCore|ULOG_)|{FIELD}|<\d+\.\d+\.\d+\.\d+:")
_BLOCK_START = lazy(rb"\n(?=[^\n]{0,200}?\d:\d\d:\d\d [^-\s]|[> ]*(?:<c>|\{)\r?\n)")


def repair_text(
    text: Snapshot, samples: list[bytes], spool: Spool, progress: Progress, *, only_nuls: bool = False
) -> tuple[tuple[Passage, ...], list[str]]:
    """The passages and the notes. `samples` stand for a large text, which is taken block by block."""
    tally, calendar = Tally(), Calendar()
    for sample in samples:
        progress.check()
        calendar.observe(_marked_lines(sample, 1, Tally()))
    output = _Output(spool)
    first = 1
    for block in _blocks(text):
        progress.check()
        # Where dates are day first, a block of them up to the 12th only looks clean.
        if (b"\0" not in block) if only_nuls else (calendar.is_usual() and is_clean_log(block)):
            output.add_unchanged(block, first)
        elif samples and (redated := calendar.rewrite_block(block, tally)):
            output.add_unchanged(redated, first)
        elif samples and calendar.is_usual() and (peeled := margins.peel_block(block, tally)):
            output.add_unchanged(peeled, first)
        elif any(sign.search(block) for sign in _SIGNS):
            output.add(_repair(block, first, calendar, tally), first)
        first += block.count(b"\n")
    passages = output.finish()
    if len(passages) == 1 and passages[0].form == "text" and not tally.counts and not tally.remarks:
        return (Passage(text),), []
    notes = [sentence.format(count(lines, "line")) for sentence, lines in tally.counts.items()]
    return passages, [*notes, *tally.remarks] if passages else []


def damaged_share(sample: bytes) -> float:
    """The share of these lines that the repair would change."""
    tally = Tally()
    stretches = _repair(sample.replace(b"\0", b""), 1, Calendar(), tally)
    return 1.0 if tally.remarks or not stretches else tally.counts.total() / (sample.count(b"\n") + 1)


def holds_records(sample: bytes) -> bool:
    return bool(_repair(sample, 1, Calendar(), Tally()))


def _blocks(text: Snapshot) -> Iterator[bytes]:
    """Pieces small enough to cancel between, which end before a record where they can."""
    if text.size <= _WHOLE:
        yield text.read()
        return
    carried = b""
    for block in text.blocks(_BLOCK):
        if carried:
            start = _BLOCK_START.search(block, 0, 16_384)
            cut = start.end() if start else 0
            yield carried + block[:cut]
            block = block[cut:]
        carried = block
    yield carried


def _marked_lines(block: bytes, first: int, tally: Tally) -> list[Line]:
    text = block.decode(errors="replace")
    lines = characters.split_lines(text, first, tally)
    before = len(lines)
    clipped.mend_cut_stamps(lines)
    tally.add("Wrapping had cut the time of {} in two.", before - len(lines))
    margins.peel(lines, tally)
    clipped.restore_starts(lines, tally)
    # Other programs' logs have times too. One in a form that is not HTCondor's own needs some other sign.
    foreign = [line for line in lines if line.kind and not NATIVE.fullmatch(line.written)]
    if foreign and not _HTCONDOR.search(text):
        for line in foreign:
            line.kind = ""
    return lines


def _repair(block: bytes, first: int, calendar: Calendar, tally: Tally) -> list[Stretch]:
    stretches, outside = assembly.assemble(_marked_lines(block, first, tally), tally)
    logs = [stretch for stretch in stretches if stretch.form == "text"]
    calendar.observe(line for stretch in logs for line in stretch.lines)
    calendar.rewrite((line for stretch in logs for line in stretch.lines), tally)
    for stretch in logs:
        stretch.lines = glued.separate(stretch.lines, tally)
        for line in stretch.lines:
            line.text = line.text.rstrip() if line.text.endswith("    ") else line.text
    holds = queue_output.find_holds(outside, logs, tally)
    held = {number for stretch in holds for line in stretch.lines for number in range(line.first, line.last + 1)}
    outside = [line for line in outside if line.first not in held]
    tally.add("Passed over {} of prose or other text.", sum(bool(line.text.strip()) for line in outside))
    return stretches + holds


class _Output:
    """Passages in the making. One that a block's end interrupted goes on in the next block."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._passages: list[Passage] = []
        self._open: tuple[Draft, Form, str] | None = None

    def add_unchanged(self, block: bytes, first: int) -> None:
        self._draft("text", "", goes_on=True).add_unchanged(block, first)

    def add(self, stretches: list[Stretch], first: int) -> None:
        for position, stretch in enumerate(stretches):
            draft = self._draft(stretch.form, stretch.hint, goes_on=position == 0 and stretch.lines[0].first == first)
            for line in stretch.lines:
                draft.add(line.text, line.first, line.last)

    def _draft(self, form: Form, hint: str, *, goes_on: bool) -> Draft:
        if not (self._open and goes_on and self._open[1] == form and hint in ("", self._open[2])):
            self.finish()
            self._open = Draft(self._spool), form, hint
        return self._open[0]

    def finish(self) -> tuple[Passage, ...]:
        if self._open:
            draft, form, hint = self._open
            self._passages.append(Passage(*draft.finish(), form, hint))
            self._open = None
        return tuple(self._passages)

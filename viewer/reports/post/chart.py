"""The timeline in plain text. No line of it starts with a time, so no reader of logs takes it for a record."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from viewer.case import Attempt, Case, Line
from viewer.reports import phrases
from viewer.reports.plain import wrapped
from viewer.timeline.markers import Marker
from viewer.timeline.order import causal_order
from viewer.wording import duration

_STAGES = {
    "shadow-started": "shadow starts",
    "refused": "the slot refuses the job",
    "starter-started": "starter starts",
    "executing": "job is running",
    "program-started": "program starts",
    "program-ended": "program ends",
    "suspended": "job is suspended",
    "resumed": "job is resumed",
    "disconnected": "contact is lost",
    "reconnected": "contact is back",
    "reconnect-failed": "reconnecting is given up",
    "shutdown": "told to shut down",
    "terminated": "job is logged as finished",
    "evicted": "job is logged as evicted",
    "exception": "shadow exception",
    "held": "job is put on hold",
    "removed": "job is removed",
    "starter-ended": "starter exits",
    "shadow-ended": "shadow exits",
}
_BAR_CELLS = 44
_MOST_BARS = 12
_QUIET_S = 60
_SIDE_CELLS = 29


@dataclass(frozen=True)
class _Step:
    line: Line
    words: str


def bars(case: Case, attempts: Sequence[Attempt]) -> Iterator[str]:
    """When each attempt ran, on one scale."""
    attempts = attempts[:_MOST_BARS]
    ends = [attempt.last_seen if attempt.end is None else attempt.end for attempt in attempts]
    start, end = min(attempt.start for attempt in attempts), max(ends)
    scale = (_BAR_CELLS - 1) / max(end - start, 1)
    digits = len(str(attempts[-1].number))
    for attempt, last in zip(attempts, ends, strict=True):
        left, right = round((attempt.start - start) * scale), round((last - start) * scale)
        bar = "." * left + "#" * max(right - left + 1, 1)
        yield f"  attempt {attempt.number:{digits}} {bar:.<{_BAR_CELLS}} {attempt.outcome or ''}"[:72].rstrip()
    since = f"from {phrases.clock(case, start)}"
    yield " " * (11 + digits) + since + f"{duration(end - start)} later".rjust(_BAR_CELLS - len(since))


def sequence(case: Case, attempt: Attempt, markers: Sequence[Marker], mask: Callable[[str], str]) -> Iterator[str]:
    """One attempt from top to bottom, the submit side to the left of the times and the execute side to the right."""
    heading = f"Attempt {attempt.number}, {phrases.day(case, attempt.start)}"
    yield f"  {heading}"
    yield f"  {'submit side':<{_SIDE_CELLS}}|{'':10}| execute side"
    previous: Line | None = None
    for step in _steps(attempt, markers):
        if previous and step.line.time - previous.time >= _QUIET_S:
            yield _row("", "", f"({duration(step.line.time - previous.time)} later)")
        clock = phrases.clock(case, step.line.time)
        words = wrapped(mask(step.words), _SIDE_CELLS - 1, "  ", "")
        for position, text in enumerate(words):
            left, right = ("", text) if step.line.log.side == "execute" else (text, "")
            yield _row(left, "" if position else clock, right)
        previous = step.line


def _row(left: str, clock: str, right: str) -> str:
    return f"  {left or '.':<{_SIDE_CELLS}}| {clock:8} | {right}".rstrip()


def _steps(attempt: Attempt, markers: Sequence[Marker]) -> list[_Step]:
    """Each marker, and each stage once however many logs tell of it."""
    marked = {marker.line for marker in markers}
    steps = [_Step(marker.line, f"[{marker.number}] {marker.caption}") for marker in markers]
    stages = {m.kind for m in attempt.milestones}
    told = {m.kind for m in attempt.milestones if m.line in marked} | (
        {"executing"} if "program-started" in stages else set()
    )
    for milestone in attempt.milestones:
        if milestone.kind in _STAGES and milestone.kind not in told:
            told.add(milestone.kind)
            steps.append(_Step(milestone.line, _STAGES[milestone.kind]))
    links = [(link.cause, link.effect) for link in attempt.links]
    order = causal_order([step.line for step in steps] + [line for link in links for line in link], links)
    return sorted(steps, key=lambda step: order.index(step.line))

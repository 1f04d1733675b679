"""The order of lines that share a time stamp."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from viewer.case import Attempt, Line

    Pair = tuple[Line, Line]

_PARENTS = {"shadow": "schedd", "starter": "startd"}


def causal_order(lines: Iterable[Line], links: Iterable[Pair], wishes: Iterable[Pair] = ()) -> list[Line]:
    """By time. Within one stamp, each log keeps its own order and a cause comes before its effect.

    `wishes` are pairs that should be in order too, where that allows. What is still open stays as it is in `lines`.
    """
    causes, wished = _by_second(links), _by_second(wishes)
    ordered: list[Line] = []
    for _, same_stamp in groupby(sorted(dict.fromkeys(lines), key=lambda line: line.time), lambda line: line.time):
        ordered += _untie(list(same_stamp), causes, wished)
    return ordered


def must_follow(attempt: Attempt, lines: Sequence[Line]) -> list[Pair]:
    """The attempt's links, and that a daemon writes only between its parent starting it and seeing it end."""
    pairs = [(link.cause, link.effect) for link in attempt.links]
    for step in attempt.milestones:
        daemon, _, change = step.kind.partition("-")
        if _PARENTS.get(daemon) == step.line.log.kind and step.line in lines:
            own = [line for line in lines if line.log.kind == daemon and line.time == step.time]
            pairs += [(step.line, line) if change == "started" else (line, step.line) for line in own]
    return pairs


def _by_second(pairs: Iterable[Pair]) -> dict[Line, list[Line]]:
    firsts: dict[Line, list[Line]] = {}
    for first, second in pairs:
        if first != second:
            firsts.setdefault(second, []).append(first)
    return firsts


def _untie(lines: list[Line], causes: dict[Line, list[Line]], wished: dict[Line, list[Line]]) -> list[Line]:
    if len(lines) == 1:
        return lines
    as_written = sorted(lines, key=lambda line: (line.log.index, line.row))
    above = {after: before for before, after in pairwise(as_written) if before.log is after.log}
    waiting = dict.fromkeys(lines)
    ordered = []
    while waiting:
        ready = [line for line in waiting if above.get(line) not in waiting]
        # Links and wishes can contradict each other; the order in which a log was written cannot.
        for earlier in (causes, wished):
            ready = [line for line in ready if waiting.keys().isdisjoint(earlier.get(line, ()))] or ready
        ordered.append(ready[0])
        del waiting[ready[0]]
    return ordered

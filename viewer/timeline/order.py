"""The order of lines that share a time stamp."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from viewer.case import Line


def causal_order(lines: Iterable[Line], links: Iterable[tuple[Line, Line]]) -> list[Line]:
    """By time. Within one stamp, each log keeps its own order and a cause comes before its effect.

    Whatever that leaves open stays as it is in `lines`.
    """
    causes: dict[Line, list[Line]] = {}
    for cause, effect in links:
        causes.setdefault(effect, []).append(cause)
    ordered: list[Line] = []
    for _, same_stamp in groupby(sorted(dict.fromkeys(lines), key=lambda line: line.time), lambda line: line.time):
        ordered += _untie(list(same_stamp), causes)
    return ordered


def _untie(lines: list[Line], causes: dict[Line, list[Line]]) -> list[Line]:
    if len(lines) == 1:
        return lines
    as_written = sorted(lines, key=lambda line: (line.log.index, line.row))
    above = {after: before for before, after in pairwise(as_written) if before.log is after.log}
    waiting = dict.fromkeys(lines)
    ordered = []
    while waiting:
        free = [line for line in waiting if above.get(line) not in waiting]
        # Links can contradict each other; the order in which a log was written cannot.
        ready = next((line for line in free if not any(cause in waiting for cause in causes.get(line, ()))), free[0])
        ordered.append(ready)
        del waiting[ready]
    return ordered

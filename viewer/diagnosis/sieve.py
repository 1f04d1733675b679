"""The deepest match that holds, for many stories at once.

Most matches fail because no line fits their pattern or its values. That is found out a pattern at a time, with each
line read and searched once, and only what is left is put to `holds`.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from viewer.correlation.columns import groups
from viewer.correlation.model import OUTCOMES
from viewer.diagnosis.candidates import FEW_LINES, needs_own_line
from viewer.diagnosis.clues import Clues, Spot
from viewer.diagnosis.matching import fits_values, holds
from viewer.diagnosis.patterns import Pattern
from viewer.diagnosis.rules import Match
from viewer.diagnosis.story import Scope, Story
from viewer.parsing.records import Column

_UNREAD, _NO_MATCH = -2, -1


class _Readings:
    """What one pattern takes from the lines that it can match."""

    def __init__(self, lines: Column) -> None:
        self.lines = lines
        self.reading = np.full(len(lines), _UNREAD)
        """For each line, which of `values` it gave."""
        self.values: list[dict[str, str]] = []
        self.known: dict[tuple[str, ...], int] = {}


class Sieve:
    def __init__(self, clues: Clues, scope: Scope, owners: Column, lines: Column) -> None:
        """`owners` are attempts or jobs, in order. `lines` are rows of owner, log, record and shape, by owner."""
        self._clues, self._scope, self._owners = clues, scope, owners
        self._story_of, self._log, self._row, self._shape = owners.searchsorted(lines[0]), *lines[1:]
        self._bounds = np.append(lines[0].searchsorted(owners), lines.shape[1]).tolist()
        self._outcome = clues.pool.attempts.outcome[owners] if scope == "attempt" else np.full(len(owners), -1)
        self._spots = Spot.many(self._log, self._row)
        self._shapes = self._shape.tolist()
        self._messages: dict[Spot, str] = {}
        self._stories: dict[int, Story] = {}
        self._lines: dict[Pattern, list[Column]] = defaultdict(list)
        for family, rows in groups(np.array(clues.family_of, np.int32).take(self._shape)):
            for pattern in clues.patterns_of[family]:
                self._lines[pattern].append(rows)
        self._readings: dict[Pattern, _Readings] = {}

    def first_of(self, matches: Sequence[Match]) -> Column:
        """For each owner, the position of the first of the matches that holds, or -1."""
        chosen = np.full(len(self._owners), -1)
        for rank, match in enumerate(matches):
            for at in self._worth_trying(match, chosen):
                if holds(match, self._story(at), every_line=False):
                    chosen[at] = rank
        return chosen

    def _worth_trying(self, match: Match, chosen: Column) -> list[int]:
        own = [pattern for pattern in match.patterns if pattern in self._lines]
        if not own and needs_own_line(match, self._scope):
            return []
        wanted = chosen < 0
        if outcomes := match.tests.outcomes:
            wanted &= np.array([name in outcomes for name in (*OUTCOMES, "unknown")])[self._outcome]
        if match.along_with:
            accompanied = np.zeros(len(wanted), bool)
            for lines in (lines for pattern in match.along_with for lines in self._lines.get(pattern, ())):
                accompanied[self._story_of[lines]] = True
            wanted &= accompanied
        if needs_own_line(match, self._scope):
            lacking = wanted.copy()
            for pattern in own:
                lacking[self._with_line(match, pattern, lacking)] = False
            wanted &= ~lacking
        found: list[int] = np.flatnonzero(wanted).tolist()
        return found

    def _with_line(self, match: Match, pattern: Pattern, wanted: Column) -> Column:
        """Those of the wanted stories in which a line may fit."""
        if pattern not in self._readings:
            self._readings[pattern] = _Readings(np.concatenate(self._lines[pattern]))
        readings = self._readings[pattern]
        stories = self._story_of[readings.lines]
        if not len(at := np.flatnonzero(wanted[stories])):
            return at
        # `holds` stops at the first line that fits, which is quicker than reading all of a long story.
        long = np.bincount(stories[at])[stories[at]] > FEW_LINES
        self._read(pattern, readings, at[~long & (readings.reading[at] == _UNREAD)])
        fits = readings.reading[at] >= 0
        if (match.tests.only or match.tests.excepted) and not match.along_with:
            fitting = [fits_values(match.tests, values) for values in readings.values]
            fits = np.array([*fitting, False, False])[readings.reading[at]]
        return np.asarray(stories[at[fits | long]])

    def _read(self, pattern: Pattern, readings: _Readings, at: Column) -> None:
        if not len(at):
            return
        spots = [self._spots[line] for line in readings.lines[at].tolist()]
        self._messages |= self._clues.messages([spot for spot in spots if spot not in self._messages])
        numbers = []
        for found in map(pattern.regex.search, map(self._messages.__getitem__, spots)):
            number = readings.known.setdefault(found.groups(), len(readings.values)) if found else _NO_MATCH
            if found and number == len(readings.values):
                readings.values.append(pattern.values(found))
            numbers.append(number)
        readings.reading[at] = numbers

    def _story(self, at: int) -> Story:
        if at not in self._stories:
            span = slice(self._bounds[at], self._bounds[at + 1])
            lines = zip(self._spots[span], self._shapes[span], strict=True)
            self._stories[at] = Story(self._clues, self._scope, self._owners.item(at), lines, self._messages)
        return self._stories[at]

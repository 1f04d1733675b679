"""Causes are chosen for all attempts at once; the words are written when somebody asks for them."""

from functools import cached_property

import numpy as np

from viewer.correlation.columns import distinct
from viewer.correlation.pool import Pool
from viewer.diagnosis.candidates import Candidates
from viewer.diagnosis.causes import Causes, job_story, line_shapes, story_of
from viewer.diagnosis.clues import Clues, Spot
from viewer.diagnosis.conditions import PATTERNS, program
from viewer.diagnosis.explaining import Explanation, explain
from viewer.diagnosis.particulars import Particulars, particulars
from viewer.diagnosis.rule_files import RuleBook
from viewer.diagnosis.story import Scope, Story
from viewer.parsing.records import Column
from viewer.progress import Progress

_LINES_OF_A_SHAPE = 100


class Diagnosis:
    def __init__(self, pool: Pool, book: RuleBook, progress: Progress) -> None:
        self.rules = book.rules
        matches = [match for rule in book.rules.values() for match in rule.matches]
        patterns = {pattern for match in matches for pattern in (*match.patterns, *match.along_with, *match.without)}
        self.clues = Clues(pool, patterns.union(PATTERNS))
        self.causes = Causes(self.clues, book.rules, progress)

    @cached_property
    def _candidates(self) -> dict[Scope, Candidates]:
        scopes: tuple[Scope, ...] = ("attempt", "job", "host")
        return {scope: Candidates(self.clues, list(self.rules.values()), scope) for scope in scopes}

    def particulars(self, log: Column, row: Column) -> Particulars:
        shapes = line_shapes(self.clues.pool.logs, log, row)
        return particulars(self.clues, zip(log.tolist(), row.tolist(), shapes.tolist(), strict=True))

    def of_attempt(
        self, attempt: int, log: Column, row: Column, details: Particulars, owner: str | None
    ) -> list[Explanation]:
        """`log` and `row` are the attempt's lines."""
        story = story_of(self.clues, "attempt", attempt, log, row)
        return self._explain(story, self.causes.of_attempt.item(attempt), details, owner)

    def may_be_a_hold(self, attempt: int) -> bool:
        return bool(program.may_be_a_hold(Story(self.clues, "attempt", attempt, ()), None))

    def of_job(self, job: int, owner: str | None) -> list[Explanation]:
        return self._explain(job_story(self.clues, job), self.causes.of_job.item(job), Particulars(), owner)

    def of_host(self, host: int) -> list[Explanation]:
        lines = [
            (Spot(log.index, row), shape)
            for log in self.clues.software.logs_of.get(host, ())
            for shape, rows in self.clues.strays(log).items()
            for row in rows[
                distinct(np.linspace(0, len(rows) - 1, min(len(rows), _LINES_OF_A_SHAPE)).astype(int))
            ].tolist()
        ]
        return self._explain(Story(self.clues, "host", host, lines), -1, Particulars(), None)

    def _explain(self, story: Story, cause: int, details: Particulars, owner: str | None) -> list[Explanation]:
        story.causes = self.causes
        root = self.causes.rules[cause].name if cause >= 0 else None
        return explain(story, self.rules, self._candidates[story.scope], root, details, owner)

"""Sifting many attempts at once must choose what trying every match on each would."""

from pathlib import Path

import pytest

from viewer.case import Options, open_case
from viewer.diagnosis import causes, sieve
from viewer.diagnosis.candidates import ranked
from viewer.diagnosis.matching import holds
from viewer.resources import resource

RECORDED = Path(__file__).parents[1] / "fixtures" / "pool"


@pytest.mark.parametrize(("batch", "few_lines"), [(1000, 20), (2, 1)])
def test_the_sieve_leaves_out_nothing_that_holds(monkeypatch, batch, few_lines):
    monkeypatch.setattr(causes, "_BATCH", batch)
    monkeypatch.setattr(sieve, "FEW_LINES", few_lines)
    seen = set()
    for folder in [resource("example"), *sorted(path for path in RECORDED.iterdir() if path.is_dir())]:
        case = open_case([folder], Options(rule_folders=()))
        clues, chosen = case.diagnosis.clues, case.diagnosis.causes
        matches = ranked(clues, chosen.rules, "attempt")
        for attempt in chosen.troubled_attempts.nonzero()[0].tolist():
            lines = case.index.lines_of(attempt, attempt + 1)
            story = causes.story_of(clues, "attempt", attempt, lines.log, lines.row)
            expected = next((match.rule for match in matches if holds(match, story, every_line=False)), None)
            found = chosen.of_attempt[attempt]
            assert (chosen.rules[found].name if found >= 0 else None) == expected, folder.name
            seen.add(expected)
    assert len(seen) > 20

from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from viewer.gui.files.text_lines import TextLines
from viewer.gui.logs.goto import read_time
from viewer.gui.logs.rows import entry_starts, lay_out, next_flagged
from viewer.progress import Progress
from viewer.sources.snapshot import Snapshot


def test_repeats_and_chatter_fold_but_not_a_kept_line():
    shape = np.array([1, 1, 1, 2, 3, 4, 5, 6, 7, 8, 8, 8])
    level = np.array([1, 1, 1, 0, 0, 0, 1, 0, 0, 2, 2, 2])
    keep = np.arange(12) == 11
    assert np.flatnonzero(entry_starts(np.zeros(12, int), shape, level, keep)).tolist() == [0, 3, 6, 7, 8, 9, 11]


def test_lines_of_one_second_stand_side_by_side():
    execute = np.array([0, 0, 1, 1, 1, 0], bool)
    rows = lay_out(np.ones(6, bool), np.array([1, 1, 1, 1, 1, 2.0]), execute, np.zeros(6, bool))
    assert rows.cells.tolist() == [[0, 2], [1, 3], [-1, 4], [5, -1]]


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 1), st.booleans(), st.booleans()), min_size=1, max_size=40))
def test_rows_hold_every_line_once_and_keep_time_order(lines):
    starts, steps, execute, causes = map(np.array, zip(*lines, strict=True))
    starts[0], time = True, np.cumsum(steps).astype(float)
    rows = lay_out(starts, time, execute, causes)
    assert sorted(rows.cells[rows.cells >= 0]) == list(range(starts.sum()))
    assert (rows.cells >= 0).any(axis=1).all()
    assert rows.positions_in(0, len(rows) - 1).tolist() == list(range(len(lines)))
    heads = rows.first[:-1]
    assert (np.diff(time[heads][np.argsort(rows.row_of, kind="stable")]) >= 0).all()
    for entry in np.flatnonzero(causes[heads]):
        assert ((rows.row_of >= rows.row_of[entry]) == (np.arange(len(heads)) >= entry)).all()


def test_next_goes_round():
    flagged = np.array([2, 5])
    assert [next_flagged(flagged, at, 1) for at in (None, 2, 5)] == [2, 5, 2]
    assert [next_flagged(flagged, at, -1) for at in (None, 2, 3)] == [5, 5, 2]
    assert next_flagged(flagged[:0], 1, 1) is None


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("23:10", datetime(2026, 3, 2, 23, 10)),
        ("0:05:09", datetime(2026, 3, 3, 0, 5, 9)),
        ("2/14 15:58", datetime(2026, 2, 14, 15, 58)),
        ("02/14/06 15:58:09", datetime(2006, 2, 14, 15, 58, 9)),
        ("2025-12-31T01:02:03.5", datetime(2025, 12, 31, 1, 2, 3)),
        ("25:00", None),
        ("noon", None),
    ],
)
def test_a_time_to_go_to(text, moment):
    assert read_time(text, datetime(2026, 3, 2, 23, 0)) == moment


@pytest.mark.parametrize("end", ["", "\r\n"])
def test_a_files_lines_by_number(end):
    lines = [f"{number}é" * (number % 30) for number in range(3000)]
    text = TextLines(Snapshot(("\r\n".join(lines) + end).encode()), Progress())
    assert [text.line(index) for index in range(len(text))] == lines

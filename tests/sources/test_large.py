"""Files beyond a megabyte, which are judged by samples and repaired block by block."""

import random

import pytest

from tests.sources import damage
from tests.sources.samples import EVENT_LOG, SHADOW_LOG, STARTER_LOG
from viewer.progress import Cancelled, Progress
from viewer.sources import limits, read_sources

LARGE = STARTER_LOG * 2500


@pytest.mark.parametrize("log", [LARGE, SHADOW_LOG * 1500, EVENT_LOG * 3000], ids=["starter", "shadow", "events"])
def test_a_large_clean_log_is_not_copied_again(read, log):
    [source] = read(log)
    assert source.passages[0].text is source.text


def test_large_files_share_a_temporary_file_and_keep_their_own_bytes(tmp_path):
    contents = {f"log{number}": (LARGE + SHADOW_LOG * number).encode() for number in range(5)}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    shares = []
    sources = read_sources([tmp_path], Progress(lambda _, share: shares.append(share)))
    for name in contents:
        (tmp_path / name).unlink()
    for source in sources:
        with source.text.view(5, source.text.size) as view:
            assert bytes(view) == contents[source.name][5:]
    assert len(sources) == 5
    assert len(shares) > 2


def test_cancel_stops_the_copy(tmp_path):
    for number in range(4):
        (tmp_path / f"log{number}").write_bytes(LARGE.encode())
    progress = Progress(lambda *_: progress.cancel())
    with pytest.raises(Cancelled):
        read_sources([tmp_path], progress)


def test_a_nul_run_between_the_samples_is_found(read, lines):
    before = STARTER_LOG * 700
    content = before + "\0" * 300 + LARGE
    assert len(read(content)[0].passages) == 1
    found = lines(content)
    assert [line for line, _, _ in found] == (before + LARGE).splitlines()
    assert [first for _, first, _ in found] == list(range(1, len(found) + 1))


def test_day_first_dates_are_decided_from_the_whole_file(text):
    content = LARGE.replace("12/25/26", "11/12/26") + (STARTER_LOG * 50).replace("12/25/26", "13/12/26")
    assert text(content) == content.replace("11/12/26", "2026-12-11").replace("13/12/26", "2026-12-13")


@pytest.mark.parametrize("harm", [damage.line_numbers, damage.collected, damage.diff_marks])
def test_one_margin_on_every_line(read, lines, harm):
    [source] = sources = read(harm(LARGE, random.Random(1)))
    assert lines(sources) == [(line, number, number) for number, line in enumerate(LARGE.splitlines(), 1)]
    assert source.notes[0].endswith("taken off the start of 15,000 lines.")


def test_records_survive_the_ends_of_blocks(read, text, monkeypatch):
    monkeypatch.setattr("viewer.sources.repair._WHOLE", 0)
    monkeypatch.setattr("viewer.sources.repair._BLOCK", 3000)
    damaged = damage.wrapped_then_quoted(SHADOW_LOG * 30, random.Random(0))
    assert len(read(damaged)[0].passages) == 1
    assert text(damaged) == SHADOW_LOG * 30


def test_an_endless_line_is_refused(read):
    [source] = read(b"12/25/26 09:00:01 " + b"x" * (limits.MAX_LINE_BYTES + (4 << 20)))
    assert source.skipped == "It has a line longer than the limit of 16 MB."


def test_a_large_table_is_not_searched_to_its_end(read):
    [source] = read(b"2026-12-25 09:00:01,0.5\n" * 800_000)
    assert source.skipped == "None of 9 samples from all over this large file holds an HTCondor log."

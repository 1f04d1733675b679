import csv
import io

import pytest

from tests.reports.made_logs import job_log
from viewer.case import open_case
from viewer.reports.jobs_csv import as_text, jobs_csv
from viewer.sources.model import Pasted


def rows_of(log, rows, **options):
    text = jobs_csv(open_case([Pasted("job.log", log.encode())]), rows, **options)
    assert text.startswith("\ufeffJob,")
    assert text.count("\r\n") == len(rows) + 1
    return list(csv.DictReader(io.StringIO(text[1:])))


def test_the_rows_asked_for_in_their_order():
    clean, held = rows_of(job_log(3, 2, failing=1), [2, 0])
    assert (clean["Job"], clean["State"], clean["Cause"], clean["Lost (s)"]) == ("job 3.0", "completed", "", "0")
    assert (held["Cluster"], held["Attempts"], held["Failed attempts"], held["Lost (s)"]) == ("1", "2", "2", "122")
    assert (held["First start"], held["Last end"]) == ("2024-05-10 15:00:10", "2024-05-10 15:17:51")
    assert (held["Rule"], held["Hosts"]) == ("input-file-missing", "wopr.nordlund.edu")


def test_an_assumed_year_is_not_written():
    assert rows_of(job_log().replace("2024-05-10", "05/10"), [0])[0]["First start"] == "????-05-10 15:00:10"


def test_names_pass_through_the_mask_and_are_then_made_safe():
    assert rows_of(job_log(), [0], mask=lambda name: f"={name}")[0]["Hosts"] == "'=wopr.nordlund.edu"


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("\t+1", "'+1"),
        ("\n-1", "'-1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("a;=1", "a;'=1"),
        ("a\x1b[2J", "a\\x1b[2J"),
        ("j-okafor", "j-okafor"),
    ],
)
def test_no_cell_is_a_formula(value, cell):
    assert as_text(value) == cell

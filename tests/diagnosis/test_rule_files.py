import pytest

from tests.written_pool import case_of
from viewer.diagnosis.patterns import Pattern, PatternIndex
from viewer.diagnosis.rule_files import load_rules
from viewer.diagnosis.templates import fill

HOLD = (
    "012 (7.000.000) 2024-05-10 15:35:35 Job was held.\n\tNo licence for solver (status 4)\n\tCode 77 Subcode 0\n...\n"
)


def test_a_users_rule_in_format_1(request):
    folder = request.config.rootpath / "tests/fixtures/rules-format-1"
    case = case_of(HOLD, rule_folders=(folder,))
    cause = case.job("7").findings[0]
    assert case.problems == ()
    assert (cause.rule, cause.role) == ("licence-refused", "cause")
    assert cause.explanation == "The wrapper on the execute host could not check out solver."


def test_without_it_the_reason_is_shown_in_its_own_words():
    cause = case_of(HOLD).job("7").findings[0]
    assert (cause.rule, cause.confidence) == ("unknown-hold-reason", "likely")
    assert "No licence for solver (status 4)" in cause.explanation


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ('role = "cause"', 'role = "reason"', "role cannot be 'reason'"),
        ("depth = 80", "depth = eighty", "Invalid value"),
        ("depth = 80", "dept = 80", "dept is not a key"),
        ("format = 1", "format = 2", "newer"),
        ("{status:int}", "{status:float}", "unknown kind 'float'"),
        ("except = { status = [0] }", 'when = ["on-tuesday"]', "no condition called 'on-tuesday'"),
        ("except = { status = [0] }", 'versions = "new"', "versions must be like"),
    ],
)
def test_a_broken_rule_is_reported_by_line_and_the_rest_work(request, tmp_path, old, new, says):
    good = (request.config.rootpath / "tests/fixtures/rules-format-1/licence-refused.toml").read_text(encoding="utf-8")
    (tmp_path / "good.toml").write_text(good, encoding="utf-8")
    (tmp_path / "bad.toml").write_text(good.replace(old, new), encoding="utf-8")
    book = load_rules([tmp_path])
    (problem,) = book.problems
    assert problem.startswith(f"{tmp_path / 'bad.toml'}:{good[: good.index(old)].count(chr(10)) + 1}: ")
    assert says in problem
    assert "good" in book.rules


@pytest.mark.parametrize(
    ("pattern", "message", "values"),
    [
        (
            "open {file}, errno = {errno:int}",
            "cannot open C:\\a b.txt,\n  errno = -2.",
            {"file": "C:\\a b.txt", "errno": "-2"},
        ),
        ("reason: {why}", "reason: first line\nsecond", {"why": "first line"}),
        ("from {peer:addr}…failed", "read from <1.2.3.4:5> has failed", {"peer": "<1.2.3.4:5>"}),
        ("^Rejected", "Not Rejected", None),
        ("status (a.b)", "status (axb)", None),
    ],
)
def test_patterns(pattern, message, values):
    assert Pattern(pattern).search(message) == values


def test_a_pattern_is_a_candidate_whatever_numbers_the_example_has():
    pattern = Pattern("slot{number:int} died on signal 9")
    assert PatternIndex([pattern]).candidates("vm3 died on signal 11") == [pattern]
    assert PatternIndex([pattern]).candidates("vm3 lived") == []


def test_text_needs_its_values_or_a_stand_in():
    assert fill("{file:file} on {host|a host}", {"file": "C:\\x/y.txt"}, None, None) == "y.txt on a host"
    assert fill("on {host}", {}, None, None) is None
    assert fill("{a}", {"a": "{b}"}, None, None) == "{b}"
    assert "DLL" in fill("{code:status}", {"code": "-1073741515"}, "windows", None)

"""Every rule is found in its example, and not in its near miss."""

import pytest

from viewer.case import NoLogsError, Options, open_case
from viewer.diagnosis.rule_files import built_in_rules, read_rule
from viewer.sources.model import Pasted

RULES = built_in_rules().rules


def findings_in(text):
    case = open_case([Pasted("example", text.encode())], Options(rule_folders=()))
    owners = [case, *case.jobs, *(attempt for job in case.jobs for attempt in job.attempts)]
    return [finding for owner in owners for finding in owner.findings]


def test_no_built_in_rule_is_broken():
    assert built_in_rules().problems == ()
    assert len(RULES) == len(list(next(iter(RULES.values())).path.parents[1].rglob("*.toml"))), "two rules share a name"


def test_a_built_in_rule_keeps_only_prose_between_its_explanation_and_its_matches():
    """That part is read only when it is needed."""
    for rule in RULES.values():
        whole = read_rule(rule.path, rule.path.read_text(encoding="utf-8"))
        for key in ("title", "role", "confidence", "depth", "otherwise", "scopes"):
            assert getattr(rule, key) == getattr(whole, key), f"{rule.name}: put {key} above explanation"
        assert [match.patterns for match in rule.matches] == [match.patterns for match in whole.matches]


@pytest.mark.parametrize("name", RULES)
def test_rule(name):
    rule = RULES[name]
    found = [finding for finding in findings_in(rule.prose.example) if finding.rule == name]
    assert found, f"not found in its example, which gives {[f.rule for f in findings_in(rule.prose.example)]}"
    assert rule.role in {finding.role for finding in found}
    assert rule.prose.source
    if rule.role == "cause":
        assert all(finding.advice and finding.evidence for finding in found if finding.role == "cause")

    try:
        missed = findings_in(rule.prose.near_miss)
    except NoLogsError:
        pytest.fail("its near miss is not a log")
    assert name not in {finding.rule for finding in missed if finding.role == rule.role}

"""Where several rules fit one line, the right one is the root; and an error that was got over is none."""

import pytest

from viewer.case import Options, open_case
from viewer.sources.model import Pasted

RUNNING = "001 (042.000.000) 2024-05-10 10:15:00 Job executing on host: <192.0.2.21:9618>\n...\n"


def event(number, *lines):
    return f"{number:03} (042.000.000) 2024-05-10 10:20:00 " + "\n\t".join(lines) + "\n...\n"


def held(reason, code):
    return RUNNING + event(12, "Job was held.", reason, f"Code {code} Subcode 0")


def exited(status):
    return RUNNING + event(5, "Job terminated.", f"(1) Normal termination (return value {status})")


def log(*messages):
    return "".join(f"05/10/24 10:{15 + minute}:00 {message}\n" for minute, message in enumerate(messages))


def causes(text):
    case = open_case([Pasted("log", text.encode())], Options(rule_folders=()))
    owners = [case, *case.jobs, *(attempt for job in case.jobs for attempt in job.attempts)]
    return [finding.rule for owner in owners for finding in owner.findings if finding.role == "cause"]


@pytest.mark.parametrize(
    ("status", "rule"),
    [
        (1, "nonzero-exit"),
        (-1, "nonzero-exit"),
        (4294967295, "nonzero-exit"),
        (127, "command-not-found"),
        (137, "nonzero-exit"),
        (-1073741515, "dll-missing"),
        (3221225781, "dll-missing"),
        (-1073741502, "dll-initialisation-failed"),
        (-1073741510, "console-closed"),
        (-1073740791, "program-crashed"),
        (-532462766, "program-crashed"),
    ],
)
def test_exit_statuses(status, rule):
    assert causes(exited(status)) == [rule]


SYSTEM = "The system macro SYSTEM_PERIODIC_HOLD expression '{}' evaluated to TRUE"


@pytest.mark.parametrize(
    ("reason", "code", "rule"),
    [
        (SYSTEM.format("MemoryUsage > 2 * RequestMemory"), 26, "policy-memory-limit"),
        # Either half may have been the true one.
        (SYSTEM.format("MemoryUsage > 4000 || NumJobStarts > 9"), 26, "system-periodic-hold"),
        ("The job attribute PeriodicHold expression 'MemoryUsage > 4000' evaluated to TRUE", 3, "periodic-hold"),
        ("Error from slot1@exec1: The job did not end within 72 hours", 21, "policy-time-limit"),
        ("Error from slot1@exec1: Not on this machine", 21, "machine-held-job"),
        (
            r"Cannot access initial working directory \\files\runs: No such file or directory",
            14,
            "network-path-unreachable",
        ),
        (r"Cannot access initial working directory D:\runs: No such file or directory", 14, "iwd-missing"),
        (
            r"Failed to open 'E:\execute\dir_47\out' as standard output: Denied (errno 13)",
            7,
            "standard-file-not-opened",
        ),
    ],
)
def test_hold_reasons(reason, code, rule):
    assert causes(held(reason, code)) == [rule]


def test_a_refused_claim_is_no_cause_once_jobs_run():
    refused = "(pid:9) Request was NOT accepted for claim slot1@exec1.example.org <192.0.2.21:9618> for alice"
    started = (
        "(pid:9) Started shadow for job 42.0 on slot1@exec1.example.org <192.0.2.21:9618> for alice, (shadow pid = 7)"
    )
    assert "claim-refused" in causes(log(started, refused))
    assert "claim-refused" not in causes(log(refused, started))


def test_a_dag_submission_that_worked_at_the_second_try_is_no_cause():
    failed = "Job submit try 1/6 failed, will try again in >= 1 second."
    banner = "** condor_scheduniv_exec.41.0 (CONDOR_DAGMAN) STARTING UP"
    submitted = "Event: ULOG_SUBMIT for HTCondor Node fit (42.0.0) {05/10/24 10:17:00}"
    assert "node-submit-failed" in causes(log(banner, failed))
    assert "node-submit-failed" not in causes(log(banner, failed, submitted))


def test_preempting_an_idle_claim_is_no_cause():
    preempting = "slot1: State change: preempting claim based on user priority"
    assert causes(log(preempting, "slot1: Changing activity: Busy -> Retiring")) == ["preempted-by-priority"]
    assert causes(log(preempting, "slot1: Changing state and activity: Claimed/Idle -> Preempting/Vacating")) == []


@pytest.mark.parametrize(("name", "hinted"), [("run.log", True), ("7.USERLOG", True), ("log/catalog", False)])
def test_a_missing_output_that_is_named_like_a_log_gets_a_hint(name, hinted):
    reason = f"Transfer output files failure at slot1: reading from file /dir_9/{name}: (errno 2) No such file"
    (job,) = open_case([Pasted("job.log", held(reason, 12).encode())], Options(rule_folders=())).jobs
    assert ("job event log" in job.attempts[0].cause.explanation) == hinted

"""What we make of a real pool's logs, against what was done to it and against condor_history."""

import json
import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tests.pool.faults import EXECUTING, LONG_ONCE, TERMINATED, WITH_ID
from tests.pool.harness import HELD
from viewer.case import open_case

pytestmark = pytest.mark.pool


def diagnose(pool, job_id):
    """The job as we see it, checked against HTCondor's own record and the clocks as they were set."""
    pool.wait_for_event(job_id, TERMINATED)
    pool.wait_until_quiet()
    case = open_case([pool.submit.logs, pool.submit.home / "job.log", pool.execute.logs])
    job = case.job(job_id)
    (history,) = json.loads(pool.submit.run("condor_history", "-json", job_id))
    last = job.attempts[-1]
    assert job.final == "completed"
    assert len(job.attempts) == history["NumShadowStarts"]
    assert last.exit_code == history["ExitCode"]
    assert last.host == history["LastRemoteHost"].partition("@")[2]
    started = datetime.fromtimestamp(history["JobCurrentStartDate"], ZoneInfo(pool.submit.zone)).replace(tzinfo=None)
    assert abs((case.wall(last.start) - started).total_seconds()) <= 2
    (clock,) = (host.clock for host in case.hosts if host.name == pool.execute.full_name)
    assert clock.basis == "measured"
    assert clock.low_s <= pool.offset_s <= clock.high_s
    assert clock.high_s - clock.low_s <= 6
    return job


def story(job):
    return [(attempt.outcome, attempt.cause and attempt.cause.rule) for attempt in job.attempts]


def test_a_clean_job(start_pool):
    pool = start_pool()
    assert story(diagnose(pool, pool.queue("sleep 2"))) == [("completed", None)]


def test_a_missing_output_file(start_pool):
    pool = start_pool()
    job_id = pool.queue("sleep 1; [ -e /tmp/ran ] && touch out.dat; touch /tmp/ran", "transfer_output_files = out.dat")
    pool.wait_for_status(job_id, HELD)
    pool.submit.run("condor_release", job_id)
    job = diagnose(pool, job_id)
    assert story(job) == [("held", "output-file-missing"), ("completed", None)]
    assert (job.attempts[0].exit_code, job.attempts[0].work_lost) == (0, True)


def test_an_eviction(start_pool):
    pool = start_pool()
    job_id = pool.queue(LONG_ONCE, WITH_ID)
    pool.wait(lambda: list(pool.folder.glob("tmp/ran.*")), "the program to start")
    pool.submit.run("condor_vacate", pool.execute.full_name)
    assert story(diagnose(pool, job_id)) == [("evicted", "admin-vacate"), ("completed", None)]


def test_a_killed_starter(start_pool):
    pool = start_pool()
    job_id = pool.queue(LONG_ONCE, WITH_ID)
    pool.wait_for_event(job_id, EXECUTING)
    pool.wait(lambda: list(pool.folder.glob("tmp/ran.*")), "the program to start")
    starter = pool.execute.pid_in("StarterLog.slot*")
    pool.execute.kill(starter)
    job = diagnose(pool, job_id)
    assert story(job) == [("lost", "starter-died"), ("completed", None)]
    assert job.attempts[0].starter_pid == starter


def test_the_pool_has_only_loopback_and_uses_only_127_0_0_1(start_pool):
    pool = start_pool()
    pool.wait_for_event(pool.queue("sleep 600"), EXECUTING)
    assert re.findall(r"(\w+):", pool.submit.run("cat", "/proc/net/dev")) == ["lo"]
    sockets = pool.submit.run("cat", "/proc/net/tcp", "/proc/net/udp")
    assert set(re.findall(r"\b([0-9A-F]{8}):(?!0000)[0-9A-F]{4}\b", sockets)) == {"0100007F"}

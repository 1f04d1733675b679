"""Following real daemons through their rotations."""

import time

import pytest

from tests.pool.faults import TERMINATED
from viewer.case import build_case, open_case
from viewer.sources import read_sources
from viewer.sources.live.follow import Follower

pytestmark = pytest.mark.pool
_SMALL_LOGS = "".join(f"MAX_{daemon}_LOG = 5000\n" for daemon in ("SCHEDD", "SHADOW", "STARTD", "STARTER"))
_JOBS = 10


def follow_some_jobs(pool):
    """Returns the inputs and the sources that following them led to."""
    inputs = [pool.submit.logs, pool.submit.home / "job.log", pool.execute.logs]
    jobs = [pool.queue("sleep 2")]
    sources = read_sources(inputs)
    follower = Follower(inputs, sources)

    def poll():
        nonlocal sources
        sources = follower.poll() or sources

    def finished():
        poll()
        return all(TERMINATED in pool.events(job) for job in jobs)

    cluster = pool.queue("sleep 2; exit $1", "arguments = $INT(code)\ncode = $(Process) % 2", "batch", _JOBS - 1)[:-2]
    jobs += [f"{cluster}.{proc}" for proc in range(_JOBS - 1)]
    pool.wait(finished, "the jobs to end", pause_s=0.2)
    for host in reversed(pool.hosts):
        host.stop()
        pool.wait(lambda host=host: poll() or host.master.poll() is not None, "the pool to stop", pause_s=0.2)
    time.sleep(1)
    poll()
    return inputs, sources


def described(case):
    def attempt(it):
        evidence = [(line.file, line.line) for finding in it.findings for line in finding.evidence]
        return (it.shadow_pid, it.starter_pid, it.host, it.start, it.end, it.outcome, it.exit_code, evidence)

    return {job.id: (job.summary, [attempt(it) for it in job.attempts]) for job in case.jobs}


def test_following_ends_in_the_same_case_as_opening_afresh(start_pool):
    config = _SMALL_LOGS + "".join(f"MAX_NUM_{name}_LOG = 99\n" for name in ("SCHEDD", "SHADOW", "STARTD", "STARTER"))
    pool = start_pool(submit=config, execute=config)
    inputs, sources = follow_some_jobs(pool)
    assert len(list(pool.execute.logs.glob("StarterLog.slot1_1.2*"))) >= 2
    assert len(list(pool.submit.logs.glob("S*Log.2*"))) >= 3

    followed, afresh = build_case(sources), open_case(inputs)
    texts = [{log.source.path: log.source.text.read() for log in case.logs} for case in (followed, afresh)]
    assert texts[0] == texts[1]
    assert described(followed) == described(afresh)
    assert len(followed.jobs) == _JOBS


def test_following_keeps_what_rotation_deletes(start_pool):
    pool = start_pool(submit=_SMALL_LOGS, execute=_SMALL_LOGS)
    _, sources = follow_some_jobs(pool)

    def starts(text):
        return text.count("Starting a VANILLA universe job")

    assert starts(pool.execute.text("StarterLog*")) < _JOBS
    assert sum(starts(source.text.read().decode()) for source in sources) == _JOBS
    attempts = [attempt for job in build_case(sources).jobs for attempt in job.attempts]
    assert [attempt.outcome for attempt in attempts] == ["completed"] * _JOBS
    assert len({attempt.starter_pid for attempt in attempts} - {None}) == _JOBS

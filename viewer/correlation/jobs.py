"""The jobs: their lines outside any attempt, their state at the end, their owners and DAG nodes."""

from collections.abc import Mapping, Sequence

import numpy as np

from viewer.correlation import model
from viewer.correlation.columns import changes, combined, following, pick, position_in, with_time
from viewer.correlation.model import FINALS, Attempts, Jobs
from viewer.correlation.streams import Stream
from viewer.correlation.submit_side import Sightings
from viewer.correlation.testimony import Testimony, with_host
from viewer.parsing.header import PROC_BITS
from viewer.parsing.records import Column, among
from viewer.parsing.vocabulary import Fact

COMPLETED, HELD, REMOVED, IDLE, RUNNING = range(len(FINALS))
_FINAL_AFTER = {Fact.SUBMITTED: IDLE, Fact.RELEASED: IDLE, Fact.IDLE: IDLE, Fact.HELD: HELD, Fact.REMOVED: REMOVED}
_AFTER_END_S = 2


def name_node_lines(stream: Stream) -> None:
    """DAGMan's lines about a node are about the job that last ran as that node."""
    facts = stream.facts
    naming = np.flatnonzero(facts.address >= 0)
    naming = naming[np.argsort(facts.address[naming], kind="stable")]
    rows, job = facts.row[naming], np.array(stream.job)
    source = np.maximum.accumulate(np.where((job[rows] >= 0) | changes(facts.address[naming]), np.arange(len(rows)), 0))
    job[rows] = job[rows[source]]
    echoes = facts.row[(facts.kind == Fact.ECHO) & (facts.row > 0)]
    job[echoes] = job[echoes - 1]
    stream.job = job


def job_keys(stream: Stream, rows: Column, known: Column, submit_hosts: Sequence[int]) -> Column:
    """The jobs that these records name. A negotiator speaks of every submit host's."""
    keys = with_host(stream.job[rows], stream.host if stream.host in submit_hosts else next(iter(submit_hosts), 0))
    for host in submit_hosts if stream.kind == "negotiator" and len(submit_hosts) > 1 else ():
        other = with_host(stream.job[rows], host)
        keys = np.where((position_in(known, keys) < 0) & (position_in(known, other) >= 0), other, keys)
    return keys


class Adoption:
    """Gives an attempt the lines that name its job while it lasts."""

    def __init__(self, seen: Sightings, keys: Column) -> None:
        self._keys, self._seen = keys, seen
        self._job = position_in(keys, seen.job)
        next_start = np.where(following(changes(seen.job), True), np.inf, following(seen.start, np.inf))
        until = np.where(seen.closed, seen.end + _AFTER_END_S, np.maximum(next_start - 1, seen.end))
        self._until = np.maximum.accumulate(with_time(self._job, until))

    def attempts(self, stream: Stream, rows: Column, job: Column, time: Column) -> Column:
        if stream.kind not in ("schedd", "events", "shadow") or not len(self._job):
            return np.full(len(rows), -1)
        kinds = stream.kinds()[rows]
        found = np.searchsorted(self._until, with_time(job, time))
        found[found == len(self._until)] = -1
        fits = (pick(self._job, found) == job) & (pick(self._seen.start, found, np.inf) <= time + 1)
        # A job can be held or removed as soon as it is idle again.
        fits &= ~(among(kinds, Fact.HELD, Fact.REMOVED) & pick(self._seen.refused, found, False))
        return np.where(fits & ~among(kinds, Fact.SUBMITTED, Fact.RELEASED), found, -1)


def state_changes(told: Mapping[str, Testimony], keys: Column) -> tuple[Column, Column]:
    """For each job, when it last changed state outside an attempt, and to what."""
    table = np.full(256, -1)
    table[list(_FINAL_AFTER)] = list(_FINAL_AFTER.values())
    jobs, times, finals = [], [], []
    for kind in ("dagman", "schedd", "history", "events"):
        facts = told[kind].stating(*_FINAL_AFTER)
        facts = facts[(told[kind].owner[facts] < 0) | (told[kind].kinds(facts) == Fact.REMOVED)]
        job = position_in(keys, told[kind].job(facts))
        # DAGMan's times are late, so it speaks only where no event log does.
        late = 1e10 if kind == "dagman" and told["events"].streams else 0
        jobs.append(job[job >= 0])
        times.append(told[kind].time(facts)[job >= 0] - late)
        finals.append(table[told[kind].kinds(facts)[job >= 0]])
    job, time, final = map(np.concatenate, (jobs, times, finals))
    order = np.argsort(np.floor(time), kind="stable")
    when, state = np.full(len(keys), -np.inf), np.full(len(keys), -1)
    when[job[order]], state[job[order]] = time[order], final[order]
    return when, state


def list_jobs(keys: Column, attempts: Attempts, told: Mapping[str, Testimony], changed: tuple[Column, Column]) -> Jobs:
    """`attempts.job` holds rows of `keys`, and `changed` is on the attempts' clock."""
    counts = np.bincount(attempts.job, minlength=len(keys))
    first = np.cumsum(counts) - counts
    last = np.where(counts > 0, first + counts - 1, -1)
    after = np.full(len(model.OUTCOMES) + 1, IDLE)
    after[[model.COMPLETED, model.HELD, model.REMOVED, -1]] = COMPLETED, HELD, REMOVED, RUNNING
    outcome = pick(attempts.outcome, last)
    final = np.where((counts > 0) & ((outcome >= 0) | ~pick(attempts.ended, last, False)), after[outcome], -1)
    when, state = changed
    since = np.where(
        final == RUNNING, pick(attempts.start, last, -np.inf) + 1, pick(attempts.end, last, -np.inf) - _AFTER_END_S
    )
    later = (state >= 0) & (when >= since) & (final != COMPLETED) & (when > pick(attempts.start, last, -np.inf))
    return Jobs(
        keys, first, counts, np.where(later, state, final).astype(np.int8), _owners(told, keys), _nodes(told, keys)
    )


def owner_facts(told: Mapping[str, Testimony]) -> list[tuple[Testimony, Column]]:
    sources = (("history", Fact.SUBMITTED), ("schedd", Fact.SHADOW_STARTED))
    found = [(told[kind], told[kind].stating(fact)) for kind, fact in sources]
    return [(testimony, facts[testimony.number(facts) >= 0]) for testimony, facts in found]


def _owners(told: Mapping[str, Testimony], keys: Column) -> Column:
    owner = np.full(len(keys) + 1, -1)
    for testimony, facts in owner_facts(told):
        owner[position_in(keys, testimony.job(facts))] = testimony.number(facts)
    owner = owner[:-1]
    # A cluster has one owner, and a reused shadow's later jobs are not told.
    cluster = np.cumsum(changes(keys >> PROC_BITS)) - 1
    return np.maximum.reduceat(owner, np.flatnonzero(changes(cluster)))[cluster] if len(keys) else owner


def _nodes(told: Mapping[str, Testimony], keys: Column) -> Column:
    """Two DAGs can use one node name, so a node is a name in one log."""
    node = np.full(len(keys) + 1, -1)
    for kind in ("history", "events", "dagman"):
        for stream in told[kind].streams:
            facts = stream.facts
            naming = np.flatnonzero((facts.address >= 0) & ((facts.kind == Fact.SUBMITTED) | (kind == "dagman")))
            rows = facts.row[naming]
            job = position_in(keys, with_host(stream.job[rows], stream.host))
            node[job] = combined(facts.address[naming], stream.place(rows)[0])
    return node[:-1]

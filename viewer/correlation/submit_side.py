"""Attempts as the submit host's logs show them."""

from collections.abc import Mapping

import numpy as np

from viewer.correlation.columns import changes, combined, contained, either, latest, numbered, pick, previous, with_time
from viewer.correlation.hosts import Hosts
from viewer.correlation.spans import Spans, join_in_order
from viewer.correlation.testimony import Testimony
from viewer.parsing.records import Column, Table
from viewer.parsing.vocabulary import Fact

NOT_STARTED = 108
EVENT_ENDINGS = (
    *(Fact.TERMINATED, Fact.EVICTED, Fact.REQUEUED, Fact.EXCEPTION),
    *(Fact.HELD, Fact.REMOVED, Fact.RECONNECT_FAILED),
)
_FLAGS = ("opened", "closed", "refused", "resumes", "active")
_IDENTIFIERS = ("machine", "shadow_pid", "shadow_socket", "starter_pid", "starter_socket")
_SLACK_S = 2
_SAME_PID_S = 60
_RESTART_S = 300


class Sightings(Table):
    """Attempts, as far as the logs joined so far show them."""

    job: Column
    machine: Column
    start: Column
    end: Column
    opened: Column
    closed: Column
    refused: Column
    resumes: Column
    """Its shadow began by reconnecting to a running job."""
    active: Column
    """It is about some job, named or not, rather than a starter's test of the machine."""
    shadow_pid: Column
    shadow_socket: Column
    starter_pid: Column
    starter_socket: Column
    executed: Column
    """When the program was about to start."""

    def spans(self, key: Column) -> Spans:
        return Spans(key, self.machine, self.start, self.end, self.opened, self.closed)


def blank(job: Column, start: Column, end: Column) -> Sightings:
    size = len(job)
    flags = {name: np.zeros(size, bool) for name in _FLAGS}
    unknown = {name: np.full(size, -1) for name in _IDENTIFIERS}
    return Sightings(job=job, start=start, end=end, executed=np.full(size, np.nan), **flags, **unknown)


def merge(known: Sightings, new: Sightings, partner: Column, usable: Column) -> tuple[Sightings, Column]:
    """Fill gaps in `known` from each partner, and append the usable rest. Also returns where each of `new` went."""
    paired = np.flatnonzero(partner >= 0)
    at, theirs = partner[paired], new.take(paired)
    for name in ("job", "executed", *_IDENTIFIERS):
        column = getattr(known, name)
        column[at] = either(column[at], getattr(theirs, name))
    known.start[at] = np.minimum(known.start[at], theirs.start)
    known.end[at] = np.maximum(known.end[at], theirs.end)
    known.resumes[at] |= theirs.resumes & ~known.opened[at]
    for name in ("opened", "closed", "refused", "active"):
        getattr(known, name)[at] |= getattr(theirs, name)
    alone = np.flatnonzero((partner < 0) & usable)
    where = partner.copy()
    where[alone] = len(known) + np.arange(len(alone))
    return Sightings.join([known, new.take(alone)]) if len(alone) else known, where


def submit_side(told: Mapping[str, Testimony], hosts: Hosts) -> tuple[Sightings, dict[str, Column]]:
    """The attempts, and for each kind of log the attempt of each of its runs."""
    shadows, schedd = _from_shadows(told["shadow"], hosts), _from_schedd(told["schedd"], hosts)
    schedd.resumes &= ~_has_own_events(schedd, told["events"])
    where: dict[str, Column] = {}
    seen, where["shadow"] = merge(shadows.take(slice(0)), shadows, np.full(len(shadows), -1), shadows.job >= 0)
    keys = (combined(side.job, side.shadow_pid) for side in (seen, schedd))
    partner = join_in_order(seen.spans(next(keys)), schedd.spans(next(keys)), _SAME_PID_S)
    seen, where["schedd"] = merge(seen, schedd, _or_by_job(seen, schedd, partner), schedd.job >= 0)
    seen, heir = _with_reconnects_joined(seen)
    where = {kind: pick(heir, attempt) for kind, attempt in where.items()}
    for kind in ("events", "history"):
        events = _from_events(told[kind], hosts)
        # A refused activation writes no event.
        partner = join_in_order(seen.spans(np.where(seen.refused, -1, seen.job)), events.spans(events.job), _SLACK_S)
        seen, where[kind] = merge(seen, events, _or_by_ending(seen, events, partner), events.job >= 0)
    # DAGMan notes events seconds or hours late, so it is believed only about jobs that no other log shows.
    nodes = _from_events(told["dagman"], hosts)
    seen, where["dagman"] = merge(seen, nodes, np.full(len(nodes), -1), ~contained(nodes.job, seen.job))
    return seen, where


def _has_own_events(schedd: Sightings, events: Testimony) -> Column:
    """Marks the shadows that seem to reconnect, but in whose time the job log begins a new attempt."""
    marked = np.zeros(len(schedd), bool)
    rows = np.flatnonzero(schedd.resumes)
    if len(rows) and events.streams:
        mine, theirs = numbered(schedd.job[rows], events.runs.job)
        starts = np.sort(with_time(theirs, events.runs.start)[events.has(Fact.INPUT_STARTED, Fact.EXECUTING)])
        limits = with_time(mine, schedd.start[rows] - 1), with_time(mine, schedd.end[rows] + 1)
        marked[rows] = np.searchsorted(starts, limits[1]) > np.searchsorted(starts, limits[0])
    return marked


def _or_by_ending(seen: Sightings, events: Sightings, partner: Column) -> Column:
    """A clock that is set back as an attempt begins puts its events before its shadow. They still end together."""
    if (partner >= 0).all():
        return partner
    free = np.ones(len(seen) + 1, bool)
    free[partner] = False
    ends = [
        Spans(np.where(usable & side.closed, side.job, -1), side.machine, side.end, side.end, side.closed, side.closed)
        for side, usable in ((seen, free[:-1] & ~seen.refused), (events, partner < 0))
    ]
    return either(partner, join_in_order(ends[0], ends[1], _SLACK_S))


def _or_by_job(shadows: Sightings, schedd: Sightings, partner: Column) -> Column:
    """For shadows whose pid the log does not show."""
    if (shadows.shadow_pid >= 0).all():
        return partner
    keys = np.where(shadows.shadow_pid < 0, shadows.job, -1), np.where(partner < 0, schedd.job, -1)
    return either(partner, join_in_order(shadows.spans(keys[0]), schedd.spans(keys[1]), 5))


def _machines(told: Testimony, facts: Column, hosts: Hosts) -> Column:
    identities, which = told.identities(facts)
    found = [hosts.get("execute", identity).index if any(identity) else -1 for identity in identities]
    return pick(np.array(found, np.int64), which)


def _from_shadows(told: Testimony, hosts: Hosts) -> Sightings:
    runs = told.runs
    seen = blank(runs.job.copy(), runs.start.copy(), runs.end.copy())
    asked = told.has(Fact.ACCEPTED, Fact.REFUSED)
    began = told.has(Fact.BANNER, Fact.SHADOW_STARTED, Fact.SWITCHED)
    seen.machine = _machines(told, told.last(Fact.ACCEPTED, Fact.REFUSED, Fact.SHADOW_STARTED, having="address"), hosts)
    seen.resumes = told.has(Fact.RECONNECTING) & ~asked & ~told.has(Fact.DISCONNECTED) | (
        began & ~asked & told.has(Fact.RECONNECTING)
    )
    seen.opened = began | asked
    seen.closed = told.has(Fact.EXITING, Fact.FATAL, Fact.SHADOW_ENDED)
    seen.refused = told.has(Fact.REFUSED) | (told.number(told.last(Fact.EXITING)) == NOT_STARTED)
    seen.shadow_pid = runs.pid.copy()
    # Where banners interleave, a socket cannot be told from its neighbour's.
    banners = told.stating(Fact.PID, Fact.SOCKET)
    kinds = told.kinds(banners)
    tangled = np.zeros(told.owners + 1, bool)
    doubled = np.flatnonzero(~changes(kinds))
    tangled[told.owner[banners[np.r_[doubled, doubled - 1]]]] = True
    seen.shadow_socket = np.where(tangled[:-1], -1, told.socket(told.first(Fact.SOCKET)))
    return seen


def _from_schedd(told: Testimony, hosts: Hosts) -> Sightings:
    runs = told.runs
    seen = blank(runs.job.copy(), runs.start.copy(), runs.end.copy())
    started = told.first(Fact.SHADOW_STARTED)
    machine = _machines(told, started, hosts)
    # A reused shadow keeps its claim. Runs are in order of pid.
    switched = told.has(Fact.SWITCHED) & ~changes(runs.pid)
    seen.machine = pick(machine, latest(~switched))
    seen.opened = told.has(Fact.SHADOW_STARTED, Fact.SWITCHED)
    seen.closed = told.has(Fact.SHADOW_ENDED, Fact.SHADOW_DIED)
    seen.refused = told.number(told.last(Fact.SHADOW_ENDED)) == NOT_STARTED
    seen.shadow_pid = runs.pid.copy()
    # A new schedd starts a shadow for each job that was running, in order to reconnect to it.
    restarts = np.sort(told.time(told.stating(Fact.BANNER)))
    restart = pick(restarts, np.searchsorted(restarts, runs.start, "right") - 1, -np.inf)
    if len(recent := np.flatnonzero(runs.start - restart <= _RESTART_S)) and not seen.closed.all():
        order = np.lexsort((runs.start, runs.job))
        before = np.empty(len(order), np.int64)
        before[order] = np.where(changes(runs.job[order]), -1, previous(order, -1))
        earlier = before[recent]
        cut_short = (earlier >= 0) & ~seen.closed[earlier] & (runs.start[earlier] <= restart[recent])
        seen.resumes[recent] = cut_short & (seen.machine[earlier] == seen.machine[recent])
    return seen


def _from_events(told: Testimony, hosts: Hosts) -> Sightings:
    runs = told.runs
    seen = blank(runs.job.copy(), runs.start.copy(), runs.end.copy())
    executing = told.first(Fact.EXECUTING)
    seen.closed = told.has(*EVENT_ENDINGS)
    seen.opened = (executing >= 0) & (told.kind == "history")  # an ad dates the shadow's start, an event the program's
    if told.kind != "dagman":
        naming = (
            Fact.INPUT_STARTED,
            Fact.DISCONNECTED,
            Fact.REMOTE_ERROR,
            Fact.EXCEPTION,
            Fact.RECONNECT_FAILED,
            Fact.HELD,
        )
        naming_facts = either(told.first(Fact.EXECUTING, having="address"), told.first(*naming, having="address"))
        seen.machine = _machines(told, naming_facts, hosts)
    seen.starter_pid = told.pid(executing).astype(np.int64)
    seen.starter_socket = told.socket(told.first(Fact.INPUT_STARTED))
    seen.executed = told.time(executing)
    return seen


def _with_reconnects_joined(seen: Sightings) -> tuple[Sightings, Column]:
    """A shadow that only reconnects goes on with the attempt before it."""
    if not seen.resumes.any():
        return seen, np.arange(len(seen))
    order = np.argsort(with_time(numbered(seen.job)[0], seen.start), kind="stable")
    ordered = seen.take(order)
    heads = changes(ordered.job) | ~ordered.resumes
    starts = np.flatnonzero(heads)
    joined, last = ordered.take(starts), np.r_[starts[1:], len(order)] - 1
    joined.end, joined.closed = ordered.end[last], ordered.closed[last]
    joined.opened &= ~joined.resumes
    heir = np.empty(len(order), np.int64)
    heir[order] = np.cumsum(heads) - 1
    return joined, heir

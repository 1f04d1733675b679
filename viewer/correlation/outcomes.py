"""How each attempt ended, from whichever logs show it."""

from collections.abc import Mapping

import numpy as np

from viewer.correlation import model
from viewer.correlation.columns import changes, either, following
from viewer.correlation.model import Attempts
from viewer.correlation.submit_side import Sightings
from viewer.correlation.testimony import Testimony
from viewer.parsing.records import NO_NUMBER, Column
from viewer.parsing.vocabulary import Fact

EVENT_LOGS = ("events", "history", "dagman")
SUBMIT_LOGS = ("shadow", "schedd", *EVENT_LOGS)
_SHADOW_GONE = (Fact.SHADOW_ENDED, Fact.EXITING, Fact.FATAL)
_JOB_POLICY, _OUT_OF_RESOURCES = 3, 34


class _Said:
    """Questions put to several kinds of log at once."""

    def __init__(self, told: Mapping[str, Testimony], size: int) -> None:
        self.told, self.size = {kind: testimony for kind, testimony in told.items() if testimony.streams}, size

    def has(self, logs: tuple[str, ...], *facts: Fact) -> Column:
        result = np.zeros(self.size, bool)
        for kind in self.told.keys() & logs:
            result |= self.told[kind].has(*facts)
        return result

    def when(self, logs: tuple[str, ...], *facts: Fact) -> Column:
        result = np.full(self.size, np.inf)
        for kind in self.told.keys() & logs:
            result = np.fmin(result, self.told[kind].time(self.told[kind].first(*facts)))
        return result

    def value(self, field: str, logs: tuple[str, ...], *facts: Fact) -> Column:
        """From the first of the logs that states one."""
        result = np.full(self.size, NO_NUMBER)
        for kind in (kind for kind in logs if kind in self.told):
            result = _known(result, getattr(self.told[kind], field)(self.told[kind].last(*facts)))
        return result


def _known(*numbers: Column) -> Column:
    result = numbers[0]
    for other in numbers[1:]:
        result = np.where(result == NO_NUMBER, other, result)
    return result


def conclude(
    seen: Sightings, told: Mapping[str, Testimony], on_submit_side: Column, released_later: Column
) -> Attempts:
    said = _Said(told, len(seen))
    ran_again = ~following(changes(seen.job), True)
    exit_code, exit_signal, finished = _program_ending(said, told["starter"], ran_again)
    outcome = _outcome(said, seen, finished)
    outcome = np.where(on_submit_side, outcome, _outcome_on_execute_side(said, seen, finished, ran_again))
    hold_code = np.where(outcome == model.HELD, said.value("number", (*EVENT_LOGS[:2], "shadow"), Fact.HELD), NO_NUMBER)
    # The kernel's out-of-memory kill looks like any other signal until the starter has seen why.
    finished &= hold_code != _OUT_OF_RESOURCES
    exit_code[~finished] = exit_signal[~finished] = NO_NUMBER

    own_policy = said.has(SUBMIT_LOGS, Fact.REQUEUED) | (hold_code == _JOB_POLICY)
    back_to_idle = np.isin(outcome, (model.REQUEUED, model.LOST, model.EXCEPTION, model.EVICTED))
    work_lost = finished & ~own_policy & (back_to_idle | ((outcome != model.COMPLETED) & (ran_again | released_later)))
    started = finished | said.has(("starter",), Fact.PROGRAM_STARTED) | said.has(EVENT_LOGS, Fact.USAGE)
    ended = (outcome >= 0) | ran_again | seen.closed
    run_s = np.where(seen.refused, 0, np.maximum(seen.end - either(seen.executed, seen.start), 0))
    succeeded = (outcome == model.COMPLETED) & (exit_signal == NO_NUMBER) & np.isin(exit_code, (0, NO_NUMBER))
    lost_s = np.where(ended & ~succeeded & ((outcome >= 0) | ran_again), run_s, 0)
    return Attempts(
        *(
            seen.job,
            seen.machine,
            seen.start,
            seen.end,
            ended,
            seen.closed,
            outcome.astype(np.int8),
            seen.shadow_pid,
            seen.starter_pid,
        ),
        *(exit_code, exit_signal, hold_code, started, finished, work_lost, run_s, lost_s),
    )


def _program_ending(said: _Said, starter: Testimony, ran_again: Column) -> tuple[Column, Column, Column]:
    """The exit code, the signal, and whether the program ended by itself."""
    ended, shutdown = starter.last(Fact.PROGRAM_ENDED), starter.first(Fact.SHUTDOWN)
    # Once a shutdown has been asked for, no exit counts; a self-checkpointing job exits and is started again.
    by_itself = (ended > starter.last(Fact.PROGRAM_STARTED)) & ((shutdown < 0) | (ended < shutdown))
    by_itself &= ~starter.has(Fact.WRAPPER_FAILED)
    reported = (Fact.TERMINATED, Fact.REQUEUED)
    values = [
        _known(
            said.value(field, SUBMIT_LOGS, *reported),
            np.where(by_itself, getattr(starter, field)(ended), NO_NUMBER),
            np.where(ended < 0, said.value(field, ("shadow", "dagman"), Fact.PROGRAM_ENDED), NO_NUMBER),
        )
        for field in ("number", "signal")
    ]
    succeeded_in_dag = said.has(("dagman",), Fact.PROGRAM_ENDED) & (values[0] == NO_NUMBER) & (values[1] == NO_NUMBER)
    values[0][succeeded_in_dag] = 0
    # An eviction can send output back too, so the transfer proves the end only where nothing else followed.
    sent_output = said.has(("events",), Fact.OUTPUT_STARTED) & ~said.has(("events",), Fact.EVICTED, Fact.REMOVED)
    sent_output &= (
        (ended < 0) & (ran_again | said.has(("events",), Fact.HELD)) & ~said.has(("events",), Fact.RECONNECT_FAILED)
    )
    finished = (values[0] != NO_NUMBER) | (values[1] != NO_NUMBER) | said.has(SUBMIT_LOGS, *reported)
    return values[0], values[1], finished | said.has(("shadow",), Fact.RESULT_UNDELIVERED) | sent_output


def _outcome(said: _Said, seen: Sightings, finished: Column) -> Column:
    # The schedd's account is of this job; a reused shadow's own exit status may be about its last.
    status = _known(
        said.value("number", ("schedd", "shadow"), Fact.SHADOW_ENDED), said.value("number", ("shadow",), Fact.EXITING)
    )
    held, removed = said.when(SUBMIT_LOGS, Fact.HELD), said.when(SUBMIT_LOGS, Fact.REMOVED)
    terminated = said.when(SUBMIT_LOGS, Fact.TERMINATED)
    logged_end = said.has(EVENT_LOGS, Fact.TERMINATED)
    stopped = said.has(("starter",), Fact.SHUTDOWN) & ~said.has(("starter",), Fact.DISCONNECTED)
    fatal = (status == 4) | (status == 44) | said.has(EVENT_LOGS, Fact.EXCEPTION) | said.has(("shadow",), Fact.FATAL)
    # Status 107 alone says only that the job is to run again: an eviction, a failed reconnect and a requeue share it.
    evicted = (
        (status == 101) | said.has(SUBMIT_LOGS, Fact.EVICTED, Fact.REQUEUED) | ((status == 107) & (finished | stopped))
    )
    evicted |= said.has(("shadow",), Fact.RESULT_UNDELIVERED) & seen.closed
    # A removal that comes just after an attempt has failed is the job's, not the attempt's.
    ended_otherwise = np.isin(status, (4, 107, 116)) & (removed >= said.when(("schedd", "shadow"), *_SHADOW_GONE))
    ended_otherwise |= said.has(EVENT_LOGS, Fact.RECONNECT_FAILED) & (status != 102)
    cases: list[tuple[Column, Column | int]] = [
        (seen.refused, model.REFUSED),
        ((np.isfinite(held) & (held <= removed)) | np.isin(status, (112, 114)), model.HELD),
        (((removed < terminated) & ~ended_otherwise) | (status == 113), model.REMOVED),
        (
            logged_end | np.isin(status, (100, 103, 115)) | (np.isfinite(terminated) & ~fatal & ~evicted),
            model.COMPLETED,
        ),
        (said.has(("schedd",), Fact.SHADOW_DIED), model.LOST),  # the schedd reports a hung shadow's kill as status 4
        (fatal, model.EXCEPTION),
        (said.has(SUBMIT_LOGS, Fact.RECONNECT_FAILED), model.LOST),
        (status == 116, model.LOST),
        # The shadow is killed for a hold and for a removal alike, and the schedd logs only the hold.
        (status == 102, np.where(said.has(("schedd",), Fact.SHADOW_ENDED), model.REMOVED, -1)),
        (evicted & finished, model.REQUEUED),
        (evicted, model.EVICTED),
        (~np.isin(status, (NO_NUMBER, 0, 107)), model.EXCEPTION),
        (finished & ~following(changes(seen.job), True), model.REQUEUED),
        (~seen.closed & _schedd_restarted_before_next(said, seen), model.LOST),
        # The shadow vanished with its schedd, and the starter gave up waiting for it.
        (said.has(("starter",), Fact.DISCONNECTED) & ~following(changes(seen.job), True), model.LOST),
    ]
    return np.select([case for case, _ in cases], [outcome for _, outcome in cases], -1)


def _schedd_restarted_before_next(said: _Said, seen: Sightings) -> Column:
    if not (schedd := said.told.get("schedd")):
        return np.zeros(len(seen), bool)
    banners = np.sort(schedd.time(schedd.stating(Fact.BANNER)))
    next_start = np.where(following(changes(seen.job), True), -np.inf, following(seen.start, -np.inf))
    return schedd.has(Fact.SHADOW_STARTED, Fact.SWITCHED) & (
        np.searchsorted(banners, next_start, "right") > np.searchsorted(banners, seen.start, "right")
    )


def _outcome_on_execute_side(said: _Said, seen: Sightings, finished: Column, ran_again: Column) -> Column:
    """The execute host never learns what the schedd made of an attempt, so this is the least that its logs prove."""
    both = ("startd", "starter")
    cut_off = said.has(("starter",), Fact.DISCONNECTED) & ~said.has(("starter",), Fact.RECONNECTED)
    if starter := said.told.get("starter"):
        # A starter that has asked for a hold loses its shadow too, but only afterwards.
        stop = starter.first(Fact.SHUTDOWN, Fact.WRAPPER_FAILED, Fact.RESULT_UNDELIVERED)
        cut_off &= starter.has(Fact.PROGRAM_STARTED) & ((stop < 0) | (starter.first(Fact.DISCONNECTED) < stop))
    troubled = said.has(("starter",), Fact.RESULT_UNDELIVERED, Fact.FATAL) | cut_off
    # A claim that is released while its starter tidies up passes through Preempting too.
    startd = said.told.get("startd")
    preempted = np.zeros(len(seen), bool)
    if startd:
        preempting, released = startd.first(Fact.SHUTDOWN), startd.first(Fact.DEACTIVATED)
        preempted = (preempting >= 0) & ((released < 0) | (preempting < released))
    cases = [
        (seen.refused, model.REFUSED),
        (
            cut_off & (seen.closed | ran_again) | (said.has(both, Fact.STARTER_DIED) & ~said.has(both, Fact.SHUTDOWN)),
            model.LOST,
        ),
        (finished & ran_again, model.REQUEUED),
        (finished & seen.closed & ~troubled, model.COMPLETED),
        (~finished & said.has(both, Fact.SHUTDOWN) & said.has(("starter",), Fact.PROGRAM_ENDED), model.EVICTED),
        (~finished & preempted, model.EVICTED),
    ]
    return np.select([case for case, _ in cases], [outcome for _, outcome in cases], -1)

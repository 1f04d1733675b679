"""The events that a job's ad implies: history and epoch files, startd_history, `condor_q -long`."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from viewer.parsing.transcribe.ad import Ad, Value

IDLE, REMOVED, COMPLETED, HELD = 1, 3, 4, 5
_NAMES = """
ClusterId ProcId GlobalJobId Owner DAGNodeName QDate JobCurrentStartDate JobStartDate RemoteHost LastRemoteHost
StartdIpAddr PublicClaimId LastPublicClaimId MemoryProvisioned RequestMemory JobStatus EnteredCurrentStatus
LastVacateTime CompletionDate EpochWriteDate CurrentTime VacateReason VacateReasonCode VacateReasonSubCode HoldReason
HoldReasonCode HoldReasonSubCode RemoveReason JobCurrentFinishTransferOutputDate TerminationPending ExitCode ExitSignal
ExitBySignal StarterExitStatus BadputCausedByPreemption BadputCausedByDraining Cluster Proc EventTime EventTypeNumber
"""
ATTRIBUTES = tuple(_NAMES.split())
"""All that is looked at in a passage of the form "history"."""

_LAST_SECOND = 2**32


def implied_events(job: Ad) -> list[Ad]:
    """Its submission, its latest attempt and how that ended, as far as the ad has times for them."""
    identity = _identity(job)
    if identity is None or job.banner not in ("", "EPOCH", "SPAWN"):
        return []
    events = []
    for number, when, attributes in _steps(job):
        if not when:
            continue
        event = Ad(job.first, job.last)
        event["Cluster"], event["Proc"] = identity
        event["EventTypeNumber"] = number
        event["EventTime"] = datetime.fromtimestamp(when, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        for name, value in attributes.items():
            if value is not None:
                event[name] = value
        events.append(event)
    return events


def _identity(job: Ad) -> tuple[int, int] | None:
    cluster, proc = job.integer("ClusterId"), job.integer("ProcId")
    if cluster is not None:
        return cluster, proc or 0
    named = re.search(r"#(\d{1,10})\.(\d{1,10})(?:#|$)", job.text("GlobalJobId"))
    return (int(named[1]), int(named[2])) if named else None


def _time(job: Ad, *names: str) -> int:
    """The first of these that holds a time; HTCondor writes 0 or -1 for "never"."""
    return next((when for name in names if 0 < (when := job.integer(name) or 0) < _LAST_SECOND), 0)


Step = tuple[int, int, dict[str, "Value | None"]]


def _steps(job: Ad) -> Iterator[Step]:
    node = job.text("DAGNodeName")
    schedd = job.text("GlobalJobId").partition("#")[0]
    notes = f"DAG Node: {node}" if node else None
    yield 0, _time(job, "QDate"), {"SubmitHost": schedd, "LogNotes": notes, "Owner": job.get("Owner")}
    started = _time(job, "JobCurrentStartDate", "JobStartDate")
    if started:
        yield 1, started, _place(job)
    if "StarterExitStatus" in job:
        yield from _ending_seen_by_startd(job)
    elif job.banner != "SPAWN":
        yield from _ending(job, started)


def _place(job: Ad) -> dict[str, "Value | None"]:
    slot = job.text("RemoteHost") or job.text("LastRemoteHost")
    claim = job.text("StartdIpAddr") or job.text("PublicClaimId") or job.text("LastPublicClaimId")
    address = re.match(r"<[^>]*>", claim)
    properties = Ad()
    if memory := job.integer("MemoryProvisioned") or job.integer("RequestMemory"):
        properties["Memory"] = memory
    host = address[0] if address else slot.rpartition("@")[2]
    return {"ExecuteHost": host, "SlotName": slot, "ExecuteProps": properties}


def _ending(job: Ad, started: int) -> Iterator[Step]:
    status = job.integer("JobStatus")
    if status is None and job.text("HoldReason"):
        status = HELD
    changed = _time(job, "EnteredCurrentStatus")
    vacated = _time(job, "LastVacateTime")
    # The shadow writes an epoch ad while the job still counts as running.
    if job.banner == "EPOCH":
        status = _status_after_attempt(job, status, started, vacated)
        changed = max(started, _time(job, "EpochWriteDate", "CompletionDate", "CurrentTime"))
    if started and vacated >= started and (status == IDLE or (status in (REMOVED, HELD) and vacated < changed - 1)):
        yield 4, vacated, _reason(job, "VacateReason", "Reason")
    if status == COMPLETED:
        yield 5, _time(job, "CompletionDate") or changed, _exit(job)
    elif status == HELD:
        yield 12, changed or started or _time(job, "QDate"), _reason(job, "HoldReason", "HoldReason")
    elif status == REMOVED:
        yield 9, changed, {"Reason": job.get("RemoveReason")}


def _ending_seen_by_startd(job: Ad) -> Iterator[Step]:
    """In startd_history the status says only how the starter ended: an evicted job is "completed" too."""
    ended = _time(job, "CompletionDate")
    if job.flag("BadputCausedByPreemption") or job.flag("BadputCausedByDraining"):
        yield 4, ended, _reason(job, "VacateReason", "Reason")
    elif job.integer("StarterExitStatus") == 0 and "ExitCode" in job and not job.flag("ExitBySignal"):
        yield 5, ended, _exit(job)


def _status_after_attempt(job: Ad, status: int | None, started: int, vacated: int) -> int | None:
    if status in (REMOVED, COMPLETED, HELD):
        return status
    if job.text("HoldReason"):
        return HELD
    if vacated >= started > 0:
        return IDLE
    # An exit status stays in the ad from one attempt to the next, so it needs a sign that this one ended by itself.
    ended = _time(job, "CompletionDate", "JobCurrentFinishTransferOutputDate") >= started
    return (
        COMPLETED if (ended or job.flag("TerminationPending")) and ("ExitCode" in job or "ExitSignal" in job) else None
    )


def _reason(job: Ad, name: str, called: str) -> dict[str, "Value | None"]:
    return {called + part: job.get(name + part) for part in ("", "Code", "SubCode")}


def _exit(job: Ad) -> dict[str, "Value | None"]:
    by_signal = job.flag("ExitBySignal")
    return {
        "TerminatedNormally": not by_signal,
        "ReturnValue": None if by_signal else job.integer("ExitCode"),
        "TerminatedBySignal": job.integer("ExitSignal") if by_signal else None,
        "RequestMemory": job.integer("RequestMemory"),
        "Memory": job.integer("MemoryProvisioned"),
    }

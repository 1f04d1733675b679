"""Which lines a post quotes, and which go into its archive."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import islice

import numpy as np

from viewer.case import ERROR, Attempt, Case, Finding, Job, Line, Lines, Log

# Who wrote a stretch of log, and for which job. Without these the two sides cannot be joined again.
_BANNER = re.compile(r"STARTING UP|\*\* PID = |DaemonCore: [Cc]ommand [Ss]ocket")
_IDENTITY = re.compile(
    rf"{_BANNER.pattern}|Initializing a \w+ shadow|[Cc]ommunicating with |Submitting machine is"
    r"|Remote job ID is|universe job with ID|Switching to new job|About to exec"
)
_RELEASE = re.compile(r"\$Condor(?:Version|Platform):")
_ALARMING = re.compile(r"(?i)error|fail|denied")
_CONTEXT_LINES, _CAUSE_LINES, _OTHER_LINES, _ERROR_LINES = 2, 6, 2, 12
_JOB_LINES, _LINES_SEARCHED = 10, 400
_HOST_DAEMONS = ("schedd", "startd", "master")
_MARGIN_S, _MOST_AROUND = 5, 2000


class Depth(IntEnum):
    """How much of an attempt is quoted."""

    BARE = 0
    """What it takes to find the attempt and its cause again."""
    DECIDING = 1
    """Every milestone, and the evidence for all but harmless findings."""
    CONTEXT = 2
    """Also the errors, and the lines beside the cause."""
    WHOLE = 3


def of_attempt(attempt: Attempt, depth: Depth) -> set[Line]:
    own = list(islice(attempt.lines, _LINES_SEARCHED))
    minor = ("input-started", "input-finished", "output-started", "output-finished") if depth == Depth.BARE else ()
    chosen = {milestone.line for milestone in attempt.milestones if milestone.kind not in minor}
    chosen |= {line for line in own if _IDENTITY.search(line.message)}
    roles = ("cause",) if depth == Depth.BARE else ("cause", "consequence", "note")
    chosen |= evidence(finding for finding in attempt.findings if finding.role in roles)
    if depth >= Depth.DECIDING:
        chosen |= {line for link in attempt.links for line in (link.cause, link.effect)}
    if depth >= Depth.CONTEXT and attempt.cause:
        errors = attempt.lines.take(attempt.lines.levels() == ERROR)
        one_of_each = np.sort(np.unique(errors.shapes(), return_index=True)[1])
        chosen |= {*errors.take(one_of_each[-_ERROR_LINES:]), *(f.evidence[0] for f in red_herrings(attempt))}
        for line in attempt.cause.evidence[:_OTHER_LINES]:
            chosen |= set(_beside(line, attempt.lines))
    if depth == Depth.WHOLE:
        chosen |= set(own)
    return chosen


def red_herrings(attempt: Attempt) -> list[Finding]:
    """The harmless findings that a reader could take for the fault."""
    harmless = [finding for finding in attempt.findings if finding.role == "noise" and finding.evidence]
    return [finding for finding in harmless if _ALARMING.search(finding.evidence[0].message)]


def host_names(lines: set[Line]) -> set[Line]:
    """In a mail no folder says whose StartLog or MasterLog a stretch is; the address in its banner does."""
    logs = {line.log for line in lines if line.log.kind in ("startd", "master")}
    return {line for log in logs for line in _banner(log, log.end) if "<" in line.message}


def of_job(job: Job, attempts: Sequence[Attempt]) -> set[Line]:
    """What lies outside the attempts, and one version and platform line from each log that has them."""
    milestones = job.milestones
    if len(attempts) < len(job.attempts):
        milestones = milestones[:1] + milestones[-1:]
    chosen = {milestone.line for milestone in (*milestones[:_JOB_LINES], *milestones[-_JOB_LINES:])} | evidence(
        job.findings
    )
    if not job.attempts:
        chosen |= {*job.lines[:_JOB_LINES], *job.lines[-_JOB_LINES:]}
    releases: dict[tuple[str | None, str], Line] = {}
    for attempt in attempts:
        for line in islice(attempt.lines, _LINES_SEARCHED):
            if line.log.kind != "history" and (found := _RELEASE.search(line.message)):
                releases.setdefault((line.log.host, found[0]), line)
    return chosen | set(releases.values())


def without_history(lines: set[Line]) -> set[Line]:
    """History is quoted in the form of events, so beside the job's real events it would tell of each attempt twice."""
    has_events = any(line.log.kind == "events" for line in lines)
    return {line for line in lines if line.log.kind != "history"} if has_events else lines


def evidence(findings: Iterable[Finding]) -> set[Line]:
    return {line for f in findings for line in f.evidence[: _CAUSE_LINES if f.role == "cause" else _OTHER_LINES]}


def surroundings(case: Case, job: Job, attempts: Sequence[Attempt]) -> set[Line]:
    """What the hosts' own daemons wrote meanwhile about no job in particular, and the banners that name the hosts."""
    chosen: set[Line] = set()
    for log in case.logs:
        there = [a for a in attempts if a.host == log.host or log.side != "execute"]
        if (
            log.kind not in _HOST_DAEMONS
            or not there
            or (log.side != "execute" and log.host != (job.submit_host or case.hosts[0].name))
        ):
            continue
        lines = log.lines()
        during = np.zeros(len(lines), bool)
        for attempt in there:
            span = attempt.start - _MARGIN_S, max(attempt.end or 0, attempt.last_seen) + _MARGIN_S
            during[slice(*np.searchsorted(lines.time, span))] = True
        chosen |= {line for line in islice(lines.take(during), _MOST_AROUND) if case.job_of(line) is None}
        chosen |= set(_banner(log, there[0].start))
    return chosen


def _banner(log: Log, before: float) -> Iterator[Line]:
    for line in islice(log.lines(), 30):
        if line.time <= before and (_BANNER.search(line.message) or _RELEASE.search(line.message)):
            yield line


def _beside(line: Line, own: Lines) -> Lines:
    same_log = own.take(own.log == line.log.index)
    position = same_log.position(line)
    if position is None or line.log.kind in ("events", "history"):
        return own.take(np.arange(0))
    return same_log.take(
        np.arange(max(position - _CONTEXT_LINES, 0), min(position + _CONTEXT_LINES + 1, len(same_log)))
    )

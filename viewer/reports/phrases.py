"""Words for attempts, times and clocks that `explain` and the post share."""

import numpy as np

from viewer.case import Attempt, Case, Job
from viewer.wording import duration

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_OUTCOMES = {
    "completed": "completed",
    "evicted": "evicted",
    "held": "put on hold",
    "removed": "removed",
    "requeued": "went back to the queue",
    "refused": "refused by the slot",
    "lost": "contact was lost",
    "shadow-exception": "the shadow failed",
}


def day(case: Case, time: float) -> str:
    """Written so that no reader, and no parser, takes it for a log's stamp: "14 Feb 2006"."""
    moment = case.wall(time)
    return f"{moment.day} {_MONTHS[moment.month - 1]}" + (f" {moment.year}" if case.year_known else "")


def clock(case: Case, time: float) -> str:
    return f"{case.wall(time):%H:%M:%S}"


def when(case: Case, attempt: Attempt) -> str:
    start = f"{day(case, attempt.start)}, {clock(case, attempt.start)}"
    if attempt.end is None:
        return f"from {start}"
    end = clock(case, attempt.end)
    if day(case, attempt.end) != day(case, attempt.start):
        end = f"{day(case, attempt.end)}, {end}"
    return f"{start} to {end} ({duration(attempt.end - attempt.start)})"


def where(slot: str | None, host: str | None) -> str:
    if slot and host and "@" not in slot:
        return f"{slot}@{host}"
    return slot or host or "an unknown host"


def ending(attempt: Attempt) -> str:
    """How the program and the attempt ended: "the program exited with 0; the shadow failed; its work was lost"."""
    parts = []
    if attempt.exit_signal is not None:
        parts.append(f"the program was killed by signal {attempt.exit_signal}")
    elif attempt.exit_code is not None:
        code = attempt.exit_code
        parts.append(f"the program exited with {code}" + (f" (0x{code % 2**32:08X})" if abs(code) > 0xFFFF else ""))
    outcome = _OUTCOMES.get(attempt.outcome or "", "the logs do not show its end")
    parts.append(outcome if attempt.hold_code is None else f"{outcome} with code {attempt.hold_code}")
    if attempt.work_lost:
        parts.append("the finished work was lost")
    return "; ".join(parts)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def attempt_rows(case: Case, job: Job) -> slice:
    first = int(case.job_table.first_attempt[job.index])
    return slice(first, first + int(case.job_table.attempts[job.index]))


def first_of_each_kind(case: Case, job: Job) -> list[int]:
    """The positions of the attempts that first show each pair of outcome and cause."""
    table, rows = case.attempt_table, attempt_rows(case, job)
    kinds = table.cause[rows].astype(np.int64) * 256 + table.outcome[rows]
    return sorted(np.unique(kinds, return_index=True)[1].tolist())


def telling_attempts(case: Case, job: Job, limit: int) -> list[int]:
    """The positions of at most `limit` attempts: one of each kind, the last, then the earliest others."""
    total = len(job.attempts)
    wanted = dict.fromkeys([*first_of_each_kind(case, job), total - 1, *range(min(total, limit))] if total else [])
    return sorted(list(wanted)[:limit])


def attempts_to_tell(case: Case, job: Job, limit: int) -> list[int]:
    """All of a few. Where some must be left out anyway, hardly more than one of each kind."""
    if len(job.attempts) > limit:
        limit = min(limit, len(first_of_each_kind(case, job)) + 2)
    return telling_attempts(case, job, limit)


def folded(case: Case, job: Job, start: int, stop: int) -> str:
    """One sentence for the attempts at positions `start` up to `stop`, which are not told singly."""
    causes = case.attempt_table.cause[attempt_rows(case, job)][start:stop]
    kinds, counts = np.unique(causes, return_counts=True)
    ranked = sorted(zip(counts.tolist(), kinds.tolist(), strict=True), reverse=True)
    titles = [(number, case.causes[kind].label if kind >= 0 else "No fault shown") for number, kind in ranked]
    label = f"Attempt {stop:,}" if stop - start == 1 else f"Attempts {start + 1:,} to {stop:,}"
    if len(titles) == 1:
        return f"{label}: {titles[0][1]}."
    return f"{label}: " + " ".join(f"{title} ({number:,})." for number, title in titles)

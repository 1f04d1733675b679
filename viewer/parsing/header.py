"""The start of a record: its stamp, optional fields and prefix. _kernel.c reads the same grammar."""

import calendar
import re
from typing import NamedTuple

EVENT, NO_YEAR, UTC, ZONED, SHADOW, STANDARD, FAILURE, VERBOSE = (1 << bit for bit in range(8))
PROC_BITS = 22
UNNAMED_JOB = 0  # the key for an excerpt that never says which job it is about
PLACEHOLDER_YEAR = 2000  # a leap year, so that 29 February can be read before the year is known

_HEADER = re.compile(
    rb"""
    (?:(?P<event>\d{3})\ \((?P<cluster>-?\d{1,10})\.(?P<proc>-?\d{1,10})\.-?\d{1,10}\)\ )?
    (?P<stamp>
        (?:(?P<iso>\d{4})-(?P<iso_month>\d\d)-(?P<iso_day>\d\d)[T\ ]
          |(?P<month>\d\d?)/(?P<day>\d\d?)(?:/(?P<year>\d{4}|\d\d))?\ )
        (?P<hour>\d\d?):(?P<minute>\d\d):(?P<second>\d\d)(?P<fraction>\.\d{1,9})?
        (?P<zone>Z(?![A-Za-z])|[-+]\d\d:?\d\d)?
      | (?P<epoch>\d{9,10})(?P<epoch_fraction>\.\d{1,9})?(?=\ )
      | (?(event)(?!)|\((?P<old_epoch>\d{9,10})\)(?=\ ))
    )\ *
    (?(event)|
        (?P<fields>(?:\((?=[^)\n]{1,80}\))(?:pid:|fd:|tid:|cid:|bt:|D_)[^)\n]*\)\ *)*)
        (?:\((?:\?\.\?|(?P<job_cluster>-?\d{1,10})\.(?P<job_proc>-?\d{1,10}))\)[ ]
           (?:\((?P<pid>\d{1,9})(?:>\d{1,9})?\):(?=(?P<glued>[^\x00-\x20])|))?\ *)?
    )""",
    re.VERBOSE,
)
_PID = re.compile(rb"(?:^|\) *)\(pid:(\d{1,9})")


class Header(NamedTuple):
    written: float
    job: int
    pid: int
    style: int
    event: int
    stamp: bytes
    zone_s: int | None
    end: int


def job_key(cluster: int, proc: int) -> int:
    return cluster << PROC_BITS | proc if 0 < cluster < 1 << 31 and 0 <= proc < 1 << PROC_BITS else -1


def job_id(key: int) -> str:
    cluster = key >> PROC_BITS & (1 << 31) - 1
    return f"{cluster}.{key & (1 << PROC_BITS) - 1}" if cluster else "?.?"


def read_header(text: bytes, start: int = 0) -> Header | None:
    found = _HEADER.match(text, start)
    if not found or (stamp := _stamp(found)) is None:
        return None
    written, style, zone_s = stamp
    job = pid = event = -1
    if found["event"]:
        event, style = int(found["event"]), style | EVENT
        # An execute point's own events keep slot numbers where others keep the job.
        job = -1 if 100 <= event <= 199 else job_key(int(found["cluster"]), int(found["proc"]))
    if fields := found["fields"]:
        pid = int(pids[-1]) if (pids := _PID.findall(fields)) else -1
        for category in re.findall(rb"(?:^|\) *)\(D_[^)]*", fields):
            style |= FAILURE if b"D_FAILURE" in category or b"D_ERROR" in category else 0
            style |= VERBOSE if b":2" in category or b"D_FULLDEBUG" in category else 0
    if found["job_cluster"]:
        job = job_key(int(found["job_cluster"]), int(found["job_proc"]))
    if found["pid"]:
        pid, style = int(found["pid"]), style | SHADOW | (STANDARD if found["glued"] else 0)
    return Header(written, job, pid, style, event, found["stamp"], zone_s, found.end())


def message_start(record: bytes) -> int:
    found = _HEADER.match(record)
    return found.end() if found else 0


def _stamp(found: re.Match[bytes]) -> tuple[float, int, int | None] | None:
    if epoch := found["epoch"] or found["old_epoch"]:
        return int(epoch) + float(found["epoch_fraction"] or 0), UTC, None
    year_text = found["iso"] or found["year"]
    year = int(year_text or PLACEHOLDER_YEAR)
    if year_text and len(year_text) == 2:
        year += 2000 if year < 70 else 1900
    month, day = int(found["iso_month"] or found["month"]), int(found["iso_day"] or found["day"])
    hour, minute, second = int(found["hour"]), int(found["minute"]), int(found["second"])
    if not (1970 <= year <= 2400 and 1 <= month <= 12 and 1 <= day <= 31 and hour < 24 and minute < 60 and second < 61):
        return None
    written = calendar.timegm((year, month, day, hour, minute, second)) + float(found["fraction"] or 0)
    style, zone_s = 0 if year_text else NO_YEAR, None
    if (zone := found["zone"]) == b"Z":
        style |= UTC
    elif zone:
        style |= ZONED
        zone_s = (int(zone[1:3]) * 3600 + int(zone[-2:]) * 60) * (-1 if zone.startswith(b"-") else 1)
    return written, style, zone_s

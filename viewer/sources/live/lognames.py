"""What condor_fetchlog calls each log, and what the file is called on its host."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import Path

_FILE_NAMES = {
    "MASTER": "MasterLog",
    "STARTD": "StartLog",
    "STARTER": "StarterLog",
    "SCHEDD": "SchedLog",
    "SHADOW": "ShadowLog",
    "EVENT": "EventLog",
    "NEGOTIATOR": "NegotiatorLog",
    "NEGOTIATOR_MATCH": "MatchLog",
    "HISTORY": "history",
}
DAEMON_LOGS = ("MASTER", "STARTD", "STARTER", "SCHEDD", "SHADOW", "EVENT", "NEGOTIATOR", "NEGOTIATOR_MATCH")
"""What a whole host gives. The history is left out: it is large, and tells little that these do not."""

_SLOT = re.compile(rb"\b((?:slot|vm)\d{1,4}(?:_\d{1,6})?)(?:\[[^\]\n]*\])?: ")
_ROTATED_AT = re.compile(rb"(\d\d/\d\d/\d\d \d\d:\d\d:\d\d)[^\n]*Now in new log file")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def file_name(log: str) -> str:
    """ "STARTER.slot1.old" is StarterLog.slot1.old."""
    subsystem, dot, extension = log.partition(".")
    usual = subsystem.title().replace("_", "") + "Log"
    return _FILE_NAMES.get(subsystem, usual) + dot + extension


def folder_name(host: str) -> str:
    """A name that every system allows for a folder."""
    name = re.sub(r"[^A-Za-z0-9@._-]", "-", host).strip(".")[:200] or "host"
    return f"_{name}" if _DEVICE.match(name) else name


def starter_logs(start_logs: Iterable[Path]) -> list[str]:
    """The StarterLog of every slot that these StartLogs name."""
    slots: dict[bytes, None] = {}
    for path in start_logs:
        with path.open("rb") as lines:
            slots.update((found[1], None) for line in lines if (found := _SLOT.search(line)))
    # A machine with one slot writes no slot names, yet newer releases still put one in the file's name.
    return [f"STARTER.{slot.decode('ascii')}" for slot in slots or [b"slot1"]]


def beginning(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.readline(1024) + file.readline(1024)


def dated_predecessors(log: str, part: Path) -> list[str]:
    """What the part before this one may be called where several are kept (MAX_NUM_<SUBSYS>_LOG above 1).

    It is named for the moment of the rotation, which is that of this part's first line or just before.
    """
    found = _ROTATED_AT.match(beginning(part))
    if not found:
        return []
    try:
        moment = datetime.strptime(found[1].decode("ascii"), "%m/%d/%y %H:%M:%S")
    except ValueError:
        return []
    return [f"{log}.{moment - timedelta(seconds=before):%Y%m%dT%H%M%S}" for before in (0, 1)]

"""An attempt's details that only its text holds: slot, program and memory."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from viewer.diagnosis.clues import Clues, Spot

_SLOT = re.compile(r"\b((?:slot|vm)\w*|[a-z]+\d+_\d+)@|^((?:slot|vm)[\d_]+)[:\[]")
_SLOT_IN_FILE_NAME = re.compile(r"StarterLog\.((?:slot|vm)[\d_]+)")
_PROGRAM = re.compile(r"About to exec (?:\"([^\"]+)|(\S+))|Failed to execute '([^']+)")
_REQUEST = re.compile(r"Memory \(MB\) *: +(?:[\d.]+ +)?(\d+) +\d+ *$|^\s*Memory = (\d+)", re.MULTILINE)
_USED = re.compile(r"(\d+) +- +MemoryUsage of job")
_IMAGE = re.compile(r"Image size of job updated: (\d+)")
_WANTED = re.compile(r"@|^(?:slot|vm)|About to exec|Failed to execute|Memory|Image size")
_MOST_SAMPLES = 400


@dataclass
class Particulars:
    slot: str | None = None
    program: str | None = None
    memory_request_mb: float | None = None
    memory: tuple[tuple[float, float], ...] = ()
    """(time, megabytes)"""
    memory_is_virtual: bool = False


def particulars(clues: Clues, lines: Iterable[tuple[int, int, int]]) -> Particulars:
    result = Particulars()
    samples: list[Spot] = []
    seen: set[int] = set()
    requests: dict[bool, float] = {}
    for log, row, shape in lines:
        if clues.pool.shapes[shape].header.event == 6:
            samples.append(Spot(log, row))
        elif shape not in seen:
            seen.add(shape)
            if not result.slot and (named := _SLOT_IN_FILE_NAME.search(clues.pool.logs[log].parsed.source.name)):
                result.slot = named[1]
            if not _WANTED.search(clues.examples[shape]):
                continue
            message = clues.message(Spot(log, row))
            if not result.slot and (found := _SLOT.search(message)):
                result.slot = found[1] or found[2]
            if not result.program and (found := _PROGRAM.search(message)):
                result.program = re.split(r"[/\\]", found[1] or found[2] or found[3])[-1]
            if clues.pool.shapes[shape].header.event >= 0 and (found := _REQUEST.search(message.replace("\r", ""))):
                requests[bool(found[1])] = float((found[1] or found[2])[:15])
    result.memory_request_mb = requests.get(True, requests.get(False))
    memory = []
    for spot in [*samples[: -1 : len(samples) // _MOST_SAMPLES + 1], *samples[-1:]]:
        message = clues.message(spot)
        if found := _USED.search(message):
            memory.append((clues.time(spot), float(found[1][:15])))
        elif found := _IMAGE.search(message):
            memory.append((clues.time(spot), int(found[1][:15]) / 1024))
            result.memory_is_virtual = True
    result.memory = tuple(sorted(memory))
    return result

"""The scanning kernel in Python, for installs that had no C compiler. It gives the same columns, more slowly."""

import re
from itertools import islice
from typing import Any

from numpy.typing import NDArray

from viewer.parsing.header import job_key, read_header
from viewer.parsing.variables import ADDRESS, NUMBER, SHAPE_BYTES, WORD, shape_of, variables

_SLOT = re.compile(rb"[a-z]+(\d{1,4})(?:_(\d{1,5}))?[:\[]")
_NUMBER = re.compile(rb"-?\d{1,18}")
_JOB = re.compile(rb"(\d{1,10})\.(?:proc)?(\d{1,10})")
_WORD = re.compile(rb'[^\x00-\x20,"]*')
_NAME = re.compile(rb"[^\x00-\x20:,]*")
_ADDRESS = re.compile(rb"([^?>\n]*)([^>\n]*)")
_POSITIVE = (1 << 63) - 1

Column = NDArray[Any]


def scan(buffer: memoryview, *columns: Column) -> tuple[int, int, int]:
    offset, line, written, pid, job, slot, shape, hashes, first, message = columns
    text, at, lines = bytes(buffer), 0, 0
    found = []
    while at < len(text):
        if header := read_header(text, at):
            found.append((at, lines, header))
        at, lines = text.find(b"\n", at) + 1 or len(text), lines + 1
    known: dict[int, int] = {}
    stops = [start for start, _, _ in found[1:]] + [len(text)]
    for row, (start, number, header) in enumerate(found):
        offset[row], line[row], written[row], pid[row], job[row] = start, number, header.written, header.pid, header.job
        message[row] = header.end
        prefix = _SLOT.match(text, header.end)
        slot[row] = int(prefix[1]) * 100000 + int(prefix[2] or 0) if prefix else -1
        key = hash((header.style, header.event, shape_of(text[header.end : stops[row]]))) & _POSITIVE
        if key not in known:
            hashes[len(known)], first[len(known)] = key, row
            known[key] = len(known)
        shape[row] = known[key]
    return len(found), lines, len(known)


def extract(buffer: memoryview, offsets: Column, plans: Column, out: Column) -> None:
    text = bytes(buffer)
    for row, (offset, (number, delta, kind)) in enumerate(zip(offsets.tolist(), plans.tolist(), strict=True)):
        if number < 0:
            out[row] = _field(text, offset + delta, kind)
        else:
            part = next(islice(variables(text[offset : offset + SHAPE_BYTES]), number, None), None)
            out[row] = _field(text, offset + part.start() + delta, kind) if part else -1


def _field(text: bytes, at: int, kind: int) -> int:
    if kind == NUMBER:
        return int(found[0]) if (found := _NUMBER.match(text, at)) else 0
    if kind == WORD or (kind == ADDRESS and not text.startswith(b"<", at)):
        found = (_WORD if kind == WORD else _NAME).match(text, at)
        return hash(found and found[0]) & _POSITIVE
    if kind == ADDRESS and (found := _ADDRESS.match(text, at)):
        options = found[2][1:].split(b"&")
        socket = hash((found[1], *(option for option in options if option.startswith(b"sock="))))
        machine = hash((found[1].rpartition(b":")[0], *(option for option in options if option.startswith(b"alias="))))
        return (socket & 0x7FFFFFFF) << 32 | machine & 0xFFFFFFFF
    return job_key(int(found[1]), int(found[2])) if (found := _JOB.match(text, at)) else -1

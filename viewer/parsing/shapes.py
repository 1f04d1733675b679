"""The distinct shapes of message in a case, each understood once."""

import threading
from dataclasses import dataclass

from viewer.parsing.header import SHADOW, Header, read_header
from viewer.parsing.variables import ADDRESS, JOB, NUMBER, SHAPE_BYTES, WORD, locate
from viewer.parsing.vocabulary import Fact, understand

COLUMNS = ("job", "pid", "number", "signal", "address")
# Each group of the vocabulary: the column that it fills and how it is read. Names become hashes.
_FIELDS = {
    "job": ("job", JOB),
    "pid": ("pid", NUMBER),
    "number": ("number", NUMBER),
    "owner": ("number", WORD),
    "signal": ("signal", NUMBER),
    "address": ("address", ADDRESS),
    "node": ("address", WORD),
}
NO_FIELD = (0, 0, -1)
CONSTANT = -2


@dataclass(frozen=True, slots=True)
class Shape:
    example: bytes
    """The first message seen of this shape."""
    header: Header
    fact: Fact
    writer: str | None
    plans: tuple[tuple[int, int, int], ...]
    """For each of COLUMNS: which variable part the field is at, how far from it, and how it is read."""


class Shapes:
    def __init__(self) -> None:
        self.all: list[Shape] = []
        self._ids: dict[int, int] = {}
        self._lock = threading.Lock()

    def known(self, key: int) -> int | None:
        return self._ids.get(key)

    def add(self, key: int, record: bytes) -> int:
        shape = _understood(record)
        with self._lock:
            if key not in self._ids:
                self.all.append(shape)
                self._ids[key] = len(self.all) - 1
            return self._ids[key]


def _understood(record: bytes) -> Shape:
    header = read_header(record)
    assert header, "the scanner and read_header disagree about a header"
    message = record[header.end : header.end + SHAPE_BYTES]
    fact, found, writer = understand(message, header.event)
    plans = dict.fromkeys(COLUMNS, NO_FIELD)
    for group, text in found.groupdict().items() if found else ():
        if found and text is not None:
            column, kind = _FIELDS[group]
            plans[column] = (*locate(message, *found.span(group)), kind)
            if plans[column][0] == CONSTANT:
                plans[column] = (CONSTANT, found.start(group), kind)
    return Shape(message, header, fact, "shadow" if header.style & SHADOW else writer, tuple(plans.values()))

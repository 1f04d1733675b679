"""The parts of a message that vary: words with a digit in them, and the inside of an address.

What is left is the message's shape. Even a gigabyte has few shapes, so each is understood once.
"""

import re
from collections.abc import Iterator

SHAPE_BYTES = 4096  # no pattern looks further into a record
NUMBER, JOB, WORD, ADDRESS = range(4)

_VARIABLE = re.compile(rb"(?<=<)\d[^>\n]*|(?<![A-Za-z0-9])[A-Za-z]*+\d[A-Za-z0-9]*")
_WITH_PADDING = re.compile(rb"(?:(?<! ) ++)?(?:" + _VARIABLE.pattern + rb")")


def variables(message: bytes) -> Iterator[re.Match[bytes]]:
    return _VARIABLE.finditer(message)


def shape_of(message: bytes) -> tuple[bytes, ...]:
    return tuple(_WITH_PADDING.split(message[:SHAPE_BYTES]))


def locate(message: bytes, start: int, stop: int) -> tuple[int, int]:
    """Where a field lies in every message of this shape: (n-th variable part or -1, bytes from that part's start)."""
    for number, variable in enumerate(variables(message)):
        if variable.end() > start:
            # A field that holds no variable part is the same text every time, but what precedes it is not.
            return (number, start - variable.start()) if variable.start() < stop else (-2, 0)
    return -2, 0

"""The parts of a message that vary: words with a digit in them, and the inside of an address.

What is left is the message's shape. Even a gigabyte has few shapes, so each is understood once.
"""

import re
from collections.abc import Iterator

from viewer.regex import lazy

SHAPE_BYTES = 4096  # no pattern looks further into a record
NUMBER, JOB, WORD, ADDRESS, CONSTANT = range(5)  # how a field is read

_VARIABLE = lazy(rb"(?<=<)\d[^>\n]*|(?<![A-Za-z0-9])[A-Za-z]*+\d[A-Za-z0-9]*")
_WITH_PADDING = lazy(rb"(?:(?<! ) ++)?(?:" + _VARIABLE.pattern + rb")")


def variables(message: bytes) -> Iterator[re.Match[bytes]]:
    return _VARIABLE.finditer(message)


def shape_of(message: bytes) -> tuple[bytes, ...]:
    return tuple(_WITH_PADDING.split(message[:SHAPE_BYTES]))


def locate(message: bytes, start: int, stop: int) -> tuple[int, int] | None:
    """Where a field lies in every message of this shape: the n-th variable part, and bytes from that part's start.

    None for a field that holds no variable part, and so is the same text every time.
    """
    for number, variable in enumerate(variables(message)):
        if variable.end() > start:
            return (number, start - variable.start()) if variable.start() < stop else None
    return None

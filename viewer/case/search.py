"""Search all logs, in the snapshots themselves."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from viewer.case.lines import Lines
from viewer.correlation.columns import distinct
from viewer.parsing.log import ParsedLog
from viewer.parsing.records import Column
from viewer.progress import Progress

if TYPE_CHECKING:
    from viewer.case.case import Case

_BLOCK_BYTES = 1 << 20  # small enough that the window's thread never waits long for the interpreter

Finder = Callable[[bytes], list[int]]


def search(case: "Case", text: str, regex: bool, match_case: bool, progress: Progress) -> Iterator[Lines]:
    find = _finder(text, regex, match_case)
    return _batches(case, find, progress) if text else iter(())


def _batches(case: "Case", find: Finder, progress: Progress) -> Iterator[Lines]:
    """A block of each log in turn, so that the first hits come at once whichever log they are in."""
    waiting, done = deque((log, 0) for log in case.logs if log.records), 0
    while waiting:
        log, row = waiting.popleft()
        progress.advance(done / case.records)
        stop, rows = _search_block(log.parsed, row, find)
        if len(rows):
            yield log.lines(rows.astype(np.int32))
        if stop < log.records:
            waiting.append((log, stop))
        done += stop - row


def _search_block(log: ParsedLog, row: int, find: Finder) -> tuple[int, Column]:
    """The row after the block that begins at `row`, and the rows in it that match."""
    offsets, starts = log.records.offset, log.starts
    # A key of another type would have the whole column converted for each look-up.
    limit = offsets.dtype.type(min(offsets.item(row) + _BLOCK_BYTES, offsets.item(-1)))
    stop = int(offsets.searchsorted(limit, "right"))
    hits = find(log.passage.text.read(offsets.item(row), offsets.item(stop) if stop < len(log) else None))
    # Between this log's records there may be another's.
    records = distinct(starts[starts.searchsorted(np.array(hits, offsets.dtype) + offsets[row], "right") - 1])
    rows = np.minimum(offsets.searchsorted(records), len(log) - 1)
    return stop, rows[offsets[rows] == records]


def _finder(text: str, regex: bool, match_case: bool) -> Finder:
    if not regex and text.isascii():
        wanted = text.encode() if match_case else text.encode().lower()
        return lambda block: _occurrences(block if match_case else block.lower(), wanted)
    if not regex:
        forms = [text] if match_case else dict.fromkeys((text, text.lower(), text.upper(), text.capitalize()))
        text = "|".join(map(re.escape, forms))
    try:
        pattern = re.compile(text.encode(errors="replace"), re.MULTILINE | (0 if match_case else re.IGNORECASE))
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"This is not a valid regular expression: {error}") from error
    return lambda block: [found.start() for found in pattern.finditer(block) if found.start() < len(block)]


def _occurrences(block: bytes, wanted: bytes) -> list[int]:
    """Compare the first and last byte everywhere at once, then the rest where those agree."""
    data = np.frombuffer(block, np.uint8)
    size = len(data) - len(wanted) + 1
    if size <= 0:
        return []
    at = np.flatnonzero((data[:size] == wanted[0]) & (data[len(wanted) - 1 :] == wanted[-1]))
    for offset in range(1, len(wanted) - 1):
        if not len(at):
            break
        at = at[data[at + offset] == wanted[offset]]
    found: list[int] = at.tolist()
    return found

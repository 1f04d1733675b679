"""Search all logs, in the snapshots themselves."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from viewer.case.lines import Lines, Log
from viewer.correlation.columns import distinct
from viewer.parsing.log import ParsedLog
from viewer.parsing.records import Column
from viewer.progress import Progress
from viewer.threads import in_order

if TYPE_CHECKING:
    from viewer.case.case import Case

_BLOCK_BYTES = 1 << 20  # small enough that the window's thread never waits long for the interpreter
_MANY_RECORDS = 100_000

Finder = Callable[[bytes], list[int]]


def search(case: "Case", text: str, regex: bool, match_case: bool, progress: Progress) -> Iterator[Lines]:
    find = _finder(text, regex, match_case)
    # Only the plain search runs without the interpreter's lock.
    threaded = not regex and text.isascii() and case.records > _MANY_RECORDS
    return _batches(case, find, threaded, progress) if text else iter(())


def _batches(case: "Case", find: Finder, threaded: bool, progress: Progress) -> Iterator[Lines]:
    def hits(block: tuple[Log, range]) -> tuple[Log, range, Column]:
        return *block, _search_block(block[0].parsed, block[1], find)

    done = 0
    with in_order(hits, _blocks(case), threaded) as results:
        for log, block, rows in results:
            progress.advance(done / case.records)
            done += len(block)
            if len(rows):
                yield log.lines(rows.astype(np.int32))


def _blocks(case: "Case") -> Iterator[tuple[Log, range]]:
    """Rows of each log in turn, so that the first hits come at once whichever log they are in."""
    waiting = deque((log, 0) for log in case.logs if log.records)
    while waiting:
        log, row = waiting.popleft()
        offsets = log.parsed.records.offset
        # A key of another type would have the whole column converted for each look-up.
        limit = offsets.dtype.type(min(offsets.item(row) + _BLOCK_BYTES, offsets.item(-1)))
        stop = int(offsets.searchsorted(limit, "right"))
        yield log, range(row, stop)
        if stop < log.records:
            waiting.append((log, stop))


def _search_block(log: ParsedLog, block: range, find: Finder) -> Column:
    offsets, starts = log.records.offset, log.starts
    start = offsets.item(block.start)
    hits = find(log.passage.text.read(start, offsets.item(block.stop) if block.stop < len(log) else None))
    # Between this log's records there may be another's.
    records = distinct(starts[starts.searchsorted(np.array(hits, offsets.dtype) + start, "right") - 1])
    rows = np.minimum(offsets.searchsorted(records), len(log) - 1)
    return np.asarray(rows[offsets[rows] == records])


def _finder(text: str, regex: bool, match_case: bool) -> Finder:
    if not regex and text.isascii():
        return lambda block: _occurrences(block, text, match_case)
    if not regex:
        forms = [text] if match_case else dict.fromkeys((text, text.lower(), text.upper(), text.capitalize()))
        text = "|".join(map(re.escape, forms))
    try:
        pattern = re.compile(text.encode(errors="replace"), re.MULTILINE | (0 if match_case else re.IGNORECASE))
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"This is not a valid regular expression: {error}") from error
    return lambda block: [found.start() for found in pattern.finditer(block) if found.start() < len(block)]


def _occurrences(block: bytes, text: str, match_case: bool) -> list[int]:
    """Compare the first and last character everywhere at once, then the rest where those agree."""
    data = np.frombuffer(block, np.uint8)
    size = len(data) - len(text) + 1
    if size <= 0:
        return []

    def agree(values: Column, wanted: str) -> Column:
        either_case = wanted.isalpha() and not match_case
        return np.asarray(values | 32 == ord(wanted.lower()) if either_case else values == ord(wanted))

    at = np.flatnonzero(agree(data[:size], text[0]) & agree(data[len(text) - 1 :], text[-1]))
    for offset in range(1, len(text) - 1):
        if not len(at):
            break
        at = at[agree(data[at + offset], text[offset])]
    found: list[int] = at.tolist()
    return found

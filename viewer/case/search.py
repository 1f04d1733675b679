"""Search all logs, in the snapshots themselves."""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from viewer.case.lines import Lines
from viewer.progress import Progress

if TYPE_CHECKING:
    from viewer.case.case import Case

_BLOCK_BYTES = 1 << 20  # small enough that the window's thread never waits long for the interpreter

Finder = Callable[[bytes], list[int]]


def search(case: "Case", text: str, regex: bool, match_case: bool, progress: Progress) -> Iterator[Lines]:
    find = _finder(text, regex, match_case)
    return _batches(case, find, progress) if text else iter(())


def _batches(case: "Case", find: Finder, progress: Progress) -> Iterator[Lines]:
    total, done = case.records or 1, 0
    for log in case.logs:
        parsed, row = log.parsed, 0
        offsets, starts = parsed.records.offset, parsed.starts
        typed = offsets.dtype.type  # a key of another type would have the whole column converted for each search
        while row < log.records:
            progress.advance((done + row) / total)
            stop = max(
                int(offsets.searchsorted(typed(min(offsets.item(row) + _BLOCK_BYTES, offsets.item(-1))))), row + 1
            )
            end = int(offsets[stop]) if stop < log.records else parsed.passage.text.size
            if hits := find(parsed.passage.text.read(int(offsets[row]), end)):
                # Between this log's records there may be another's.
                records = np.unique(
                    starts[starts.searchsorted(np.array(hits, offsets.dtype) + offsets[row], "right") - 1]
                )
                rows = np.minimum(offsets.searchsorted(records), log.records - 1)
                if len(rows := rows[offsets[rows] == records]):
                    yield log.lines(rows.astype(np.int32))
            row = stop
        done += log.records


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

"""Turn passages into columns, a block at a time and on all cores."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from importlib import import_module
from itertools import islice, pairwise
from types import ModuleType

import numpy as np

from viewer.parsing.header import read_header
from viewer.parsing.records import NO_NUMBER, Column, Facts, Records, absent
from viewer.parsing.shapes import COLUMNS, CONSTANT, Shape, Shapes
from viewer.parsing.variables import SHAPE_BYTES
from viewer.progress import Progress
from viewer.sources.snapshot import Snapshot

try:
    kernel: ModuleType = import_module("viewer.parsing._kernel")
    COMPILED = True
except ImportError:
    kernel = import_module("viewer.parsing.plain_scanner")
    COMPILED = False

BLOCK_BYTES = 8 << 20 if COMPILED else 256 << 10
_SHORTEST_RECORD = 11
_DTYPES = (np.int64, np.int32, np.float64, np.int32, np.int64, np.int32, np.int32, np.int64, np.int32, np.int64)


@dataclass(slots=True)
class Scanned:
    records: Records
    facts: Facts
    lines: int
    shapes: Column
    """The distinct shapes in it."""


def scan_texts(texts: Sequence[Snapshot], shapes: Shapes, progress: Progress) -> Iterator[Scanned]:
    """One result for each text, in order."""
    cuts = [_cuts(text) for text in texts]
    blocks = [(text, *span) for text, bounds in zip(texts, cuts, strict=True) for span in pairwise(bounds)]
    total, done = sum(text.size for text in texts) or 1, 0

    scratch = threading.local()

    def work(block: tuple[Snapshot, int, int]) -> Scanned:
        nonlocal done
        text, start, stop = block
        progress.advance(done / total)
        done += stop - start
        with text.view(start, stop) as view:
            return _scan_block(view, start, shapes, scratch)

    # Threads only pay where the kernel, which runs without the interpreter's lock, has long stretches to read.
    with ExitStack() as stack:
        results: Iterator[Scanned] = map(work, blocks)
        if COMPILED and total > 256_000 * len(blocks) > 0:
            from concurrent.futures import ThreadPoolExecutor

            results = stack.enter_context(ThreadPoolExecutor(os.cpu_count())).map(work, blocks)
        for bounds in cuts:
            yield _joined(list(islice(results, len(bounds) - 1)))


def _cuts(text: Snapshot) -> list[int]:
    """Block boundaries, each at the start of a record."""
    cuts, at = [0], BLOCK_BYTES
    while at < text.size:
        window = text.read(at, at + 8192)
        start = window.find(b"\n") + 1
        while start and not (len(window) - start > 200 and read_header(window, start)):
            start = window.find(b"\n", start) + 1
        if start:
            cuts.append(at + start)
        at += BLOCK_BYTES if start else 64 << 10
    return [*cuts, text.size]


def _scan_block(view: memoryview, base: int, shapes: Shapes, scratch: threading.local) -> Scanned:
    room = len(view) // _SHORTEST_RECORD + 1
    if len(getattr(scratch, "columns", [()])[0]) < room:
        scratch.columns = [np.empty(room + room // 8, dtype) for dtype in _DTYPES]
    count, lines, distinct = kernel.scan(view, *scratch.columns)
    *columns, hashes, first, message = (column[:count] for column in scratch.columns)
    found = Records(*columns)
    ids = []
    for key, row in zip(hashes[:distinct].tolist(), first[:distinct].tolist(), strict=True):
        if (known := shapes.known(key)) is None:
            start, stop = found.offset[row], found.offset[row + 1] if row + 1 < count else len(view)
            known = shapes.add(key, bytes(view[start : min(stop, start + 2 * SHAPE_BYTES)]))
        ids.append(known)
    facts = _read_facts(view, found, message, [shapes.all[known] for known in ids])

    def kept(column: Column) -> Column:
        return column.copy() if count and column.max() >= 0 else absent(count, column.dtype)

    present = np.array(ids, np.int32)
    parts = (found.line.copy(), found.written.copy(), kept(found.pid), kept(found.job), kept(found.slot))
    offset = (found.offset + base).astype(np.uint32 if base + len(view) < 1 << 32 else np.int64)
    return Scanned(Records(offset, *parts, present.take(found.shape)), facts, lines, present)


def _read_facts(view: memoryview, found: Records, message: Column, shapes: list[Shape]) -> Facts:
    """Read the fields of the records that state a fact. A job that a message names goes into the records."""
    kinds = np.array([shape.fact for shape in shapes], np.uint8).take(found.shape)
    rows = np.flatnonzero(kinds != 0)
    local, starts = found.shape.take(rows), message.take(rows)
    plans = np.array([shape.plans for shape in shapes], np.int32).reshape(-1, len(COLUMNS), 3)
    values = {}
    for name, plan in zip(COLUMNS, plans.swapaxes(0, 1), strict=True):
        unknown = NO_NUMBER if name in ("number", "signal") else -1
        values[name] = np.broadcast_to(np.array(unknown, np.int32 if name == "pid" else np.int64), len(rows))
        if not (wanted := plan[:, 2] >= 0).any():
            continue
        having = np.flatnonzero(wanted.take(local))
        shape, out = local.take(having), np.empty(len(having), np.int64)
        kernel.extract(view, starts.take(having), plan.take(shape, axis=0), out)
        for constant in np.flatnonzero(plan[:, 0] == CONSTANT).tolist():
            out[shape == constant] = _constant(shapes[constant].example, plan[constant])
        if name == "job":
            found.job[rows.take(having)[out >= 0]] = out[out >= 0]
        else:
            values[name] = values[name].copy()
            values[name][having] = out
    return Facts(rows.astype(np.int32), kinds.take(rows), *(values[name] for name in COLUMNS[1:]))


def _constant(example: bytes, plan: Column) -> int:
    """A field with no digit in it is the same in every message of its shape."""
    out = np.empty(1, np.int64)
    kernel.extract(memoryview(example), np.zeros(1, np.int64), np.array([[-1, *plan[1:]]], np.int32), out)
    return int(out[0])


def _joined(blocks: list[Scanned]) -> Scanned:
    if len(blocks) == 1:
        return blocks[0]
    lines = rows = 0
    for block in blocks:
        block.records.line += lines
        block.facts.row += rows
        lines, rows = lines + block.lines, rows + len(block.records)
    return Scanned(
        Records.join([b.records for b in blocks]),
        Facts.join([b.facts for b in blocks]),
        lines,
        np.unique(np.concatenate([b.shapes for b in blocks])),
    )

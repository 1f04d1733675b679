"""Turn passages into columns, a block at a time and on all cores."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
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

BLOCK_BYTES = 4 << 20 if COMPILED else 256 << 10
_SHORTEST_RECORD = 11
_DTYPES = (np.int64, np.int32, np.float64, np.int32, np.int64, np.int32, np.int32)


@dataclass(slots=True)
class Scanned:
    records: Records
    facts: Facts
    lines: int
    shapes: Column
    """The distinct shapes in it."""


def scan(texts: Sequence[Snapshot], shapes: Shapes, progress: Progress) -> Iterator[Scanned]:
    """One result for each text, in order."""
    cuts = [_cuts(text) for text in texts]
    blocks = [(text, *span) for text, bounds in zip(texts, cuts, strict=True) for span in pairwise(bounds)]
    total, done = sum(text.size for text in texts) or 1, 0

    def work(block: tuple[Snapshot, int, int]) -> Scanned:
        nonlocal done
        text, start, stop = block
        progress.advance(done / total)
        done += stop - start
        with text.view(start, stop) as view:
            return _scan_block(view, start, shapes)

    # Threads only pay where the kernel, which runs without the interpreter's lock, has long stretches to read.
    workers = (os.cpu_count() or 1) if COMPILED and total > 256_000 * len(blocks) else 1
    with ThreadPoolExecutor(workers) as pool:
        results = pool.map(work, blocks) if workers > 1 else map(work, blocks)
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


def _scan_block(view: memoryview, base: int, shapes: Shapes) -> Scanned:
    room = len(view) // _SHORTEST_RECORD + 1
    columns = [np.empty(room, dtype) for dtype in _DTYPES]
    hashes, first = np.empty(room, np.int64), np.empty(room, np.int32)
    count, lines, distinct = kernel.scan(view, *columns, hashes, first)
    found = Records(*(column[:count] for column in columns))
    ids = []
    for key, row in zip(hashes[:distinct].tolist(), first[:distinct].tolist(), strict=True):
        if (known := shapes.known(key)) is None:
            start, stop = found.offset[row], found.offset[row + 1] if row + 1 < count else len(view)
            known = shapes.add(key, bytes(view[start : min(stop, start + 2 * SHAPE_BYTES)]))
        ids.append(known)
    facts = _read_facts(view, found, [shapes.all[known] for known in ids])

    def kept(column: Column) -> Column:
        return column.copy() if count and column.max() >= 0 else absent(count, column.dtype)

    present = np.array(ids, np.int32)
    shape = present.take(found.shape)
    parts = (found.line.copy(), found.written.copy(), kept(found.pid), kept(found.job), kept(found.slot))
    return Scanned(Records(found.offset + base, *parts, shape), facts, lines, present)


def _read_facts(view: memoryview, found: Records, shapes: list[Shape]) -> Facts:
    """Read the fields of the records that state a fact. A job that a message names goes into the records."""
    kinds = np.array([shape.fact for shape in shapes], np.uint8).take(found.shape)
    rows = np.flatnonzero(kinds)
    local = found.shape[rows]
    plans = np.array([shape.plans for shape in shapes], np.int32).reshape(-1, len(COLUMNS), 3)
    values = {}
    for number, name in enumerate(COLUMNS):
        plan = plans[:, number].copy()
        column = values[name] = np.full(len(rows), NO_NUMBER if name in ("number", "signal") else -1, np.int64)
        if not (plan[:, 2] >= 0).any():
            continue
        having = np.flatnonzero((plan[:, 2] >= 0).take(local))
        out = np.empty(len(having), np.int64)
        kernel.extract(view, found.offset[rows[having]], plan.take(local[having], axis=0), out)
        for constant in np.flatnonzero(plan[:, 0] == CONSTANT).tolist():
            out[local[having] == constant] = _constant(shapes[constant].example, plan[constant])
        column[having] = out
    named = values["job"] >= 0
    found.job[rows[named]] = values["job"][named]
    pid = values["pid"].astype(np.int32)
    return Facts(rows.astype(np.int32), kinds[rows], pid, values["number"], values["signal"], values["address"])


def _constant(example: bytes, plan: Column) -> int:
    """A field with no digit in it is the same in every message of its shape."""
    out = np.empty(1, np.int64)
    record = memoryview(b"1/1 0:00:00 =" + example[plan[1] :])
    kernel.extract(record, np.zeros(1, np.int64), np.array([[-1, 1, plan[2]]], np.int32), out)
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

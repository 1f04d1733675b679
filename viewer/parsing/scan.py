"""Turn passages into columns, a block at a time and on all cores."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from itertools import islice, pairwise
from types import ModuleType
from typing import NamedTuple

import numpy as np

from viewer.parsing.gathering import GrowingColumn
from viewer.parsing.header import read_header
from viewer.parsing.records import Column, Facts, Records
from viewer.parsing.shapes import UNSTATED, Shapes
from viewer.parsing.variables import SHAPE_BYTES
from viewer.parsing.workspace import Workspace, workspace_for
from viewer.progress import Progress
from viewer.sources.snapshot import Snapshot
from viewer.threads import in_order

try:
    kernel: ModuleType = import_module("viewer.parsing._kernel")
    COMPILED = True
except ImportError:
    kernel = import_module("viewer.parsing.plain_scanner")
    COMPILED = False

BLOCK_BYTES = 4 << 20 if COMPILED else 256 << 10


class Scanned(NamedTuple):
    records: Records
    facts: Facts
    lines: int
    shapes: Column
    """The distinct shapes in it, as they first appear."""


class _Block(NamedTuple):
    start: int
    stop: int
    columns: Workspace
    records: int
    facts: int
    lines: int
    shapes: list[int]


def scan_texts(texts: Sequence[Snapshot], shapes: Shapes, progress: Progress) -> Iterator[Scanned]:
    """One result for each text, in order."""
    cuts = [_cuts(text) for text in texts]
    spans = [(text, *span) for text, bounds in zip(texts, cuts, strict=True) for span in pairwise(bounds)]
    total, done = sum(text.size for text in texts) or 1, 0
    spare: list[Workspace] = []

    def with_workspaces() -> Iterator[tuple[Snapshot, int, int, Workspace]]:
        for text, start, stop in spans:
            columns = spare.pop() if spare else None
            fitting = columns if columns and columns.room >= stop - start else workspace_for((stop - start) * 9 // 8)
            yield text, start, stop, fitting

    # Threads only pay where the kernel, which runs without the interpreter's lock, has long stretches to read.
    threaded = COMPILED and total > 256_000 * len(spans) > 0
    with in_order(lambda span: _scan_block(*span, shapes), with_workspaces(), threaded) as blocks:
        for text, bounds in zip(texts, cuts, strict=True):
            gathered = _Gathered(text.size)
            for block in islice(blocks, len(bounds) - 1):
                gathered.append(block)
                spare.append(block.columns)
                done += block.stop - block.start
                progress.advance(done / total)
            yield gathered.whole()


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


def _scan_block(text: Snapshot, start: int, stop: int, out: Workspace, shapes: Shapes) -> _Block:
    with text.view(start, stop) as view:
        records, lines, distinct = kernel.scan(view, out)
        ids = []
        for key, row in zip(out.hash_of_shape[:distinct].tolist(), out.first_of_shape[:distinct].tolist(), strict=True):
            if (known := shapes.known(key)) is None:
                first, end = out.offset[row], out.offset[row + 1] if row + 1 < records else len(view)
                known = shapes.add(key, bytes(view[first : min(end, first + 2 * SHAPE_BYTES)]), kernel.field)
            ids.append(known)
        facts = kernel.read_facts(view, out, records, np.array([shapes.all[known].plan for known in ids], np.int64))
    return _Block(start, stop, out, records, facts, lines, ids)


class _Gathered:
    """The blocks of one text so far."""

    def __init__(self, size: int) -> None:
        self._size, self._lines, self._shapes = size, 0, dict[int, None]()
        self._offset = GrowingColumn(np.uint32 if size < 1 << 32 else np.int64)
        self._line, self._written = GrowingColumn(np.int32), GrowingColumn(np.float64)
        self._named = [GrowingColumn(dtype, -1) for dtype in (np.int32, np.int64, np.int32)]
        self._shape = GrowingColumn(np.uint16)
        self._row, self._kind = GrowingColumn(np.int32), GrowingColumn(np.uint8)
        fields = {"pid": np.int32, "number": np.int64, "is_signal": bool, "address": np.int64}
        self._fields = [GrowingColumn(dtype, UNSTATED[name]) for name, dtype in fields.items()]

    def append(self, block: _Block) -> None:
        found, share = block.columns, block.stop / self._size if self._size else 1
        self._row.append(found.row[: block.facts], share, self._offset.size)
        self._kind.append(found.kind[: block.facts], share)
        for column, values in zip(
            self._fields, (found.fact_pid, found.number, found.is_signal, found.address), strict=True
        ):
            column.append(values[: block.facts], share)
        self._offset.append(found.offset[: block.records], share, block.start)
        self._line.append(found.line[: block.records], share, self._lines)
        self._written.append(found.written[: block.records], share)
        for column, values in zip(self._named, (found.pid, found.job, found.slot), strict=True):
            column.append(values[: block.records], share)
        if max(block.shapes, default=0) >> 16:
            self._shape.widen(np.int32)
        self._shape.append(np.array(block.shapes, np.int32).take(found.shape[: block.records]), share)
        self._lines += block.lines
        self._shapes |= dict.fromkeys(block.shapes)

    def whole(self) -> Scanned:
        records = (self._offset, self._line, self._written, *self._named, self._shape)
        return Scanned(
            Records(*(column.whole() for column in records)),
            Facts(*(column.whole() for column in (self._row, self._kind, *self._fields))),
            self._lines,
            np.array(list(self._shapes), np.int32),
        )

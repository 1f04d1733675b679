"""Turn passages into columns, a block at a time and on all cores."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from itertools import islice, pairwise
from types import ModuleType

import numpy as np

from viewer.parsing.gathering import Block, Gathered, Scanned
from viewer.parsing.header import read_header
from viewer.parsing.shapes import Shapes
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
            gathered = Gathered(text.size)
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


def _scan_block(text: Snapshot, start: int, stop: int, out: Workspace, shapes: Shapes) -> Block:
    with text.view(start, stop) as view:
        records, lines, distinct = kernel.scan(view, out)
        ids = []
        for key, row in zip(out.hash_of_shape[:distinct].tolist(), out.first_of_shape[:distinct].tolist(), strict=True):
            if (known := shapes.known(key)) is None:
                first, end = out.offset[row], out.offset[row + 1] if row + 1 < records else len(view)
                known = shapes.add(key, bytes(view[first : min(end, first + 2 * SHAPE_BYTES)]), kernel.field)
            ids.append(known)
        facts = kernel.read_facts(view, out, records, np.array([shapes.all[known].plan for known in ids], np.int64))
    return Block(start, stop, out, records, facts, lines, ids)

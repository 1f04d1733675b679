"""Rewritten text in the making, with the lines of the file that each of its lines came from."""

from array import array

import numpy as np
from numpy.typing import NDArray

from viewer.sources.snapshot import Snapshot
from viewer.sources.spool import Spool


class Draft:
    def __init__(self, spool: Spool | None = None) -> None:
        self._spool = spool or Spool()
        self._lines: list[str] = []
        self._origin = array("i")

    def add(self, line: str, first: int, last: int) -> None:
        self._lines.append(line)
        self._origin.extend((first, last))
        if len(self._lines) >= 10_000:
            self._flush()

    def add_unchanged(self, block: bytes, first: int) -> None:
        """Whole lines of the file, from line `first` on."""
        self._flush()
        block = block if block.endswith(b"\n") else block + b"\n"
        self._spool.write(block)
        self._origin.frombytes(np.arange(first, first + block.count(b"\n"), dtype=np.int32).repeat(2).tobytes())

    def finish(self) -> tuple[Snapshot, NDArray[np.int32]]:
        self._flush()
        return self._spool.cut(), np.frombuffer(self._origin, dtype=np.int32).reshape(-1, 2)

    def _flush(self) -> None:
        if self._lines:
            self._spool.write("\n".join([*self._lines, ""]).encode(errors="replace"))
            self._lines = []

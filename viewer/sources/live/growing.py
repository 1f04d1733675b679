"""Our own copy of a file that grows. Each snapshot of it stays as it was when it was taken."""

import tempfile
import threading
import weakref
from typing import BinaryIO, cast

from viewer.sources.snapshot import BLOCK, Snapshot

_IN_MEMORY = 1 << 20


class _File:
    """A temporary file that is only appended to. Its snapshots hold it as their lock, and it goes with the last."""

    def __init__(self) -> None:
        self._file = cast(BinaryIO, tempfile.TemporaryFile(prefix="condor-timeline-"))  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def write(self, offset: int, data: bytes) -> Snapshot:
        """Returns all up to the end of `data`. An offset is given because a write that failed may have left bytes."""
        with self:
            self._file.seek(offset)
            self._file.write(data)
            self._file.flush()
        return Snapshot(self._file, self).part(0, offset + len(data))


class GrowingCopy:
    def __init__(self, first: Snapshot | None = None) -> None:
        """`first` is not copied until something is added to it."""
        self.whole = first or Snapshot(b"")
        self._file: _File | None = None

    def append(self, data: bytes) -> None:
        size = self.whole.size
        if size + len(data) <= _IN_MEMORY:
            self.whole = Snapshot(self.whole.read() + data)
            return
        if self._file is None:
            file = _File()
            for start in range(0, size, BLOCK):
                file.write(start, self.whole.read(start, start + BLOCK))
            self._file = file
        self.whole = self._file.write(size, data)

    def whole_lines(self) -> Snapshot:
        """Without a last line that has not been ended yet."""
        stop = self.whole.size
        while stop > 0:
            start = max(stop - 4096, 0)
            if (found := self.whole.read(start, stop).rfind(b"\n")) >= 0:
                stop = start + found + 1
                break
            stop = start
        return self.whole.part(0, stop)

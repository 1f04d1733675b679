"""Our own copy of a file that grows. Each snapshot of it stays as it was when it was taken."""

import tempfile
import threading
import weakref
from typing import BinaryIO, cast

from viewer.sources.snapshot import Snapshot

BLOCK = 1 << 22
_IN_MEMORY = 1 << 20


class _Spool:
    """A temporary file that is only ever appended to. It goes when the last snapshot of it does."""

    def __init__(self) -> None:
        self.file = cast(BinaryIO, tempfile.TemporaryFile())  # noqa: SIM115
        self.lock = threading.Lock()
        weakref.finalize(self, self.file.close)

    def write(self, offset: int, data: bytes) -> None:
        with self.lock:
            self.file.seek(offset)
            self.file.write(data)
            self.file.flush()


class _Beginning(Snapshot):
    """The first `size` bytes of a spool."""

    def __init__(self, spool: _Spool, size: int) -> None:
        self._spool = spool
        self._content = spool.file
        self._lock = spool.lock
        self.size = size


class GrowingCopy:
    def __init__(self, first: Snapshot | None = None) -> None:
        """`first` is not copied until something is added to it."""
        self.whole = first or Snapshot(b"")
        self._spool: _Spool | None = None

    def append(self, data: bytes) -> None:
        size = self.whole.size
        if size + len(data) <= _IN_MEMORY:
            self.whole = Snapshot(self.whole.read() + data)
            return
        if self._spool is None:
            spool = _Spool()
            for start in range(0, size, BLOCK):
                spool.write(start, self.whole.read(start, start + BLOCK))
            self._spool = spool
        self._spool.write(size, data)
        self.whole = _Beginning(self._spool, size + len(data))

    def whole_lines(self) -> Snapshot:
        """Without a last line that has not been ended yet."""
        stop = self.whole.size
        while stop > 0:
            start = max(stop - 4096, 0)
            if (found := self.whole.read(start, stop).rfind(b"\n")) >= 0:
                stop = start + found + 1
                break
            stop = start
        if stop == self.whole.size:
            return self.whole
        return _Beginning(self._spool, stop) if self._spool else Snapshot(self.whole.read(0, stop))

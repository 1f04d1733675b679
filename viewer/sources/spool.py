"""Temporary files of our own, each of which holds many snapshots, so that thousands of logs need few handles."""

import _thread
import os
import threading
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from io import BufferedIOBase
from typing import BinaryIO

from viewer.sources.snapshot import BLOCK, Snapshot

_SLOW_TO_REMOVE = 32 << 20
_STEP = 2 << 20  # whole, aligned steps of this size let the system cache the file in large pages


def _close(file: BinaryIO) -> None:
    """Removing a gigabyte can take a second, and the last snapshot may well go on the window's thread."""
    if os.fstat(file.fileno()).st_size > _SLOW_TO_REMOVE:
        with suppress(RuntimeError):  # The interpreter is shutting down.
            # Not `threading`, whose locks may be held by the code that a garbage collection has interrupted.
            _thread.start_new_thread(file.close, ())
            return
    file.close()


class _Guard:
    """The lock that a spool's snapshots share. The file is closed, and so removed, when the last of them goes."""

    def __init__(self, file: BinaryIO) -> None:
        self._lock = threading.RLock()
        weakref.finalize(self, _close, file)

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()


class Spool:
    """Bytes are appended by one thread, and `cut` makes a snapshot of what came since the last cut.

    Small snapshots stay in memory while the `allowance` lasts. The file has no name where the system allows that,
    and is deleted on closing elsewhere, so not even a crash leaves it behind.
    """

    def __init__(self, allowance: int = 32 << 20) -> None:
        self._allowance = allowance
        self._held: list[bytes] = []
        self._file: tuple[BinaryIO, _Guard] | None = None
        self._written = 0
        self._size = 0

    def write(self, content: bytes) -> None:
        self._held.append(content)
        self._size += len(content)
        if self._written or self._size > min(BLOCK, self._allowance):
            self._spill()

    def cut(self) -> Snapshot:
        if self._written:
            file, guard = self._open()
            whole = Snapshot(file, guard)
            snapshot = whole.part(whole.size - self._written)
        else:
            snapshot = Snapshot(b"".join(self._held))
            self._allowance -= snapshot.size
        self.discard()
        return snapshot

    def discard(self) -> None:
        self._held, self._written, self._size = [], 0, 0

    def keep(self, pieces: Iterable[bytes]) -> Snapshot:
        try:
            for piece in pieces:
                self.write(piece)
            return self.cut()
        finally:
            self.discard()

    def copy(self, source: BufferedIOBase, size: int, copied: Callable[[int], None]) -> Snapshot:
        """The first `size` bytes of an open file; a daemon may be appending more."""
        try:
            if size > BLOCK:
                self._copy_in_steps(source, size, copied)
            elif piece := source.read(size):
                self.write(piece)
                copied(len(piece))
            return self.cut()
        finally:
            self.discard()

    def _copy_in_steps(self, source: BufferedIOBase, size: int, copied: Callable[[int], None]) -> None:
        file, guard = self._open()
        buffer = memoryview(bytearray(_STEP))
        with guard:
            start = file.seek(0, os.SEEK_END)
        while step := source.readinto(buffer[: min(size - self._size, _STEP - (start + self._size) % _STEP)]):
            with guard:
                file.seek(0, os.SEEK_END)
                file.write(buffer[:step])
                file.flush()
            self._size = self._written = self._size + step
            copied(step)

    def _spill(self) -> None:
        file, guard = self._open()
        with guard:
            file.seek(0, os.SEEK_END)
            file.writelines(self._held)
            file.flush()
        self._held, self._written = [], self._size

    def _open(self) -> tuple[BinaryIO, _Guard]:
        if self._file is None:
            import tempfile

            file: BinaryIO = tempfile.TemporaryFile(prefix="condor-timeline-")  # noqa: SIM115
            self._file = file, _Guard(file)
        return self._file

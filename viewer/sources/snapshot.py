"""A private copy of a log's bytes, so that the user's file can be closed at once."""

import mmap
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO


class Snapshot:
    """Bytes that never change, in memory or in a temporary file of our own. Safe to share between threads."""

    def __init__(self, content: bytes | BinaryIO) -> None:
        self._content = content
        self._lock = threading.Lock()
        self.size = len(content) if isinstance(content, bytes) else content.seek(0, 2)

    def read(self, start: int = 0, stop: int | None = None) -> bytes:
        stop = self.size if stop is None else min(stop, self.size)
        if isinstance(self._content, bytes):
            return self._content[start:stop]
        with self._lock:
            self._content.seek(start)
            return self._content.read(max(stop - start, 0))

    @contextmanager
    def view(self, start: int, stop: int) -> Iterator[memoryview]:
        """A stretch without a copy. It is unmapped afterwards, so a gigabyte is never resident at once."""
        if isinstance(self._content, bytes) or start >= stop:
            yield memoryview(self._content if isinstance(self._content, bytes) else b"")[start:stop]
            return
        skip = start % mmap.ALLOCATIONGRANULARITY
        with (
            mmap.mmap(self._content.fileno(), stop - start + skip, offset=start - skip, access=mmap.ACCESS_READ) as map,
            memoryview(map)[skip:] as view,
        ):
            yield view

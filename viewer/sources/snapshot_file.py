"""A snapshot as a file, for the libraries that read archives."""

import io
from typing import IO, TYPE_CHECKING

from viewer.sources.snapshot import Snapshot

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


class _SnapshotReader(io.RawIOBase):
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._snapshot.size)[whence])
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        # Never more than there is, whatever size a damaged header asks for.
        piece = self._snapshot.read(self._position, None if size is None or size < 0 else self._position + size)
        self._position += len(piece)
        return piece

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer).cast("B")
        piece = self.read(len(view))
        view[: len(piece)] = piece
        return len(piece)


def as_file(snapshot: Snapshot) -> IO[bytes]:
    return _SnapshotReader(snapshot)  # type: ignore[return-value]

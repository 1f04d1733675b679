"""7z archives. py7zr pushes the bytes of each member to us, one member after the other."""

from collections.abc import Iterator
from typing import IO

import py7zr
from py7zr.io import NullIO, Py7zIO, WriterFactory

from viewer.sources.limits import Allowance
from viewer.sources.snapshot import Snapshot
from viewer.sources.spool import Spool


class Encrypted(Exception):
    pass


def extract(file: IO[bytes], spool: Spool, allowance: Allowance) -> Iterator[tuple[str, Snapshot, float | None]]:
    """The name, content and time of each member."""
    members = _Members(spool, allowance)
    try:
        with py7zr.SevenZipFile(file) as archive:
            if archive.needs_password():
                raise Encrypted
            entries = archive.list()
            allowance.count(len(entries))
            allowance.foresee(sum(entry.uncompressed for entry in entries))
            times = {entry.filename: entry.creationtime.timestamp() for entry in entries if entry.creationtime}
            archive.extractall(factory=members)
    except py7zr.PasswordRequired:
        raise Encrypted from None
    members.finish()
    return ((name, content, times.get(name)) for name, content in members.done)


class _Members(WriterFactory):
    def __init__(self, spool: Spool, allowance: Allowance) -> None:
        self._spool = spool
        self._allowance = allowance
        self._name: str | None = None
        self.done: list[tuple[str, Snapshot]] = []

    def create(self, filename: str) -> Py7zIO:
        self.finish()
        self._name = filename
        return _Writer(self._spool, self._allowance)

    def finish(self) -> None:
        if self._name is not None:
            self.done.append((self._name, self._spool.cut()))


class _Writer(NullIO):
    def __init__(self, spool: Spool, allowance: Allowance) -> None:
        self._spool = spool
        self._allowance = allowance

    def write(self, s: bytes | bytearray) -> int:
        self._allowance.spend(len(s))
        self._spool.write(bytes(s))
        return len(s)

"""The files that are followed, with what shows that one has changed."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from viewer.sources import limits
from viewer.sources.rotation import is_rotated
from viewer.sources.shared_open import long_path


class Stamp(NamedTuple):
    size: int
    modified: float
    file_id: int


def in_folder(folder: Path, known: Callable[[Path], bool]) -> Iterator[tuple[Path, Stamp]]:
    """Hidden files count only if they are `known`: programs that copy a file hide it until it is whole."""
    waiting, seen, count = [(folder, False)], set(), 0
    while waiting and count < limits.MAX_FILES:
        folder, hidden = waiting.pop()
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        for entry in _entries(folder):
            count += 1
            path, is_hidden = folder / entry.name, hidden or entry.name.startswith(".")
            with suppress(OSError):
                if entry.is_dir():
                    waiting.append((path, is_hidden))
                elif entry.is_file() and (not is_hidden or known(path)):
                    yield path, _stamp(entry)


def with_rotated_parts(file: Path, since: float | None) -> Iterator[tuple[Path, Stamp]]:
    """A file's last lines go with it when it is rotated. Parts older than `since` were not asked for."""
    for entry in _entries(file.parent):
        name = os.path.normcase(entry.name)
        is_file = name == os.path.normcase(file.name)
        is_part = name.rpartition(".")[0] == os.path.normcase(file.name) and is_rotated(Path(entry.name))
        with suppress(OSError):
            if (is_file or is_part) and entry.is_file():
                stamp = _stamp(entry)
                if is_file or (since is not None and stamp.modified >= since):
                    yield file.with_name(entry.name), stamp


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(long_path(folder)) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError:
        return []


def _stamp(entry: os.DirEntry[str]) -> Stamp:
    # Windows cannot replace a file that has any handle open, and os.stat opens one. So for what a rotation replaces
    # we trust the folder's listing. For the rest we cannot: it lags behind a file that is kept open.
    status = entry.stat() if is_rotated(Path(entry.name)) else os.stat(entry.path)  # noqa: PTH116
    return Stamp(status.st_size, status.st_mtime, status.st_ino)

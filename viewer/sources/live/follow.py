"""Follow files and folders as they grow, by polling: change notices are unreliable on shares."""

import os
import re
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from viewer.progress import Progress
from viewer.sources import read_snapshot, read_sources
from viewer.sources.limits import Refused
from viewer.sources.live.growing import GrowingCopy
from viewer.sources.live.trail import HEAD, Trail, shared_length
from viewer.sources.model import Pasted, Source
from viewer.sources.shared_open import long_path, open_shared
from viewer.sources.sniffing import refuse_foreign
from viewer.sources.walking import find_files

POLL_INTERVAL_S = 0.5
HALF_LINE_WAIT_S = 10.0
"""A last line with no line feed is shown once it has stayed so for this long. Until then "status=1" may become 127."""
_BUSY_S = 600.0
_ROTATED = r"\.(old|\d{1,3}|\d{8}T\d{6})"
_KEPT = "These lines are no longer in the file. They were kept while it was being followed."

_Stamp = tuple[int, int, int]


class Follower:
    """Turns what is new on disk into a new list of sources. Poll it from one thread at a time.

    A file is open only while it is read. A source whose file has not changed stays the same object.
    """

    def __init__(
        self,
        inputs: Iterable[str | os.PathLike[str] | Pasted],
        sources: Sequence[Source],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`sources` are what has been read so far. Those that `inputs` did not give are passed through."""
        paths = (os.path.abspath(item) for item in inputs if not isinstance(item, Pasted))  # noqa: PTH100
        self._inputs = list(dict.fromkeys(map(Path, paths)))
        self._clock = clock
        self._trails: list[Trail] = []
        self._at: dict[Path, Trail] = {}
        self._displaced: list[Trail] = []
        """Trails whose name another file has taken. They may yet turn up under a new one."""
        self._stamps: dict[Path, _Stamp] = {}
        self._opened: dict[Path, float | None] = {}
        """The files that had been read before, and when each had then been modified."""
        self._places: dict[Path, tuple[str, str]] = {}
        """For each path, its name in the case and its `Source.folder`."""
        self._names = {source.name for source in sources}
        self._listed = list(sources)
        self.unreachable: tuple[Path, ...] = ()
        """The inputs and files that the last poll could not read. What was read from them before is kept."""
        for source in sources:
            self._adopt(source)

    def poll(self, progress: Progress | None = None) -> list[Source] | None:
        """All sources, if any has changed since the last poll."""
        progress = progress or Progress()
        unreachable = []
        for root in self._inputs:
            found = list(self._files(root, progress))
            # A share that is no longer mounted leaves an empty folder.
            if not found and (not os.path.isdir(root) or any(root in path.parents for path in self._at)):  # noqa: PTH112
                unreachable.append(root)
            elif found and found[0][0] != root and root in self._at and os.path.isdir(root):  # noqa: PTH112
                self._trails.remove(self._at.pop(root))  # It said that the folder was empty.
            for path, status in found:
                progress.check()
                try:
                    self._look_at(path, status, root, progress)
                except FileNotFoundError:
                    continue  # It was rotated just now. The next poll finds it under its new name.
                except OSError:
                    unreachable.append(path)
        self.unreachable = tuple(unreachable)
        return self._publish()

    def _adopt(self, source: Source) -> None:
        path = source.path
        if path is None:
            self._trails.append(Trail(Path(), sources=(source,)))
        elif trail := self._at.get(path):
            trail.sources += (source,)
        else:
            trail = self._at[path] = Trail(path, GrowingCopy(source.text), (source,), source.text.size)
            self._trails.append(trail)
            self._opened[path] = source.modified
            if path.name in source.name.rpartition("/")[2]:
                self._places[path] = (source.name, source.folder)

    def _files(self, root: Path, progress: Progress) -> Iterator[tuple[Path, os.stat_result]]:
        if os.path.isdir(root):  # noqa: PTH112 (Path.is_dir raises for a share that is away)
            for item in find_files([root], progress):
                # Programs that copy files keep the unfinished one under a hidden name.
                if item.path and (item.path in self._at or "/." not in f"/{item.name}"):
                    yield from _regular([item.path])
            return
        yield from _regular([root])
        # A single file's last lines go with it when it is rotated. Parts older than what was opened were not asked for.
        if since := self._opened.get(root):
            rotated = re.compile(re.escape(root.name) + _ROTATED)
            names = next(os.walk(root.parent), ("", [], []))[2]
            parts = _regular(root.with_name(name) for name in sorted(names) if rotated.fullmatch(name))
            yield from ((path, status) for path, status in parts if status.st_mtime >= since)

    def _look_at(self, path: Path, status: os.stat_result, root: Path, progress: Progress) -> None:
        stamp = (status.st_size, status.st_mtime_ns, status.st_ino)
        trail = self._at.get(path)
        # Windows answers for a share from a cache for up to ten seconds, unless the file is opened.
        busy = trail and trail.grew_at is not None and self._clock() - trail.grew_at < _BUSY_S
        if stamp == self._stamps.get(path) and not busy:
            return
        untouched = path not in self._stamps and self._opened.get(path) == status.st_mtime
        if path not in self._places:
            self._places[path] = self._place_for(path, root)
        with open_shared(path) as file:
            head = file.read(HEAD)
            size = file.seek(0, os.SEEK_END)
            own = trail is not None and trail.is_in(file, head, size)
            is_text = _is_text(head)
            if own or (is_text and head.strip(b"\0") and not untouched):
                trail = trail if own and trail else self._trail_for(path, file, head, size)
                if is_text and trail.read_on(file, size):
                    trail.grew_at = self._clock() if own or time.time() - status.st_mtime < HALF_LINE_WAIT_S else None
        if not is_text and not untouched and stamp != self._stamps.get(path):
            self._read_whole(path, progress)
        self._stamps[path] = stamp

    def _trail_for(self, path: Path, file: BinaryIO, head: bytes, size: int) -> Trail:
        """The trail of a file that has just come to this path: one that was renamed, or else a new one."""
        for trail in self._trails:
            fits = trail.path.parent == path.parent and trail.copy.whole.size <= size
            if fits and trail.is_in(file, head, size) and not self._is_in_place(trail):
                if trail in self._displaced:
                    self._displaced.remove(trail)
                elif self._at.get(trail.path) is trail:
                    del self._at[trail.path]
                trail.shown = -1  # Its name changes.
                trail.grew_at = None
                return self._put(trail, path)
        self._trails.append(Trail(path))
        return self._put(self._trails[-1], path)

    def _is_in_place(self, trail: Trail) -> bool:
        try:
            with open_shared(trail.path) as file:
                return self._at.get(trail.path) is trail and trail.is_in(file, file.read(HEAD), file.seek(0, 2))
        except FileNotFoundError:
            return False

    def _put(self, trail: Trail, path: Path) -> Trail:
        if former := self._at.get(path):
            former.grew_at = None
            self._displaced.append(former)
        trail.path = path
        self._at[path] = trail
        return trail

    def _read_whole(self, path: Path, progress: Progress) -> None:
        """Archives and UTF-16 cannot be read in pieces, and no daemon appends to them."""
        prefix = self._places[path][0].rpartition("/")[0]
        sources = read_sources([path], progress)
        sources = [replace(source, name=f"{prefix}/{source.name}".lstrip("/")) for source in sources]
        if len(sources) == 1:
            sources = [replace(sources[0], name=self._places[path][0], folder=self._places[path][1])]
        self._trails.append(Trail(path, sources=tuple(sources)))
        self._put(self._trails[-1], path)

    def _place_for(self, path: Path, root: Path) -> tuple[str, str]:
        """A new file is named as its neighbours are."""
        name = path.relative_to(root).as_posix() if root in path.parents else path.name
        folder = str(path.parent)
        for neighbour, (its_name, its_folder) in self._places.items():
            if neighbour.parent == path.parent:
                name, folder = its_name[: its_name.rfind("/") + 1] + path.name, its_folder
                break
        # An archive's name is in use only as the start of its members' names.
        return (name if path in self._opened else self._unique(name, "{name} ({number})"), folder)

    def _unique(self, name: str, form: str, *, bare: bool = True) -> str:
        number = int(bare)
        chosen = name if bare else ""
        while not chosen or chosen in self._names:
            number += 1
            chosen = form.format(name=name, number=number)
        self._names.add(chosen)
        return chosen

    def _publish(self) -> list[Source] | None:
        for trail in self._trails:
            if trail.shown != trail.copy.whole.size and trail.path in self._places:
                self._show(trail)
        for trail in list(self._displaced):
            self._keep_what_is_gone(trail)
        sources = [source for trail in self._trails for source in trail.sources]
        if set(sources) == set(self._listed):
            return None
        self._listed = sources
        return list(sources)

    def _show(self, trail: Trail) -> None:
        writing = trail.grew_at is not None and self._clock() - trail.grew_at < HALF_LINE_WAIT_S
        raw = trail.copy.whole_lines() if writing else trail.copy.whole
        if raw.size > trail.shown:
            name, folder = self._places[trail.path]
            stamp = self._stamps.get(trail.path)
            modified = stamp[1] // 10**9 + stamp[1] % 10**9 * 1e-9 if stamp else None
            sources = read_snapshot(name, raw, path=trail.path, folder=folder, modified=modified)
            # A job's output that grows beside its log is no reason to build the case again.
            if _skipped(sources) != _skipped(trail.sources) or not all(source.skipped for source in sources):
                trail.sources = tuple(sources)
            trail.shown = raw.size

    def _keep_what_is_gone(self, trail: Trail) -> None:
        """Of a log that was overwritten or rotated away, keep the lines that no other file has."""
        if trail.sources and trail.sources[0].path is None and not self._has_new_neighbour(trail):
            return
        text = trail.log_text()
        neighbours = (other.log_text() for other in self._at.values() if other.path.parent == trail.path.parent)
        shared = max((shared_length(text, other) for other in neighbours if text and other), default=0)
        if text is None or shared == text.size:
            self._displaced.remove(trail)
            self._trails.remove(trail)
            return
        source = trail.sources[0]
        name = source.name if source.path is None else self._unique(source.name, "{name}.kept{number}", bare=False)
        if shared:
            trail.copy = GrowingCopy(text.part(shared))
            trail.shown = trail.copy.whole.size
            source = next(iter(read_snapshot(name, trail.copy.whole, folder=source.folder, modified=source.modified)))
        if shared or source.path:
            notes = (*source.notes, _KEPT)
            trail.sources = (replace(source, name=name, path=None, notes=notes),)

    def _has_new_neighbour(self, trail: Trail) -> bool:
        listed = set(self._listed)
        return any(
            other.path.parent == trail.path.parent and not listed.issuperset(other.sources)
            for other in self._at.values()
        )


def _is_text(head: bytes) -> bool:
    try:
        refuse_foreign(head.rstrip(b"\0"))
    except Refused:
        return False
    return b"\0" not in head.rstrip(b"\0")


def _skipped(sources: Iterable[Source]) -> list[tuple[str, str | None]]:
    return [(source.name, source.skipped) for source in sources]


def _regular(paths: Iterable[Path]) -> Iterator[tuple[Path, os.stat_result]]:
    """Not pipes or sockets, on which opening would wait for ever."""
    for path in paths:
        try:
            status = os.stat(long_path(path))  # noqa: PTH116
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode):
            yield path, status

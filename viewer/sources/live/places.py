"""What the files that are followed are called in the case, so that it reads as a fresh one would."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from viewer.sources.model import Source
from viewer.sources.naming import Names, with_folders
from viewer.sources.rotation import is_rotated
from viewer.sources.walking import Found


class Places:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._taken = {source.name for source in sources}
        self._names = Names(self._taken)
        self._of_path: dict[Path, str] = {}
        self._inside: dict[str, list[tuple[str, Source]]] = defaultdict(list)
        """By a file's name, the sources that may be its members, each with what it would then be called."""
        for source in sources:
            if source.path:
                self._of_path[source.path] = source.name
                continue
            parts = source.name.split("/")
            for length in range(1, len(parts)):
                self._inside[parts[length - 1]].append(("/".join(parts[:length]), source))

    def __getitem__(self, path: Path) -> str:
        return self._of_path[path]

    def members_of(self, path: Path) -> list[Source]:
        """What was read from inside an archive or a mail. Those sources have no path of their own."""
        members = []
        for name, source in self._inside.get(path.name, ()):
            if f"{source.folder}/".startswith(f"{path.parent}/{name}/") or self._of_path.get(path) == name:
                self._of_path[path] = name
                members.append(source)
        return members

    def add(self, path: Path, root: Path) -> None:
        """A rotated part is named after its log. Any other has its path below `root`, or more if that is taken."""
        if path in self._of_path:
            return
        log = path.with_suffix("")
        if is_rotated(path) and self._of_path.get(log, "").endswith(log.name):
            name = self._of_path[log] + path.suffix
        else:
            below = path.relative_to(root).as_posix() if root in path.parents else path.name
            name = with_folders([Found(below, path)], self._taken)[0].name
        self._of_path[path] = self._claim(name)

    def kept_name(self, name: str) -> str:
        """For lines that are no longer in the file of this name."""
        return self._claim(next(kept for number in count(1) if (kept := f"{name}.kept{number}") not in self._taken))

    def _claim(self, wanted: str) -> str:
        name = self._names.claim(wanted)
        self._taken.add(name)
        return name

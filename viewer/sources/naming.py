"""Names that tell the files of a case apart."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from viewer.sources.walking import Found

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(name: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", name)


def with_folders(found: list[Found], taken: set[str]) -> list[Found]:
    """Put the folders above in front of names that clash: exec1/StartLog and exec2/StartLog."""
    for _ in range(4):
        uses = Counter(item.name for item in found)
        if all(count == 1 and name not in taken for name, count in uses.items()):
            break
        found = [_longer(item) if uses[item.name] > 1 or item.name in taken else item for item in found]
    return found


def _longer(item: Found) -> Found:
    above = item.path.parts[1 : -item.name.count("/") - 1] if item.path else ()
    return replace(item, name=f"{above[-1]}/{item.name}") if above else item


class Names:
    """Hands each name out once, and numbers the rest."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)
        self._tried: Counter[str] = Counter()

    def claim(self, wanted: str) -> str:
        name = wanted = printable(wanted)
        while name in self._taken:
            self._tried[wanted] += 1
            name = f"{wanted} ({self._tried[wanted] + 1})"
        self._taken.add(name)
        return name

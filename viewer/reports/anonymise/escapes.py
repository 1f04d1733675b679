"""Looking through the escapes that HTCondor, XML and JSON put into names and addresses."""

import re
from bisect import bisect_right

_ESCAPE = re.compile(r"%(?:25){0,3}([2-7][0-9A-Fa-f])|&(lt|gt|quot|apos|amp);|\\([\"/])")
_ENTITIES = {"lt": "<", "gt": ">", "quot": '"', "apos": "'", "amp": "&"}


class Unescaped:
    """`text` has each escape decoded, so that "alias%3dwopr" is searched as "alias=wopr"."""

    def __init__(self, written: str) -> None:
        self._ends: list[int] = []
        self._saved = [0]
        self.text = _ESCAPE.sub(self._decode, written)

    def _decode(self, match: re.Match[str]) -> str:
        self._saved.append(self._saved[-1] + len(match[0]) - 1)
        self._ends.append(match.end() - self._saved[-1])
        return chr(int(match[1], 16)) if match[1] else _ENTITIES.get(match[2]) or match[3]

    def written_at(self, position: int) -> int:
        """Where a position in `text` is in what was written."""
        return position + self._saved[bisect_right(self._ends, position)]

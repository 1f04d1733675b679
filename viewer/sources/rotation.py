"""What the parts of a rotated log are called."""

import re
from pathlib import Path

# HTCondor's own: one old part, several dated ones, or the numbered parts of an event log.
_PART = r"old|\d{8}T\d{6}"
_SUFFIX = re.compile(rf"\.(?:{_PART}|\d{{1,3}})")
# Besides those: what following kept, and what was packed.
_ANY_PART = re.compile(rf"\.(?:{_PART}|kept\d+|gz|bz2|xz)\b")


def is_rotated(path: Path) -> bool:
    return bool(_SUFFIX.fullmatch(path.suffix))


def whole_log(name: str) -> str:
    """Equal for the parts of one log. A bare number stays, since it can be a job's: StarterLog.12.0."""
    return _ANY_PART.sub("", name)

"""Fill a rule's text with the values of one case."""

import re
from collections.abc import Mapping

from viewer import wording

_PLACEHOLDER = re.compile(r"\{([a-z_][a-z0-9_]*)(?::([a-z0-9-]+))?(?:\|([^{}]*))?\}")
_CODES = ("errno", "win32", "status", "signal", "shadow-exit", "daemon-exit", "hold", "vacate", "command")
_LONGEST_VALUE = 600


def check_template(text: str) -> str | None:
    """The first placeholder that is wrong, if any."""
    return next((p[0] for p in _PLACEHOLDER.finditer(text) if p[2] not in (None, "file", "seconds", *_CODES)), None)


def fill(text: str, values: Mapping[str, str], system: str | None, version: tuple[int, ...] | None) -> str | None:
    """None where a value that the text needs is not known."""
    if any(not values.get(part[1]) and part[3] is None for part in _PLACEHOLDER.finditer(text)):
        return None
    return _PLACEHOLDER.sub(lambda p: _shown(values[p[1]], p[2], system, version) if values.get(p[1]) else p[3], text)


def _shown(value: str, kind: str | None, system: str | None, version: tuple[int, ...] | None) -> str:
    if kind == "file":
        return re.split(r"[/\\]", value.rstrip("/\\"))[-1]
    if kind and re.fullmatch(r"-?\d{1,18}", value):
        if kind == "seconds":
            return wording.duration(int(value))
        from viewer.diagnosis.codes import decode

        meaning = decode(kind, int(value), system, version)
        return f"{value} ({meaning})" if meaning else value
    return value if len(value) <= _LONGEST_VALUE else value[:_LONGEST_VALUE] + "…"

"""The values that flags take. A bad one is a wrong call, and the message shows a good one."""

import re
from argparse import ArgumentTypeError
from pathlib import Path

_CLOCK_OFFSET = re.compile(r"([-+]?)(\d{1,6}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
_SECONDS = re.compile(r"[-+]?\d{1,10}(?:\.\d+)?s")
_FIXED_ZONE = re.compile(r"[-+](0\d|1[0-4]):[0-5]\d")


def host_offset(text: str) -> tuple[str, float]:
    host, value = _pair(text, "exec1=+3:00:40")
    value = value.replace("−", "-")
    if _SECONDS.fullmatch(value) or value == "0":
        return host, float(value.removesuffix("s"))
    # A bare "+3" is refused: it could as well be hours as seconds.
    if not (match := _CLOCK_OFFSET.fullmatch(value)):
        raise ArgumentTypeError(f"'{value}' is not an offset; write +3:00:40, -0:30 (hours and minutes) or +40s")
    sign, hours, minutes, seconds = match.groups()
    return host, (-1 if sign == "-" else 1) * (int(hours) * 3600 + int(minutes) * 60 + float(seconds or 0))


def host_zone(text: str) -> tuple[str, str]:
    from zoneinfo import ZoneInfo

    host, zone = _pair(text, "exec1=Europe/Berlin")
    if not _FIXED_ZONE.fullmatch(zone):
        try:
            ZoneInfo(zone)
        except (KeyError, ValueError, OSError):
            raise ArgumentTypeError(f"'{zone}' is not a time zone; write Europe/Berlin, UTC or +05:30") from None
    return host, zone


def file_host(text: str) -> tuple[str, str]:
    return _pair(text, "StarterLog.slot1=exec1")


def year(text: str) -> int:
    if not (text.isdecimal() and 1980 <= int(text) <= 2199):
        raise ArgumentTypeError(f"'{text}' is not a year; write four digits, such as 2006")
    return int(text)


def positive(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise ArgumentTypeError(f"'{text}' is not a folder")
    return Path(text)


def _pair(text: str, example: str) -> tuple[str, str]:
    name, _, value = text.rpartition("=")
    if not name.strip() or not value.strip():
        raise ArgumentTypeError(f"'{text}' needs a name and a value, as in {example}")
    return name.strip(), value.strip()

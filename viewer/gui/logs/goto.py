"""Reads the time that the user wants to go to."""

import re
from datetime import datetime, timedelta

_TIME = re.compile(
    r"(?:(?:(?P<year>\d{4})-)?(?P<month>\d\d?)[-/](?P<day>\d\d?)(?:/(?P<late_year>\d{4}|\d\d))?[ T]+)?"
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?",
    re.ASCII,
)


def read_time(text: str, near: datetime) -> datetime | None:
    """ "15:58", "2/14 15:58:09", "02/14/06 15:58:09" or ISO. With no date, it is the one closest to `near`."""
    match = _TIME.fullmatch(text.strip())
    if not match:
        return None
    year = int(match["year"] or match["late_year"] or near.year)
    try:
        moment = near.replace(
            year=year + 2000 if year < 100 else year,
            month=int(match["month"] or near.month),
            day=int(match["day"] or near.day),
            hour=int(match["hour"]),
            minute=int(match["minute"]),
            second=int(match["second"] or 0),
            microsecond=0,
        )
    except ValueError:
        return None
    if match["month"]:
        return moment
    return min((moment + timedelta(days=days) for days in (0, -1, 1)), key=lambda each: abs(each - near))

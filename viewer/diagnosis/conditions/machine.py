"""What a line shows about the machine that it concerns, Windows above all."""

import re

from viewer.diagnosis.clues import Spot
from viewer.diagnosis.conditions.registry import condition
from viewer.diagnosis.story import Story

_STATUS = re.compile(r"(?:return value|status|signal)[ =](-?\d{10}|-\d{9})\b")
# Error statuses, the exceptions of .NET and C++, and breakpoints; not -1 and the like, which programs return.
_EXCEPTION_RANGES = ((0xC0000000, 0xC0FFFFFF), (0xE0000000, 0xE0FFFFFF), (0x80000001, 0x80000004), (0x40000015,) * 2)
# C: is nearly always local and D: often is, so those drives prove nothing.
_NETWORK_PATH = re.compile(r"""(?:directory|open|execute|file) ["']?(?:[E-Ze-z]:[\\/]|\\\\[\w.-]+\\)""")
_LOG_FILE = re.compile(r"""\bfile [^\n]*?\.\w*log["']?[:,]""", re.IGNORECASE)
_PID = re.compile(r"\bpid (\d+)")
_LONG_S = 1800
_CLOCK_ERROR_S = 3


@condition
def windows_exception(story: Story, spot: Spot | None) -> bool:
    """The line's exit status or signal is a Windows exception code."""
    found = _STATUS.search(story.message(spot)) if spot else None
    return found is not None and any(low <= int(found[1]) % 2**32 <= high for low, high in _EXCEPTION_RANGES)


@condition
def windows_network_path(story: Story, spot: Spot | None) -> bool:
    """The line names a UNC path, or a drive from E: on, outside the job's sandbox."""
    message = story.message(spot) if spot else ""
    return bool(_NETWORK_PATH.search(message)) and not re.search(r"[\\/]dir_\d+", message)


@condition
def names_a_log_file(story: Story, spot: Spot | None) -> bool:
    """The line is about a file whose extension ends in "log"."""
    return spot is not None and bool(_LOG_FILE.search(story.message(spot)))


@condition
def on_execute_host(story: Story, spot: Spot | None) -> bool:
    """The line is in a log of the attempt's execute host."""
    return spot is not None and story.pool.logs[spot.log].host == story.host


@condition
def ran_for_long(story: Story, _: Spot | None) -> bool:
    """The program ran for half an hour or more."""
    return story.attempt >= 0 and bool(story.pool.attempts.run_s[story.attempt] >= _LONG_S)


@condition
def after_attempt_began(story: Story, spot: Spot | None) -> bool:
    """The line was written some seconds after the attempt began, so clock error cannot have put it there."""
    return spot is not None and story.clues.time(spot) > story.span[0] + _CLOCK_ERROR_S


@condition
def names_own_starter(story: Story, spot: Spot | None) -> bool:
    """The line gives the process id of the attempt's starter."""
    found = _PID.search(story.message(spot)) if spot and story.attempt >= 0 else None
    return found is not None and int(found[1]) == story.pool.attempts.starter_pid.item(story.attempt)

"""The quick check that lets a log go to the scanner as it is. It does no work line by line in Python."""

import re

from viewer.regex import lazy
from viewer.sources.model import Form
from viewer.sources.stamps import DATE, EPOCH, JOB, MORE_TIME, TIME

# A year comes only with padded months, so "2/25/26" has lost its first digit.
_DAEMON = rf"(?:(?:0\d|1[0-2])/\d\d/\d\d \d\d:\d\d:\d\d[ .]|(?!\d/\d\d/){DATE}{TIME} |{EPOCH} )(?!{MORE_TIME})"
_EVENT = rf"\d\d\d {JOB} {DATE}{TIME} "
_ATTRIBUTE = r"[A-Z]\w* = "
_NO_RUN_ON = r"(?![A-Z][a-z ]{5,20}[.!][ \t]+[^C\s]|Image size of job updated: \d+[ \t])"

_DAEMON_START = lazy(_DAEMON.encode())
_EVENT_START = lazy(_EVENT.encode())
_ODD_IN_DAEMON_LOG = lazy(rf"\n(?!{_DAEMON}|\t[^\d\n]|{_ATTRIBUTE}[^\n]*\n{_ATTRIBUTE}|\Z)".encode())
_ODD_IN_EVENT_LOG = lazy(
    rf"\n(?!\t(?!\d\d\d \()|    [A-Z\[a-z]|\.\.\.\r?(?:\n{_EVENT}|\n?\Z)|(?<=\.\.\.\n){_EVENT}{_NO_RUN_ON}"
    rf"|(?<=\.\.\.\r\n){_EVENT}{_NO_RUN_ON}|\r?\n\tJob terminated |\Z)".encode()
)
_RUN_ON = lazy(rf"{_EVENT}(?!{_NO_RUN_ON})".encode())
# From the first colon of a time, so that the search can skip ahead. A record's own time is near its line's start.
_LATER_TIME = lazy(
    rb":\d\d:\d\d(?<=[^\n]{22})(?<!touched \d\d/\d\d \d\d:\d\d:\d\d)(?<!>>> \d\d/\d\d/\d\d \d\d:\d\d:\d\d)(?=[ .(Z])"
)
_LATER_EVENT = lazy(rb"\) \d(?<=\.\d\d\d\) \d)(?<=[^\n]{30})")
_ESCAPED = lazy(rb"&(?:lt|gt|quot|nbsp|#\d+);|\\(?:[<*]|n(?:\\t|\.\.\.|\d))")
_MARKUP = lazy(rb"<(?:br\b|http|mailto:)")
_CUT_QUOTE = lazy(rb"\] >>>\r?\n")
_TYPESET = lazy("[Â\u00a0\u200b\u2013\u2026\u201c\u2028\ufeff]")
_FIRST_DATES = lazy(rb"(\d+/\d+)\S* [^\n]*\n(\d+/\d+)")
_QUEUE_LOG = lazy(rb"(?:10[1-7] [^\n(][^\n]*\n|10[56] ?\r?\n){3}|107 \d+ CreationTimestamp ")

_ODD_IN_FORM: dict[str, re.Pattern[bytes]] = {
    "xml": lazy(rb"\n(?![ \t]*<(?:/?c>|a n=\"|/?classads|[?!]|/?l>)|\r?\n?\Z)|\n(?<![>\r]\n)"),
    "json": lazy(rb"\n(?![ \t]*(?:\"\w+\": ?[^\s]|[\[\]{},]+\r?(?:\n|\Z))|\r?\n?\Z)"),
    "classad": lazy(
        rb"\n(?![ \t]*(?:[A-Za-z_][\w.]* = [^\s]|[\[\]];?\r?(?:\n|\Z))"
        rb"|\*\*\* |\.\.\.\r?\n|\r?\n\w|\r?\n?\Z)"
    ),
}
_AD_START = lazy(rb'\s*(?:(?P<xml><\?xml|<c>|<classads>)|(?P<json>[\[\s]*\{\s*")|(?P<classad>\[?\s*\w+ = ))')
_JOB_TIME = lazy(rb"\b(?:QDate|JobCurrentStartDate|JobStartDate|CompletionDate|EnteredCurrentStatus)\b")
_EVENT_AD = lazy(rb"\bEventTime\b")
_JOB_AD = lazy(rb"\b(?:ClusterId|GlobalJobId)(?:[\"']| ?=)")


def starts_with_record(block: bytes) -> bool:
    return bool(_DAEMON_START.match(block) or _EVENT_START.match(block))


def is_clean_log(block: bytes) -> bool:
    """Whether these whole lines are surely as HTCondor wrote them. In doubt they go to the repair, which is slower."""
    if _DAEMON_START.match(block):
        dates = _FIRST_DATES.match(block)
        if _ODD_IN_DAEMON_LOG.search(block) or _LATER_TIME.search(block) or (dates and dates[1] != dates[2]):
            return False
    elif (
        not _EVENT_START.match(block)
        or _RUN_ON.match(block)
        or _ODD_IN_EVENT_LOG.search(block)
        or _LATER_EVENT.search(block)
    ):
        return False
    if _MARKUP.search(block) or _CUT_QUOTE.search(block):
        return False
    return not _has_foreign_characters(block) and not ((b";" in block or b"\\" in block) and _is_escaped(block))


def _is_escaped(block: bytes) -> bool:
    return any(mark in block for mark in (b"&lt;", b"&quot;", b"&nbsp;", b"&#", b"\\")) and bool(_ESCAPED.search(block))


def _has_foreign_characters(block: bytes) -> bool:
    if b"\0" in block or b"\x1b" in block or (b"\r" in block and block.count(b"\r") != block.count(b"\r\n")):
        return True
    return not block.isascii() and bool(_TYPESET.search(block.decode(errors="replace")))


def is_queue_log(head: bytes) -> bool:
    return bool(_QUEUE_LOG.match(head))


def ad_form(syntax: str, content: bytes) -> Form | None:
    """What ads in this syntax amount to: events, job ads, or nothing of ours."""
    if _EVENT_AD.search(content):
        return "xml" if syntax == "xml" else "json" if syntax == "json" else "classad"
    return "history" if _JOB_AD.search(content) and _JOB_TIME.search(content) else None


def clean_ad_form(block: bytes, *, whole: bool) -> Form | None:
    """The form of a file that holds ads and nothing else. Of a large one, not the `whole`, the start decides."""
    start = _AD_START.match(block, 0, 4096)
    if not start or not start.lastgroup:
        return None
    if start.lastgroup != "xml" and (b"= &quot;" in block or b'"\\<' in block):
        return None
    if whole and (_ODD_IN_FORM[start.lastgroup].search(block) or _has_foreign_characters(block)):
        return None
    return ad_form(start.lastgroup, block)

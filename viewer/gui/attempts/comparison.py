"""Lines two attempts up log by log, with what differs from run to run masked, and finds the first real difference."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Literal

from viewer.case import Attempt, Line

MOST_LINES = 1500
"""Of one log in one attempt. Beyond that the middle is left out: what decides is at the start or the end."""

_VOLATILE = re.compile(
    r"""
    # What tells how something ended is kept, though it is a number.
    (?P<kept> \b(?:status|errno|error|err|code|subcode|signal
        |return\ value|returned|returning|reason|result|rc|exit|command)
        \b [\s=:(]{0,4} -?(?:0x[0-9a-f]+|\d+) | ^\d{3}(?=\ ) )
    | <[^<>\s]{1,600}>
    | \b(?:mon|tue|wed|thu|fri|sat|sun)\ [a-z]{3}\b
    | \b(?=[a-f]{0,64}\d)[0-9a-f]{8,}\b
    | \d+(?:[.:/_-]\d+)*
    """,
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Pair:
    kind: Literal["heading", "same", "different", "uncovered"]
    """ "uncovered": the other attempt has no line at all in this log, which says nothing about what happened."""
    left: str = ""
    right: str = ""
    left_line: Line | None = None
    right_line: Line | None = None


def masked(message: str, hosts: tuple[str, ...] = ()) -> str:
    text = " ".join(message[:2000].split())
    for host in hosts:
        text = text.replace(host, "‹host›")
    return _VOLATILE.sub(lambda found: found["kept"] or "#", text)


def compare(left: Attempt, right: Attempt) -> list[Pair]:
    hosts = tuple(sorted(filter(None, {left.host, right.host}), key=len, reverse=True))
    lefts, rights = _by_log(left), _by_log(right)
    pairs: list[Pair] = []
    for log in {**lefts, **rights}:
        sides = [lefts.get(log, []), rights.get(log, [])]
        texts = [[masked(line.message, hosts) for line in side] for side in sides]
        pairs.append(Pair("heading", *(log if side else f"{log}: no lines of this attempt" for side in sides)))  # type: ignore[arg-type]
        for change, *bounds in SequenceMatcher(None, texts[0], texts[1], autojunk=False).get_opcodes():
            kind: Literal["same", "different", "uncovered"] = "same" if change == "equal" else "different"
            for a, b in zip_longest(range(bounds[0], bounds[1]), range(bounds[2], bounds[3])):
                pairs.append(
                    Pair(
                        kind if all(sides) else "uncovered",
                        "" if a is None else texts[0][a],
                        "" if b is None else texts[1][b],
                        None if a is None else sides[0][a],
                        None if b is None else sides[1][b],
                    )
                )
    return pairs


def first_difference(pairs: list[Pair], left: Attempt, right: Attempt) -> int | None:
    """The one that came soonest after its attempt began, in whichever log."""

    def seconds_in(index: int) -> float:
        lines = ((pairs[index].left_line, left), (pairs[index].right_line, right))
        return min(line.time - attempt.start for line, attempt in lines if line)

    return min((index for index, pair in enumerate(pairs) if pair.kind == "different"), key=seconds_in, default=None)


def _by_log(attempt: Attempt) -> dict[str, list[Line]]:
    lines, found = attempt.lines, dict[str, list[Line]]()
    for index in dict.fromkeys(lines.log.tolist()):
        own = lines.take(lines.log == index)
        kept = [*range(len(own))]
        if len(kept) > MOST_LINES:
            kept[MOST_LINES // 2 : -MOST_LINES // 2] = []
        # A starter's log is named for its slot, which need not be the same in both attempts.
        found.setdefault(own[0].log.label.partition(".")[0], []).extend(own[position] for position in kept)
    return found

"""How a function becomes a named condition."""

from collections.abc import Callable

from viewer.diagnosis.clues import Spot
from viewer.diagnosis.patterns import Pattern
from viewer.diagnosis.story import Story, Witness

Condition = Callable[[Story, Spot | None], bool | Witness | None]
"""It is given the story and the line that the rule's pattern matched, if it has one."""

CONDITIONS: dict[str, Condition] = {}
PATTERNS: list[Pattern] = []


def condition(test: Condition) -> Condition:
    CONDITIONS[test.__name__.replace("_", "-")] = test
    return test


def looked_for(*texts: str) -> tuple[Pattern, ...]:
    """Patterns that conditions search stories for."""
    patterns = tuple(map(Pattern, texts))
    PATTERNS.extend(patterns)
    return patterns

"""What a picture is of."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from viewer.case import Attempt, Case, Job
    from viewer.timeline.display import TimeDisplay


@dataclass(frozen=True)
class Subject:
    """The pool, or a job; of a job, only `span` if that is given, or else only `attempt` if that is."""

    case: Case
    job: Job | None = None
    attempt: Attempt | None = None
    span: tuple[float, float] | None = None
    display: TimeDisplay | None = None
    mask: Callable[[str], str] | None = None
    """Applied to every text, and to a file's metadata. Secrets are removed even without one."""
    report: bool = False
    """Add the explanations and the lines of evidence."""

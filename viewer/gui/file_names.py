"""The names that the window proposes for the files it saves."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from viewer.case import Job


def file_stem(job: Job | None) -> str:
    """Windows allows no question mark in a name, and its file dialog takes one for a wildcard."""
    if job is None:
        return "pool"
    return "job" if "?" in job.id else f"job-{job.id}"

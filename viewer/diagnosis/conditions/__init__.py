"""Timing and cross-log reasoning that rules refer to by name. Each docstring goes into the catalogue."""

from viewer.diagnosis.conditions import machine, neighbours, program, queue_updates, recovery
from viewer.diagnosis.conditions.registry import CONDITIONS, PATTERNS

__all__ = ["CONDITIONS", "PATTERNS", "machine", "neighbours", "program", "queue_updates", "recovery"]

"""Rules as the engine uses them. docs/rules.md describes their files."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from viewer.diagnosis.patterns import Pattern

Role = Literal["cause", "consequence", "note", "noise"]
Confidence = Literal["certain", "likely", "possible"]
Version = tuple[int, ...]
Values = Mapping[str, tuple[int | str, ...]]


@dataclass(frozen=True)
class Tests:
    outcomes: frozenset[str]
    versions: tuple[Version, Version] | None
    system: str | None
    when: tuple[str, ...]
    only: Values
    excepted: Values


@dataclass(frozen=True, eq=False)
class Match:
    rule: str
    position: int
    patterns: tuple[Pattern, ...]
    logs: frozenset[str]
    along_with: tuple[Pattern, ...]
    without: tuple[Pattern, ...]
    around: bool
    confidence: Confidence
    depth: int
    tests: Tests


@dataclass(frozen=True)
class Paragraph:
    text: str
    tests: Tests | None


@dataclass(frozen=True, eq=False)
class Rule:
    name: str
    path: Path
    title: str
    role: Role
    confidence: Confidence
    depth: int
    otherwise: str
    scopes: frozenset[str]
    explanation: tuple[Paragraph, ...]
    advice: tuple[Paragraph, ...]
    needs: tuple[str, ...]
    source: str
    example: str
    near_miss: str
    matches: tuple[Match, ...]

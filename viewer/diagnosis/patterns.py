"""The pattern language of rule files: plain text with gaps and placeholders."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

_PARTS = re.compile(r"(…|\{[a-z_][a-z0-9_]*(?::[a-z]+)?\})")
_TYPES = {"word": r"\S+", "int": r"-?\d+", "addr": r"<[^>]*>"}
_WORD = re.compile(r"[A-Za-z0-9]+")


class Pattern:
    def __init__(self, text: str) -> None:
        """Raises ValueError for a pattern that cannot be used."""
        self.text = text
        self._parts = _PARTS.split(text.removeprefix("^"))
        holes = [part[1:-1].partition(":") for part in self._parts[1::2] if part != "…"]
        self.names = [name for name, _, _ in holes]
        self._free_text = [name for name, _, kind in holes if kind in ("", "addr")]
        if unknown := {kind for _, _, kind in holes} - {"", *_TYPES}:
            raise ValueError(f"{text!r} has a placeholder of the unknown kind {min(unknown)!r}")
        if len(set(self.names)) < len(self.names):
            raise ValueError(f"{text!r} uses one placeholder twice")
        self.words, self.whole_words = self._steady_words()
        if max(map(len, self.words), default=0) < 3:
            raise ValueError(f"{text!r} needs a word of three letters or more with no digit in it")

    def _steady_words(self) -> tuple[list[str], list[str]]:
        """The words that every matching message has whatever its numbers, and those of them that stand alone."""
        words, whole = [], []
        for number, literal in enumerate(self._parts[::2]):
            for word in _WORD.finditer(literal):
                before = self._parts[2 * number - 1] if number and not word.start() else ""
                after = self._parts[2 * number + 1 :][:1] if word.end() == len(literal) else []
                if word[0].isalpha() and not before.startswith("{") and not "".join(after).startswith("{"):
                    words.append(word[0])
                    if word.start() > 0 and word.end() < len(literal):
                        whole.append(word[0])
        return words, whole

    @cached_property
    def regex(self) -> re.Pattern[str]:
        # Each gap ends at the first place where what follows it fits, so that matching never backtracks far.
        chunks = [r"\A" if self.text.startswith("^") else ""]
        for number, part in enumerate(self._parts):
            name, _, kind = part[1:-1].partition(":")
            last = number == len(self._parts) - 2 and not self._parts[-1]
            if number % 2 == 0:
                chunks[-1] += r"\s++".join(map(re.escape, re.split(r"\s+", part)))
            elif kind:
                alone = r"(?<![\d-])" if kind == "int" else r"(?<!\S)" if kind == "word" else ""
                chunks[-1] += f"{'' if chunks[-1] else alone}(?P<{name}>{_TYPES[kind]})"
            elif part == "…":
                chunks.append(".*?" if any(chunks) else "")
            elif not any(chunks):
                chunks.append(f"(?m:^)(?P<{name}>[^\n]*?)")
            else:
                chunks.append(f"(?P<{name}>[^\n]*)" if last else f"(?P<{name}>.*?)")
        # The first has no gap, and left bare it lets `re` skip ahead to its opening words.
        return re.compile(chunks[0] + "".join(f"(?>{chunk})" for chunk in chunks[1:]), re.DOTALL)

    def search(self, message: str) -> dict[str, str] | None:
        found = self.regex.search(message)
        return self.values(found) if found else None

    def values(self, found: re.Match[str]) -> dict[str, str]:
        values = found.groupdict()
        for name in self._free_text:
            values[name] = " ".join(values[name].split())
        return values


class PatternIndex:
    """Finds the few patterns that can match messages of a shape."""

    def __init__(self, patterns: Iterable[Pattern]) -> None:
        self._by_word: dict[str, list[Pattern]] = defaultdict(list)
        self._by_fragment: dict[str, list[Pattern]] = defaultdict(list)
        for pattern in patterns:
            index = self._by_word if pattern.whole_words else self._by_fragment
            index[max(pattern.whole_words or pattern.words, key=len)].append(pattern)

    def candidates(self, example: str) -> list[Pattern]:
        found = [p for word in self._by_word.keys() & _WORD.findall(example) for p in self._by_word[word]]
        found += [p for fragment, patterns in self._by_fragment.items() if fragment in example for p in patterns]
        return [pattern for pattern in found if all(word in example for word in pattern.words)]

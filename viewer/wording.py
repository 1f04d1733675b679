"""Durations, offsets and counts as an admin would write them."""


def duration(seconds: float) -> str:
    """The two largest units: "45 s", "9 min 45 s", "3 h 2 min", "2 d 4 h"."""
    left = round(abs(seconds))
    parts: list[tuple[int, str]] = []
    for size, unit in ((86400, "d"), (3600, "h"), (60, "min"), (1, "s")):
        amount, left = divmod(left, size)
        if amount or parts:
            parts.append((amount, unit))
    return " ".join(f"{amount} {unit}" for amount, unit in parts[:2] if amount) or "0 s"


def offset(seconds: float) -> str:
    """A signed clock shift: "+3:00:41"."""
    whole = round(abs(seconds))
    return f"{'-' if seconds < 0 and whole else '+'}{whole // 3600}:{whole // 60 % 60:02}:{whole % 60:02}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def clause(title: str) -> str:
    """A title as the end of a sentence. Names such as DAGMan and HTCondor keep their capitals."""
    word = title.partition(" ")[0]
    plain = word[1:] == word[1:].lower() and word not in ("Windows", "Docker", "Globus", "Kerberos", "Singularity")
    return title[:1].lower() + title[1:] if plain else title

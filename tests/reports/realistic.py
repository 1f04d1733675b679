"""Lab logs with the names, addresses and secrets of a real site put in, and what mail programs do to a post."""

import re
import textwrap

SECRET = "9f3c1b7a55e04d2c8be1"
_CHANGES = [
    (r"submit\.example\.org", "kestrel.phys.nordlund.edu"),
    (r"(?<=access point )submit\b|\bsubmit(?=:\d+:\d{10}:)", "kestrel"),
    (r"\bexec1(?!\d)", "wopr17"),
    (r"\bexec2(?!\d)", "LABPC-tern"),
    (r"\.example\.org", ".phys.nordlund.edu"),
    (r"example\.org", "nordlund.edu"),
    (r"192\.0\.2\.10\b", "128.104.55.2"),
    (r"192\.0\.2\.", "10.31.7."),
    (r"/home/alice/run", "/home/alice/quasar-fits"),
    (r"alice", "jokafor"),
    (r"(?<=#)\.\.\.", SECRET),
]
NAMES = ["kestrel", "wopr", "labpc", "-tern", "phys.", "nordlund", "128.104.", "10.31.7.", "quasar", "jokafor"]


def realistic_copy(folder, destination):
    for path in folder.glob("*/*"):
        text = path.read_text(encoding="utf-8", errors="replace")
        for pattern, replacement in _CHANGES:
            text = re.sub(pattern, replacement, text)
        host = {"submit": "kestrel", "exec1": "wopr17", "exec2": "LABPC-tern"}[path.parent.name]
        (destination / host).mkdir(parents=True, exist_ok=True)
        (destination / host / path.name).write_text(text, encoding="utf-8", newline="")
    return destination


def leaks(text):
    return [name for name in [*NAMES, SECRET] if name in text.lower()]


def wrapped(text, width=72):
    """Broken at blanks, as mail programs do."""
    options = {"break_long_words": False, "break_on_hyphens": False, "expand_tabs": False, "replace_whitespace": False}
    return "\n".join(part for line in text.split("\n") for part in textwrap.wrap(line, width, **options) or [""])


def replied_to(text, width=72):
    quoted = "".join(f"> {line}".rstrip() + "\r\n" for line in wrapped(text, width).split("\n"))
    return "Have you looked at the submit file?\r\n\r\nOn Tuesday, you wrote:\r\n" + quoted


def diagnosis(job):
    """The attempts and causes, in terms that anonymising does not change."""
    own = [finding.rule for finding in job.findings if finding.role == "cause"][:1]
    attempts = [
        (a.shadow_pid, a.starter_pid, a.outcome, a.exit_code, a.exit_signal, a.work_lost, a.cause and a.cause.rule)
        for a in job.attempts
    ]
    return job.final, attempts or own

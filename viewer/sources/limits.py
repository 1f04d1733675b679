"""Where reading stops. docs/inputs.md lists these for users."""

MAX_FILES = 100_000
MAX_FOLDER_DEPTH = 64
MAX_NESTING = 5
"""Archives and mails within each other."""
MAX_UNPACKED_BYTES = 32 << 30
"""From one given file, at all depths."""
MAX_PACKING_RATIO = 1_000
"""Logs pack at up to about 100 to 1. It applies beyond `FREE_UNPACKED_BYTES`."""
FREE_UNPACKED_BYTES = 256 << 20
MAX_LINE_BYTES = 16 << 20
MAX_MAIL_BYTES = 256 << 20
"""A mail, a mailbox or a web page, which is read in memory."""


class Refused(Exception):
    """A file cannot be taken. The message is a sentence for the user."""


class OverLimit(Refused):
    """Nothing more is taken from the given file, however deep in it this arose."""


def size_in_words(size: int) -> str:
    return f"{size >> 30} GB" if size >= 1 << 30 else f"{size >> 20} MB" if size >= 1 << 20 else f"{size:,} bytes"

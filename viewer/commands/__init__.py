"""One module for each subcommand. Each has `run(args)`, which returns the exit status."""


class CommandError(Exception):
    """Nothing could be read or written. `str()` is the one sentence to show; the exit status is 1."""


class UsageError(CommandError):
    """The call was wrong in a way that shows only once it runs; the exit status is 2."""

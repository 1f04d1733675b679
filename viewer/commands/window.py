"""No command: open the window, or say why it cannot open."""

import os
import sys
from argparse import Namespace

from viewer.commands import CommandError, UsageError
from viewer.commands.paths import given_paths
from viewer.commands.qt import check_x11_libraries, explained_import


def run(args: Namespace) -> int:
    if "-" in args.paths:
        raise UsageError("The window does not read standard input. Paste into it, or use 'condor-timeline explain -'.")
    needs_display = sys.platform not in ("win32", "darwin") and os.environ.get("QT_QPA_PLATFORM", "xcb") == "xcb"
    if needs_display and not os.environ.get("WAYLAND_DISPLAY"):
        if not os.environ.get("DISPLAY"):
            raise CommandError(
                "There is no display to open the window on (DISPLAY is not set). "
                "'condor-timeline explain PATH' gives the diagnosis as text."
            )
        check_x11_libraries()
    with explained_import():
        from viewer.gui import app
    return app.run(given_paths(args.paths), example=args.example)

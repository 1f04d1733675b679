"""Paths as Windows shells hand them over."""

import glob
import os
import sys


def given_paths(arguments: list[str], windows: bool = sys.platform == "win32") -> list[str]:
    """Each path once. cmd and PowerShell leave wildcards to the program, and turn a closing \\" into a quote mark."""
    paths = []
    for argument in arguments:
        path = argument.removesuffix('"') if windows else argument
        wild = windows and ("*" in path or "?" in path.removeprefix("\\\\?\\")) and not os.path.lexists(path)
        matches = sorted(glob.glob(path.replace("[", "[[]"))) if wild else []  # noqa: PTH207
        paths += matches or [path]
    return list(dict.fromkeys(paths))

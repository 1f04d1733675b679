"""Run in a console of its own: console.py CODE_PAGE screen|pipe COMMAND... Prints what a user would read, as UTF-8."""

import ctypes
import msvcrt
import os
import subprocess
import sys
from ctypes import wintypes

kernel32 = ctypes.WinDLL("kernel32")
COLUMNS, ROWS = 300, 500


def on_screen(command):
    with os.fdopen(os.open("CONOUT$", os.O_RDWR), "wb") as screen:
        handle = wintypes.HANDLE(msvcrt.get_osfhandle(screen.fileno()))
        assert kernel32.SetConsoleScreenBufferSize(handle, wintypes._COORD(COLUMNS, ROWS))
        subprocess.check_call(command, stdout=screen)
        text, count = ctypes.create_unicode_buffer(COLUMNS * ROWS + 1), wintypes.DWORD()
        assert kernel32.ReadConsoleOutputCharacterW(handle, text, COLUMNS * ROWS, 0, ctypes.byref(count))
        return text.value


if __name__ == "__main__":
    code_page, target, *command = sys.argv[1:]
    assert kernel32.SetConsoleOutputCP(int(code_page))
    # PowerShell, more and findstr all decode a pipe in the console's code page.
    shown = on_screen(command) if target == "screen" else subprocess.check_output(command).decode(f"cp{code_page}")
    sys.stdout.buffer.write(shown.encode())

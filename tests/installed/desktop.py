"""Working the installed program's window from outside, by keyboard."""

import ctypes
import subprocess
import time
from ctypes import wintypes

from PySide6.QtGui import QGuiApplication

from tests.installed.installation import TIME_LIMIT_S, users_environment, wait_for

user32 = ctypes.WinDLL("user32")
psapi = ctypes.WinDLL("psapi")
KEYS = {"Ctrl": 0x11, "Shift": 0x10, "Enter": 0x0D, "Esc": 0x1B, "F1": 0x70}
KEY_UP, WM_NULL, WM_SETTEXT, WM_CLOSE = 2, 0, 0x0C, 0x10


class ThreadInfo(ctypes.Structure):
    _fields_ = (
        ("size", wintypes.DWORD),
        ("flags", wintypes.DWORD),
        ("active", wintypes.HWND),
        ("focus", wintypes.HWND),
        ("others", wintypes.HWND * 4),
        ("caret", wintypes.RECT),
    )


class Window:
    def __init__(self, command, settings):
        self.process = subprocess.Popen(command, env=users_environment(CONDOR_TIMELINE_SETTINGS=str(settings)))
        self.handle = self.wait_for_title("Condor Timeline")

    def titles(self):
        """Of each of the program's windows, by handle."""
        assert self.process.poll() is None, f"the program ended with status {self.process.returncode}"
        found = {}

        @ctypes.WINFUNCTYPE(wintypes.BOOL, wintypes.HWND, wintypes.LPARAM)
        def visit(handle, _):
            owner, title = wintypes.DWORD(), ctypes.create_unicode_buffer(500)
            user32.GetWindowThreadProcessId(handle, ctypes.byref(owner))
            if owner.value == self.process.pid and user32.IsWindowVisible(handle):
                user32.GetWindowTextW(handle, title, len(title))
                found[handle] = title.value
            return True

        user32.EnumWindows(visit, 0)
        return found

    def wait_for_title(self, part):
        return wait_for(
            lambda: next((handle for handle, title in self.titles().items() if part in title), None),
            lambda: f"no window says {part!r}: {self.titles()}",
            seconds=90,
        )

    def settle(self):
        """Wait until it has answered promptly for a while. Under Wine, laying out text can stall it for seconds."""
        prompt_since = time.monotonic()

        def has_been_prompt():
            nonlocal prompt_since
            if not user32.SendMessageTimeoutW(self.handle, WM_NULL, 0, 0, 0, 300, None):
                prompt_since = time.monotonic()
            return time.monotonic() - prompt_since > 1.5

        wait_for(has_been_prompt, lambda: "the window stays busy")

    def press(self, shortcut, handle=None):
        handle = handle or self.handle
        wait_for(
            lambda: user32.GetForegroundWindow() == handle or (user32.SetForegroundWindow(handle) and False),
            lambda: f"the window does not come to the front: {self.titles()}",
            seconds=20,
        )
        codes = [KEYS.get(key) or ord(key) for key in shortcut.split("+")]
        for code in codes:
            user32.keybd_event(code, user32.MapVirtualKeyW(code, 0), 0, 0)
        for code in reversed(codes):
            user32.keybd_event(code, user32.MapVirtualKeyW(code, 0), KEY_UP, 0)

    def open_dialog(self, shortcut):
        before = self.titles()
        self.press(shortcut)
        return wait_for(
            lambda: next((handle for handle, title in self.titles().items() if title and handle not in before), None),
            lambda: f"{shortcut} opens nothing",
            seconds=60,
        )

    def close_dialog(self, dialog):
        user32.PostMessageW(dialog, WM_CLOSE, 0, 0)
        wait_for(lambda: dialog not in self.titles(), lambda: f"it stays open: {self.titles()}", seconds=20)

    def save_as(self, shortcut, path):
        """Type a name into Windows' own file dialog."""
        dialog = self.open_dialog(shortcut)
        time.sleep(1)  # It shows before the name field has the focus.
        info = ThreadInfo(ctypes.sizeof(ThreadInfo))
        user32.GetGUIThreadInfo(user32.GetWindowThreadProcessId(dialog, None), ctypes.byref(info))
        user32.SendMessageW(info.focus, WM_SETTEXT, 0, str(path))
        self.press("Enter", dialog)
        wait_for(path.exists, lambda: f"{path} was not written: {self.titles()}", seconds=60)

    def screenshot(self, path):
        self.settle()  # The title changes before the panes are painted.
        application = QGuiApplication.instance() or QGuiApplication(["screenshot", "-platform", "windows"])
        frame = wintypes.RECT()
        user32.GetWindowRect(self.handle, ctypes.byref(frame))
        size = (frame.right - frame.left, frame.bottom - frame.top)
        path.parent.mkdir(parents=True, exist_ok=True)
        picture = application.primaryScreen().grabWindow(0, frame.left, frame.top, *size).toImage()
        assert picture.save(str(path))
        return picture

    def libraries(self):
        """The path of each DLL that the program has loaded."""
        process = wintypes.HANDLE(self.process._handle)
        modules, size, name = (wintypes.HMODULE * 1000)(), wintypes.DWORD(), ctypes.create_unicode_buffer(1000)
        assert psapi.EnumProcessModules(process, modules, ctypes.sizeof(modules), ctypes.byref(size))
        for module in modules[: size.value // ctypes.sizeof(wintypes.HMODULE)]:
            psapi.GetModuleFileNameExW(process, wintypes.HMODULE(module), name, len(name))
            yield name.value

    def close(self):
        """An error's dialog would be a second window."""
        assert list(self.titles()) == [self.handle], self.titles()
        user32.PostMessageW(self.handle, WM_CLOSE, 0, 0)
        assert self.process.wait(TIME_LIMIT_S) == 0

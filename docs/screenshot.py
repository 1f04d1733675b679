"""Makes docs/images/window.png from the bundled example: python docs/screenshot.py"""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from viewer.gui.window import MainWindow
from viewer.resources import resource

PICTURE = Path(__file__).parent / "images" / "window.png"


def main() -> None:
    application = QApplication(["screenshot", "-platform", "offscreen"])
    window = MainWindow()
    window.appearance.choose("light")
    window.showNormal()
    window.resize(1600, 940)
    loading = QEventLoop()
    window.document.loaded.connect(loading.quit)
    window.document.failed.connect(loading.quit)
    window.opening.add([str(resource("example"))])
    loading.exec()
    application.processEvents()
    PICTURE.parent.mkdir(exist_ok=True)
    if window.document.case is None or not window.grab().save(str(PICTURE)):
        raise SystemExit(f"Could not make {PICTURE}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as settings:
        os.environ["CONDOR_TIMELINE_SETTINGS"] = settings
        main()

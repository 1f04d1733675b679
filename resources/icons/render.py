"""Renders app.png and app.ico from app.svg. Run it after changing the drawing."""

import struct
from pathlib import Path

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

HERE = Path(__file__).parent
SIZES = (16, 20, 24, 32, 40, 48, 64, 256)  # What Explorer asks for between 100 and 250 % scaling.


def png(size: int) -> bytes:
    image = QImage(size, size, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(HERE / "app.svg")).render(painter)
    buffer = QBuffer()
    image.save(buffer, "PNG")
    return bytes(buffer.data().data())


def ico() -> bytes:
    """Qt writes only one size into an icon file, so the directory is packed here."""
    pictures = [png(size) for size in SIZES]
    directory = struct.pack("<HHH", 0, 1, len(SIZES))
    start = len(directory) + 16 * len(SIZES)
    for size, picture in zip(SIZES, pictures, strict=True):
        directory += struct.pack("<BBBBHHII", size % 256, size % 256, 0, 0, 1, 32, len(picture), start)
        start += len(picture)
    return directory + b"".join(pictures)


if __name__ == "__main__":
    application = QGuiApplication(["render", "-platform", "offscreen"])
    (HERE / "app.png").write_bytes(png(256))
    (HERE / "app.ico").write_bytes(ico())

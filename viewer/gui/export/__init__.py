"""Pictures and paper: PNG, SVG, PDF, the clipboard and printing."""

from viewer.gui.export.dialog import export_dialog, file_name
from viewer.gui.export.files import copy_picture, png_bytes, preview, save_picture
from viewer.gui.export.printing import page_setup, print_preview
from viewer.timeline.subject import Subject

__all__ = [
    "Subject",
    "copy_picture",
    "export_dialog",
    "file_name",
    "page_setup",
    "png_bytes",
    "preview",
    "print_preview",
    "save_picture",
]

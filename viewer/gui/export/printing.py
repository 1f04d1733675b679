"""Print preview and page set-up. The chosen page also shapes PDF files."""

import sys
from functools import cache

from PySide6.QtCore import QLocale, QMarginsF, Qt
from PySide6.QtGui import QPageLayout, QPageSize
from PySide6.QtPrintSupport import QPageSetupDialog, QPrinter, QPrintPreviewDialog
from PySide6.QtWidgets import QMessageBox, QWidget

from viewer.gui.export.pages import lettering_for, print_pages
from viewer.timeline.sheet import title_of
from viewer.timeline.subject import Subject

_LETTER_COUNTRIES = (QLocale.Country.UnitedStates, QLocale.Country.Canada, QLocale.Country.Mexico)


@cache
def page_layout() -> QPageLayout:
    """The one page set-up of this run; it is changed in place."""
    letter = QLocale.system().territory() in _LETTER_COUNTRIES
    size = QPageSize(QPageSize.PageSizeId.Letter if letter else QPageSize.PageSizeId.A4)
    return QPageLayout(size, QPageLayout.Orientation.Portrait, QMarginsF(10, 10, 10, 10), QPageLayout.Unit.Millimeter)


def page_setup(parent: QWidget | None) -> None:
    printer = _printer()
    # Windows' own dialog does not open for Qt's stand-in, the PDF printer.
    if sys.platform == "win32" and printer.outputFormat() != QPrinter.OutputFormat.NativeFormat:
        show_error(parent, "Page set-up needs a printer, and none is installed.")
    elif QPageSetupDialog(printer, parent).exec():
        _remember(printer)


def print_preview(subject: Subject, parent: QWidget | None) -> None:
    printer, lettering = _printer(), lettering_for(subject)
    printer.setDocName(lettering.shown(title_of(subject)))
    dialog = QPrintPreviewDialog(printer, parent)

    def paint(device: QPrinter) -> None:
        try:
            print_pages(device, subject, lettering)
        except OSError as error:
            show_error(dialog, str(error))

    dialog.paintRequested.connect(paint)
    dialog.resize(dialog.screen().availableSize() * 0.8)
    dialog.exec()
    _remember(printer)
    dialog.deleteLater()


def show_error(parent: QWidget | None, message: str) -> None:
    box = QMessageBox(QMessageBox.Icon.Warning, "Condor Timeline", message, QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()


def _printer() -> QPrinter:
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setPageLayout(page_layout())
    return printer


def _remember(printer: QPrinter) -> None:
    page_layout().swap(printer.pageLayout())

"""Print preview and page set-up. The chosen page also shapes PDF files."""

import sys
from dataclasses import replace
from functools import cache

from PySide6.QtCore import QLocale, QMarginsF, Qt
from PySide6.QtGui import QPageLayout, QPageSize
from PySide6.QtPrintSupport import QPageSetupDialog, QPrinter, QPrintPreviewDialog, QPrintPreviewWidget
from PySide6.QtWidgets import QCheckBox, QMessageBox, QToolBar, QWidget

from viewer.gui.export.pages import anonymised, is_anonymised, lettering_for, print_pages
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
    """Its toolbar adds or drops the explanations, and anonymises."""
    printer = _printer()
    dialog = QPrintPreviewDialog(printer, parent)
    dialog.setWindowTitle("Print preview")
    report, anonymise = QCheckBox("&Explanations and evidence"), QCheckBox("&Anonymise")
    report.setChecked(subject.report)
    anonymise.setChecked(is_anonymised(subject))
    toolbar, preview = dialog.findChild(QToolBar), dialog.findChild(QPrintPreviewWidget)
    if toolbar and preview:
        for choice in (report, anonymise):
            toolbar.addSeparator()
            toolbar.addWidget(choice)
            choice.toggled.connect(preview.updatePreview)

    def paint(device: QPrinter) -> None:
        chosen = replace(anonymised(subject, anonymise.isChecked()), report=report.isChecked())
        lettering = lettering_for(chosen)
        device.setDocName(lettering.shown(title_of(chosen)))
        try:
            print_pages(device, chosen, lettering)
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

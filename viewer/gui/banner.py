"""The strip under the toolbar: a message, or progress with Cancel. Neither stops the user from working."""

from collections.abc import Callable

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame, QProgressBar

from viewer.gui.widgets import ElidedLabel, announce, button, label, literal, restyle, row, tool

Offer = tuple[str, Callable[[], object]]
_NEWS_MS = 8000
_QUICK_MS = 150


class MessageBanner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.hide()
        self.setAccessibleName("Message")
        self.text = label(wrap=True)
        self._offer: Offer | None = None
        self.offer_button = button("", self._accept, flat=True)
        close = tool("Close this message", picture="close")
        close.clicked.connect(self.hide)
        self._expiry = QTimer(self, singleShot=True, interval=_NEWS_MS)
        self._expiry.timeout.connect(self.hide)
        self.setLayout(row(self.text, self.offer_button, close, grow=self.text, margins=(16, 3, 8, 3)))

    def say(self, text: str, offer: Offer | None = None, *, warning: bool = False) -> None:
        """Plain news goes away by itself; a warning or an offer stays."""
        self.text.setText(text)
        self._offer = offer
        self.offer_button.setText(literal(offer[0]) if offer else "")
        self.offer_button.setVisible(offer is not None)
        restyle(self, "warning", warning)
        self.setVisible(bool(text))
        announce(self, text)
        if warning or offer:
            self._expiry.stop()
        else:
            self._expiry.start()

    def warn(self, text: str, offer: Offer | None = None) -> None:
        self.say(text, offer, warning=True)

    def _accept(self) -> None:
        self.hide()
        if self._offer:
            self._offer[1]()


class ProgressBanner(QFrame):
    """Signal: `cancelled()`."""

    cancelled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.hide()
        self.text = ElidedLabel()
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        self.bar.setAccessibleName("Progress")
        self.bar.setFixedWidth(320)
        self.cancel_button = button("Cancel", self.cancelled.emit)
        self.cancel_button.setShortcut("Esc")
        # Work that is over in a blink should not make the panes jump.
        self._delay = QTimer(self, singleShot=True, interval=_QUICK_MS)
        self._delay.timeout.connect(self.show)
        self.setLayout(row(self.text, self.bar, self.cancel_button, grow=self.text, margins=(16, 4), spacing=14))

    def set_busy(self, busy: bool) -> None:
        if busy:
            self.advance("Reading", 0.0)
            self._delay.start()
        else:
            self._delay.stop()
            self.hide()

    def advance(self, doing: str, share: float) -> None:
        self.text.setText(f"{doing}…")
        self.bar.setValue(round(share * 1000))

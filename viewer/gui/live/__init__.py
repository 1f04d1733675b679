"""The window's side of working against a live pool."""

from viewer.gui.live.controller import LiveController

__all__ = ["LiveController"]

"""The interactive timeline, and the painter that it shares with pictures."""

from viewer.gui.timeline.view import TimelineView, preload

__all__ = ["TimelineView", "preload"]

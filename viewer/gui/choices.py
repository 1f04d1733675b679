"""The submenus whose entries are known only when they open: recent cases, the zone and the theme."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from viewer.gui.banner import MessageBanner
from viewer.gui.selection import Selection
from viewer.gui.settings import Settings
from viewer.gui.style import Appearance
from viewer.gui.welcome import recent_title
from viewer.gui.widgets import literal
from viewer.timeline.display import reference_clock


def zone_names() -> list[str]:
    from zoneinfo import available_timezones

    return ["UTC", *sorted(name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))]


def fill_recent(menu: QMenu, settings: Settings, picked: Callable[[list[str]], None]) -> None:
    menu.clear()
    for number, paths in enumerate(settings.recent, 1):
        menu.addAction(f"&{number}  {recent_title(paths)}", partial(picked, paths))
    menu.addSeparator()
    menu.addAction("&Clear this list", lambda: settings.recent.clear()).setEnabled(bool(settings.recent))


def fill_themes(menu: QMenu, appearance: Appearance) -> None:
    menu.clear()
    titles: dict[str | None, str] = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}
    _add_choices(menu, titles, appearance.choice, appearance.choose)


def fill_zones(
    menu: QMenu, selection: Selection, window: QWidget, banner: MessageBanner, clocks: Callable[[], None]
) -> None:
    menu.clear()
    if not selection.case or not selection.display:
        return
    zone = selection.display.zone
    titles: dict[str | None, str] = {None: "&T" + literal(reference_clock(selection.case)[1:])}
    if selection.case.utc_offset_s is None:
        _add_choices(menu, titles, None, selection.show_times_in)
        menu.addSeparator()
        menu.addAction("The logs do not say which zone that is.").setEnabled(False)
        menu.addAction("Set its &zone, to use UTC or another…", clocks)
        return

    def choose_another() -> None:
        name, accepted = QInputDialog.getItem(window, "Show times in", "Zone, or an offset like +05:30:", zone_names())
        if accepted:
            try:
                selection.show_times_in(name.strip() or None)
            except ValueError as error:
                banner.warn(str(error))

    titles["UTC"] = "&UTC"
    titles.setdefault(zone, literal(zone or ""))
    _add_choices(menu, titles, zone, selection.show_times_in)
    menu.addAction("&Another zone…", choose_another)


def _add_choices(menu: QMenu, titles: dict[str | None, str], current: str | None, pick: Callable[..., None]) -> None:
    group = menu.findChild(QActionGroup) or QActionGroup(menu)
    for value, title in titles.items():
        action = group.addAction(menu.addAction(title, partial(pick, value)))
        action.setCheckable(True)
        action.setChecked(value == current)

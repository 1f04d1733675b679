"""The four lists under their tabs. A cause or a host leads to its jobs."""

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from viewer.case import Host
from viewer.gui.document import Document
from viewer.gui.overview.bookmarks import BookmarkList
from viewer.gui.overview.jobs import JobsPage
from viewer.gui.overview.rankings import CauseList, HostList
from viewer.gui.selection import Selection
from viewer.gui.widgets import Card, column, row

JOBS, CAUSES, HOSTS, BOOKMARKS = range(4)


class Overview(Card):
    def __init__(self, selection: Selection, document: Document) -> None:
        super().__init__("Lists")
        self._selection = selection
        self.jobs = JobsPage(selection)
        self.causes = CauseList()
        self.hosts = HostList()
        self.bookmarks = BookmarkList(selection, document)
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.tabs.setAccessibleName("Which list")
        self._pages = QStackedWidget()
        pages = {"Jobs": self.jobs, "Causes": self.causes, "Hosts": self.hosts, "Bookmarks": self.bookmarks}
        for title, page in pages.items():
            self.tabs.addTab(title)
            self._pages.addWidget(page)
        self.setLayout(column(row(self.tabs, None, margins=(6, 0)), self._pages, margins=(1, 4), spacing=4))
        self.tabs.currentChanged.connect(self._turn_to)
        self.causes.chosen.connect(lambda row: self.show_cause(self.causes.causes[row].rule))
        self.hosts.chosen.connect(lambda row: self.show_host(self.hosts.hosts[row]))
        selection.case_changed.connect(self._take_case)

    def clear(self) -> None:
        self.jobs.clear()
        self.causes.show_case(None)
        self.hosts.show_case(None)
        self.tabs.setCurrentIndex(JOBS)

    def focus(self, page: int = JOBS) -> None:
        self.tabs.setCurrentIndex(page)
        self.current_list().setFocus()

    def current_list(self) -> QWidget:
        return (self.jobs.list, self.causes, self.hosts, self.bookmarks)[self.tabs.currentIndex()]

    def show_cause(self, rule: str) -> None:
        self.tabs.setCurrentIndex(JOBS)
        self.jobs.show_only("cause", rule)

    def show_host(self, host: Host) -> None:
        self.tabs.setCurrentIndex(JOBS)
        if host.attempts:
            self.jobs.show_only("host", host.name)
        else:
            self.jobs.filter.clear()

    def _turn_to(self, page: int) -> None:
        self._pages.setCurrentIndex(page)
        # Causes and hosts are about the pool, so its timeline goes with them.
        if page != BOOKMARKS and self._selection.case:
            self._selection.show_pool(page != JOBS)

    def _take_case(self, fresh: bool) -> None:
        self.causes.show_case(self._selection.case, stay=not fresh)
        self.hosts.show_case(self._selection.case, stay=not fresh)

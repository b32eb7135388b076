"""One member of an ensemble, in any of the views of a single model."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from hydrofuzzy.presentation.interactive import MemberViewer
from hydrofuzzy.study.tabs import Rows
from hydrofuzzy_gui.model_views.axis_choices import narrow_choice
from hydrofuzzy_gui.widgets.basics import Choice, column, row


class MemberView(QWidget):
    """The widget of a `MemberViewer`. `show_rows` puts tables and figures into `content`."""

    def __init__(self, content: QWidget, show_rows: Callable[[Rows], object]) -> None:
        super().__init__()
        self._viewer: MemberViewer
        self._show_rows = show_rows
        self.content = content
        self.member = narrow_choice("Member", lambda _: self._draw())
        self.member.setMaximumWidth(760)
        self.view = Choice("View of the member", lambda _: self._draw())
        layout = column(row((self.member, 20), self.view, None), (content, 1), spacing=6)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def show_view(self, viewer: MemberViewer) -> None:
        self._viewer = viewer
        self.member.offer(enumerate(viewer.members))
        self._draw()

    def _draw(self) -> None:
        views = self._viewer.views(self.member.value)
        self.view.offer(((title, title) for title in views), self.view.value)
        self._show_rows(self._viewer.shown(self.member.value, self.view.currentIndex()))

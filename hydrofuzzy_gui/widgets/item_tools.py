"""How the card of a table or figure reaches the project's edits of it."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QToolButton, QWidget

from hydrofuzzy.presentation.values import Item
from hydrofuzzy_gui import theme
from hydrofuzzy_gui.document import Document


def document_of(widget: QWidget) -> Document | None:
    """Return the document of the page that a widget is on, if it is on one."""
    ancestor: QWidget | None = widget
    while ancestor is not None:
        if isinstance(document := getattr(ancestor, "document", None), Document):
            return document
        ancestor = ancestor.parentWidget()
    return None


class ReportButton(QToolButton):
    """The button that adds a card's table or figure to the report, and stays down while it is."""

    def __init__(self) -> None:
        super().__init__()
        self.setCheckable(True)
        self._item: Item | None = None
        self._document: Document | None = None
        self.setIconSize(QSize(17, 17))
        self.setAccessibleName("Add to the report")
        self.clicked.connect(self._toggle)
        self.hide()

    def offer(self, item: Item) -> None:
        """Show the button if the item can be built again for a report."""
        self._item = item
        self.setVisible(bool(item.origin and item.origin.tab))
        self._show_state()

    def showEvent(self, event: object) -> None:
        if self._document is None and (document := document_of(self)):
            self._document = document
            document.changed.connect(self._show_state)
        self._show_state()

    def _show_state(self) -> None:
        origin = self._item.origin if self._item else None
        is_added = bool(
            origin and self._document and self._document.project.edits_of(origin).is_added(origin)
        )
        self.setChecked(is_added)
        colour = theme.ACCENT if is_added else theme.MUTED
        self.setIcon(theme.icon("file-document-outline", colour))
        self.setText("Added" if is_added else "")
        style = Qt.ToolButtonStyle
        self.setToolButtonStyle(
            style.ToolButtonTextBesideIcon if is_added else style.ToolButtonIconOnly
        )
        self.setToolTip(
            "Added to the report. Click to undo that." if is_added else "Add to the report"
        )

    def _toggle(self, is_wanted: bool) -> None:
        item, document = self._item, document_of(self)
        if item and item.origin and document:
            origin, edits = item.origin, document.project.edits_of(item.origin)
            edits = (
                edits.with_added(origin, item.title) if is_wanted else edits.without_added(origin)
            )
            document.edit(document.project.with_edits(origin, edits))

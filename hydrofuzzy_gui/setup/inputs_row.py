"""The row that shows which series a study takes as its inputs, and offers the others."""

from functools import partial

from PySide6.QtWidgets import QFrame, QWidget

from hydrofuzzy.workflows.pages.sites import InputsSetup
from hydrofuzzy_gui.page import Page
from hydrofuzzy_gui.widgets.basics import Choice, column, holder, label, row, styled


class InputsRow(QFrame):
    """A drop-down list for each input role of the current study."""

    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page = page
        self.choices: dict[str, Choice] = {}
        self._holders: dict[tuple[str, str], tuple[QWidget, Choice]] = {}
        self._heading = label(role="heading")
        self._row = row(self._heading, None, spacing=14)
        self.omissions = label(role="note")
        self.omissions.setWordWrap(True)
        layout = column(self._row, self.omissions, spacing=4)
        styled(self, "card").setLayout(layout)
        layout.setContentsMargins(12, 5, 12, 5)

    def show_inputs(self, setup: InputsSetup) -> None:
        self._heading.setText(setup.heading)
        self.omissions.setText(setup.omissions)
        self.omissions.setVisible(bool(setup.omissions))
        self.choices = {}
        for index, field in enumerate(setup.fields, start=1):
            if (field.key, field.label) not in self._holders:
                choice = Choice(f"{field.label} input", partial(self._choose, field.key))
                widget = holder(row(label(field.label), choice))
                self._holders[field.key, field.label] = widget, choice
            widget, self.choices[field.key] = self._holders[field.key, field.label]
            if self._row.indexOf(widget) != index:
                self._row.insertWidget(index, widget)
            self.choices[field.key].offer(field.options.items(), field.value)
        for widget, choice in self._holders.values():
            widget.setVisible(choice in self.choices.values())

    def _choose(self, key: str, name: str | None) -> None:
        if name is not None:
            self._page.edit_study(InputsSetup(self._page.project).with_input(key, name))

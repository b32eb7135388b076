"""The choice of the two inputs on a plot's axes."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QComboBox, QWidget

from hydrofuzzy_gui.widgets.basics import Choice, label, row


def narrow_choice(name: str, action: Callable[[int], object]) -> Choice:
    """Return a drop-down list whose long options do not widen it."""
    choice = Choice(name, action)
    choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    choice.setMinimumContentsLength(8)
    return choice


class AxisChoices(QWidget):
    """A row of two drop-down lists of inputs. Choosing the other list's input swaps the two.

    The vertical list has one more option, which leaves only the horizontal input.
    """

    def __init__(self, action: Callable[[], object], no_vertical: str) -> None:
        super().__init__()
        self._action = action
        self._no_vertical = no_vertical
        self._labels: Sequence[str] = ()
        self._across = 0
        self._up: int | None = None
        self.across = narrow_choice("Horizontal input", self._choose_across)
        self.up = narrow_choice("Vertical input", self._choose_up)
        names = label("Horizontal", "muted"), label("Vertical", "muted")
        layout = row(names[0], (self.across, 9), names[1], (self.up, 9), None)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    @property
    def chosen(self) -> tuple[int, int]:
        """The horizontal and vertical inputs, which are the same if there is only one."""
        return self._across, self._across if self._up is None else self._up

    def offer(self, labels: Sequence[str], axes: tuple[int, int]) -> None:
        self._labels = labels
        self._across, up = axes
        self._up = None if up == self._across else up
        self.setVisible(len(labels) > 1)
        self._show()

    def _show(self) -> None:
        self.across.offer(enumerate(self._labels), self._across)
        self.up.offer([*enumerate(self._labels), (None, self._no_vertical)], self._up)
        for choice in (self.across, self.up):
            choice.view().setMinimumWidth(choice.view().sizeHintForColumn(0) + 24)

    def _choose_across(self, position: int) -> None:
        self._choose(position, self._across if position == self._up else self._up)

    def _choose_up(self, position: int | None) -> None:
        if position != self._across:
            self._choose(self._across, position)
        elif self._up is None:
            self._show()
        else:
            self._choose(self._up, position)

    def _choose(self, across: int, up: int | None) -> None:
        self._across, self._up = across, up
        self._show()
        self._action()

"""A box in which a date is typed. Qt's own ignores the year when a whole date is typed over it."""

from collections.abc import Callable
from datetime import datetime

from PySide6.QtWidgets import QLineEdit

from hydrofuzzy.studies.periods import as_time
from hydrofuzzy.wording import time_text


class DateBox(QLineEdit):
    def __init__(
        self, name: str, accept: Callable[[datetime], object], refuse: Callable[[str], object]
    ) -> None:
        super().__init__(placeholderText="yyyy-mm-dd")
        self._accept, self._refuse, self._shown = accept, refuse, ""
        self.setAccessibleName(name)
        self.editingFinished.connect(self._read)

    def show_date(self, moment: datetime) -> None:
        self._shown = time_text(as_time(moment))
        self.setText(self._shown)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance(self._shown) + 24)

    def _read(self) -> None:
        text = self.text().strip()
        if text == self._shown:
            return
        try:
            moment = datetime.fromisoformat(f"{text}-01-01" if len(text) == 4 else text)
        except ValueError:
            self.setText(self._shown)
            self._refuse(f"“{text}” is not a date. Type a year, or a date such as 1976-01-31.")
        else:
            self._accept(moment.replace(tzinfo=None))

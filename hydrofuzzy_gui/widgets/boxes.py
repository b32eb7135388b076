"""Boxes in which a date or a number is typed.

Qt's date box ignores the year when a whole date is typed over it, and its number box cannot be
empty and drops a decimal mark that is not the locale's.
"""

import math
from collections.abc import Callable
from datetime import datetime
from typing import Any

from PySide6.QtWidgets import QLineEdit

from hydrofuzzy.studies.periods import as_time
from hydrofuzzy.wording import time_text


class _Box(QLineEdit):
    example = ""

    def __init__(
        self, name: str, accept: Callable[[Any], object], refuse: Callable[[str], object]
    ) -> None:
        super().__init__()
        self._accept, self._refuse, self._shown = accept, refuse, ""
        self.setAccessibleName(name)
        self.editingFinished.connect(self._read)
        self._show("")

    def _show(self, text: str) -> None:
        self._shown = text
        self.setText(text)
        self.setFixedWidth(max(self.fontMetrics().horizontalAdvance(text) + 24, 72))

    def _parse(self, text: str) -> object:
        raise NotImplementedError

    def _read(self) -> None:
        text = self.text().strip()
        if text == self._shown:
            return
        try:
            value = self._parse(text)
        except ValueError:
            self.setText(self._shown)
            self._refuse(f"“{text}” is not {self.example}.")
        else:
            self._shown = text
            self._accept(value)


class DateBox(_Box):
    example = "a date. Type a year, or a date such as 1976-01-31"

    def show_date(self, moment: datetime) -> None:
        self._show(time_text(as_time(moment)))

    def _parse(self, text: str) -> datetime:
        return datetime.fromisoformat(f"{text}-01-01" if len(text) == 4 else text).replace(
            tzinfo=None
        )


class NumberBox(_Box):
    """Empty gives None."""

    example = "a number. Type it with a decimal point and no commas, such as 1250.5"

    @property
    def number(self) -> float | None:
        return self._parse(self._shown)

    def show_number(self, value: float | None) -> None:
        self._show("" if value is None else f"{value:.10g}")

    def _parse(self, text: str) -> float | None:
        if not text:
            return None
        if not math.isfinite(value := float(text.replace("−", "-"))):
            raise ValueError(text)
        return value


class DayBox(_Box):
    example = "a month and day, such as 06-01"

    def show_day(self, day: str) -> None:
        self._show(day)

    def _parse(self, text: str) -> str:
        return f"{datetime.fromisoformat(f'2000-{text}'):%m-%d}"

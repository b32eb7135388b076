"""The choices that a file can leave open, and the question asked when it does."""

from dataclasses import dataclass
from typing import Literal

from hydrofuzzy.errors import Refusal

DateOrder = Literal["day-first", "month-first", "year-first"]
DecimalMark = Literal["point", "comma"]


@dataclass(frozen=True)
class ReadOptions:
    """None leaves the choice to the reader, which asks rather than guess."""

    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    sheet: str | None = None
    encoding: str | None = None


class Ambiguous(Refusal):
    """The file can be read in several ways. `choices` maps values of `option` to their meaning."""

    def __init__(self, question: str, option: str, choices: dict[str, str]) -> None:
        super().__init__(question)
        self.option = option
        self.choices = choices

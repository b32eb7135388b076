"""The quality codes of the symbols and words that sources write beside or in place of a value."""

import re
from collections.abc import Mapping

from hydrofuzzy.ingest.readers.numbers import as_code
from hydrofuzzy.series.flags import Qualifier, QualityCode
from hydrofuzzy.series.header_terms import has_term, words_of

FlagTable = Mapping[str, Qualifier | None]
"""The meaning of each of a source's symbols. None stands for a symbol that says nothing."""
BELOW_LIMIT = Qualifier(QualityCode.BELOW)
ABOVE_LIMIT = Qualifier(QualityCode.ABOVE)
ESTIMATED = Qualifier(QualityCode.ESTIMATED, "estimated")

# Whole words in small letters and without accents. The first code that matches is taken.
_TERMS = {
    QualityCode.ESTIMATED: r"\w*(estimat|gap.filled|infilled|interpolated|modelled)\w*",
    QualityCode.ICE_ESTIMATED: "ice conditions",
    QualityCode.ICE: r"ice|eis(gang|stand|stau|decke)?|glaces?|hielo|gelo|ijs|ghiaccio|結?氷",
    QualityCode.EQUIPMENT: r"eqp|equipment|mnt|maintenance|wartung|storung|panne|averia|storing",
    QualityCode.RATING: r"rat|rating|bkw|backwater|ruckstau",
    QualityCode.REJECTED: r"rejected|invalid|failed|unreliable|not recommended|not of release",
    QualityCode.SUSPECT: r"suspect|doubtful|poor|compromised|not certain|douteuse|zweifelhaft",
    QualityCode.PROVISIONAL: r"provisional|preliminary|unchecked|provisoire|ungepruft|vorlaufig",
    QualityCode.REVISED: r"revised|corrected",
    QualityCode.GOOD: r"^(good|approved|final|accepted|observed|best available|bonne|gepruft)",
}
_NO_DATA = (
    r"^n ?a$|nan|nat|nil|null|none|void|blank|empty|inf(inity)?|undefined|unknown|gap|miss\w*"
    r"|no ?(data|value|record|reading|sample)|not (available|registered|reported|measured)"
    r"|unavailable|\w*lucke|fehl(t|end|wert)\w*|keine? \w+|manqu\w+|lacune|absente?"
    r"|(sin|sem) dad?t?os?|falta\w*|falha|ontbre\w+|geen \w+|mancante|saknas|brak|欠測|缺测"
)
_BELOW = re.compile(
    r"[<≤].*|lt|less.?than|b[dqr]l|n\.?d\.?|not.detected( at .*)?|\*?non.?detect(ed)?"
    r"|(\w+ )?below .*(limit|detection)|detected.not.quantified|not.present|between inst.*limits"
    r"|\*?present <ql",
    re.I,
)
_ABOVE = re.compile(r"[>≥].*|gt|greater.?than|(\w+ )?above .*(limit|range)|\*?present >ql", re.I)
_CENSORED_COLUMN = re.compile(
    r"(?!.*\b(un|not?).?cens)(.*[\W_])?(censored|cens?|b[dqr]l|non.?detect|below.(lo[dq]|dl))\??",
    re.I,
)
_DETECTED_COLUMN = re.compile(r"(.*[\W_])?(?<!not.)(?<!non.)detect(ed|.?flag)\??", re.I)
_YES = ("true", "t", "yes", "y", "1", "1.0")
_NO = ("false", "f", "no", "n", "0", "0.0")
_WORD = re.compile(r"[^\W\d_]{3}|[^\W\d_a-zA-Z]{2}")


def quality_code(text: str) -> QualityCode:
    """Return the code of a source's own words, which is OTHER if none of them is known."""
    words = words_of(text)
    codes = (code for code, pattern in _TERMS.items() if has_term(pattern, words))
    return next(codes, QualityCode.OTHER)


def missing_code(cell: str) -> QualityCode:
    """Return the code of text that stands in place of a number.

    An unknown word is taken to be a reason, in whatever language. Punctuation, a letter or two, and
    a spreadsheet's error such as #VALUE! are only placeholders.
    """
    if (code := quality_code(cell)) is not QualityCode.OTHER:
        return code
    if has_term(_NO_DATA, words_of(cell)):
        return QualityCode.NO_DATA
    if re.search(r"\d", cell):
        return QualityCode.UNREADABLE
    is_word = _WORD.search(cell) and not cell.startswith("#")
    return QualityCode.WITHHELD if is_word else QualityCode.NO_DATA


def worded(text: str) -> Qualifier:
    """Return the qualifier of a flag that the source has put in words."""
    return Qualifier(quality_code(text), text.lower())


def censoring_in(remark: str) -> Qualifier | None:
    """Return the side of the censoring, if a remark says that the number beside it is a limit."""
    if _BELOW.fullmatch(remark):
        return BELOW_LIMIT
    return ABOVE_LIMIT if _ABOVE.fullmatch(remark) else None


def yes_or_no(column: str) -> FlagTable:
    """Return the meanings in a column such as 'TP censored' or 'Detected', or else nothing."""
    if _CENSORED_COLUMN.fullmatch(column):
        return dict.fromkeys(_YES, BELOW_LIMIT) | dict.fromkeys(_NO)
    if _DETECTED_COLUMN.fullmatch(column):
        return dict.fromkeys(_YES) | dict.fromkeys(_NO, BELOW_LIMIT)
    return {}


def qualifiers_in(cell: str, table: FlagTable, column: str) -> list[Qualifier]:
    """Return the qualifiers in a cell of flags: 'A:e' gives approved and estimated.

    A symbol that `table` does not explain is kept as it is written.
    """
    if cell.lower() in (answers := yes_or_no(column)):
        return list(filter(None, [answers[cell.lower()]]))
    qualifiers = (_qualifier(symbol, table, column) for symbol in symbols_in(cell, table))
    return list(filter(None, qualifiers))


def symbols_in(cell: str, table: FlagTable) -> list[str]:
    """Return the separate symbols or phrases in a cell of flags, as `table` spells them."""
    cell = _as_listed(cell, table)
    if cell in table:
        return [cell]
    if all(part in table for part in cell.split()):
        return cell.split()
    symbols = (symbol.strip(" '\"") for symbol in re.split(r"[:;,]", cell.strip("[]")))
    return [_as_listed(symbol, table) for symbol in symbols if symbol]


def _as_listed(symbol: str, table: FlagTable) -> str:
    """Return a symbol without its number format, and in the letter case that the table has."""
    if symbol in table:
        return symbol
    symbol = as_code(symbol)
    alike = [listed for listed in table if listed.casefold() == symbol.casefold()]
    return alike[0] if len(alike) == 1 else symbol


def _qualifier(symbol: str, table: FlagTable, column: str) -> Qualifier | None:
    if symbol in table or censoring_in(symbol):
        return table.get(symbol, censoring_in(symbol))
    if len(symbol) > 3 and re.search(r"[^\W\d]{3}", symbol):
        return None if symbol.lower() == "none" else worded(symbol)
    if "grade" in column.lower():
        return Qualifier(QualityCode.GRADE, symbol)
    return None if symbol == "NA" else Qualifier(QualityCode.SYMBOL, symbol)

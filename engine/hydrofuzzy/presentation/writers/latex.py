"""A table as LaTeX in the booktabs style. The text is ASCII, so any pdflatex document takes it."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator

from hydrofuzzy.core.wording import quoted
from hydrofuzzy.presentation.values import Table
from hydrofuzzy.presentation.writers import table_layout as layout
from hydrofuzzy.presentation.writers.delimited import printable

_MAX_FLOAT_ROWS = 40
"""A longer table runs over several pages."""
_LINE_LETTERS = 66
"""About how many letters fit the line of a standard class."""
_MAX_CELL_LETTERS = 36
_MAX_HEADING_LETTERS = 14

_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi - pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega"
)
_MATHS = {
    **{chr(code): f"\\{name}" for code, name in enumerate(_GREEK.split(), 0x3B1) if name != "-"},
    "Γ": r"\Gamma",
    "Δ": r"\Delta",
    "Θ": r"\Theta",
    "Λ": r"\Lambda",
    "Ξ": r"\Xi",
    "Π": r"\Pi",
    "Σ": r"\Sigma",
    "Φ": r"\Phi",
    "Ψ": r"\Psi",
    "Ω": r"\Omega",
    "\u03bf": "o",
    "−": "-",
    "<": "<",
    ">": ">",
    "|": "|",
    "≤": r"\leq",
    "≥": r"\geq",
    "≠": r"\neq",
    "≈": r"\approx",
    "±": r"\pm",
    "×": r"\times",
    "÷": r"\div",
    "·": r"\cdot",
    "√": r"\surd",
    "∞": r"\infty",
    "→": r"\rightarrow",
    "←": r"\leftarrow",
    "↑": r"\uparrow",
    "↓": r"\downarrow",
    "°": r"^\circ",
    "∑": r"\Sigma",
    "∂": r"\partial",
    "•": r"\bullet",
    "\u2032": "'",
}
_TEXT = {
    **{letter: f"\\{letter}" for letter in "&%$#_{}"},
    **{letter: f"\\ensuremath{{{code}}}" for letter, code in _MATHS.items()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    # After the end of a row, a bracket or a star would be read as its argument.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    '"': "''",
    "`": r"\`{}",
    "–": "{--}",
    "—": "{---}",
    "“": "{``}",
    "”": "{''}",
    "\u2018": "{`}",
    "\u2019": "{'}",
    "…": r"\ldots{}",
    "\xa0": "~",
    "\u202f": r"\,",
    "\u2009": r"\,",
    "\u2044": "/",
    "‰": r"\textperthousand{}",
    "†": r"\dag{}",
    "§": r"\S{}",
    "©": r"\copyright{}",
    "ß": r"\ss{}",
    "æ": r"\ae{}",
    "Æ": r"\AE{}",
    "œ": r"\oe{}",
    "Œ": r"\OE{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "ł": r"\l{}",
    "Ł": r"\L{}",
    "\u0131": r"\i{}",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)
_SCRIPTS = {"<super>": "textsuperscript", "<sub>": "textsubscript"}


def table_latex(table: Table) -> str:
    """Return the table for `\\input`. Its first line names the packages that it needs."""
    texts = layout.cell_texts(table)
    is_long = len(texts) > _MAX_FLOAT_ROWS
    formats, letters = _column_formats(table, texts)
    head = [r"\toprule", *_heading_lines(table), r"\midrule"]
    body = list(_body_lines(table, texts))
    caption = rf"\caption{{{escaped(table.caption)}}}"
    note = rf"\par\smallskip\noindent{{\footnotesize {escaped(table.footnote)}\par}}"
    notes = [note] if table.footnote else []
    packages = ["booktabs"]
    if is_long:
        packages.append("longtable")
        size = r"\scriptsize\setlength{\tabcolsep}{3pt}" if letters > _LINE_LETTERS else ""
        lines = [rf"\begingroup{size}", rf"\begin{{longtable}}{{{formats}}}", rf"{caption} \\"]
        lines += [*head, r"\endfirsthead", *head, r"\endhead", r"\bottomrule", r"\endfoot", *body]
        lines += [r"\end{longtable}", *notes, r"\endgroup"]
    else:
        grid = [rf"\begin{{tabular}}{{{formats}}}", *head, *body, r"\bottomrule", r"\end{tabular}"]
        if letters > _LINE_LETTERS:
            packages.append("graphicx")
            shrink = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
            grid = [shrink, *grid[:-1], f"{grid[-1]}}}"]
        lines = [r"\begin{table}[htbp]", r"\centering", caption, r"\smallskip", *grid]
        lines += [*notes, r"\end{table}"]
    return "\n".join([rf"% Needs \usepackage{{{','.join(packages)}}}", *lines, ""])


def latex_caution(table: Table) -> str:
    """Return a caution if the table has letters that pdflatex cannot set."""
    texts = [table.caption, table.footnote, *(column.heading for column in table.columns)]
    texts += [text for row in layout.cell_texts(table) for text in row]
    letters = dict.fromkeys(_letters(" ".join(texts)))
    lacking = quoted((letter for letter in letters if _letter(letter) is None), 6)
    return f"pdflatex has no letter for {lacking}, so the file has “?” there." if lacking else ""


def escaped(text: str) -> str:
    """Return LaTeX that sets this text as it is. A letter that it lacks becomes a question mark."""
    text = re.sub(r'(?<![^\s(\[])"(?=\S)', "“", text)
    code = "".join(_letter(letter) or "?" for letter in _letters(text))
    return re.sub("(?<!{)(?<!{-)-(?=-)", "-{}", code)


def _letters(text: str) -> list[str]:
    """Return each letter with any accents that follow it."""
    return re.findall(".[\u0300-\u036f]*", printable(text))


def _letter(letter: str) -> str | None:
    if letter in _TEXT or letter.isascii():
        return _TEXT.get(letter, letter)
    plain = unicodedata.normalize("NFKD", letter)
    if plain[-1] in _ACCENTS and len(plain) > 1:
        base = _letter(plain[:-1])
        return base and f"\\{_ACCENTS[plain[-1]]}{{{base}}}"
    if len(letter) > 1 or plain == letter:
        return None
    parts = [_letter(part) for part in plain]
    if None in parts:
        return None
    code = "".join(map(str, parts))
    script = _SCRIPTS.get(unicodedata.decomposition(letter).split()[0])
    return f"\\{script}{{{code}}}" if script else code


def _heading_parts(heading: str) -> list[str]:
    return textwrap.wrap(heading, _MAX_HEADING_LETTERS, break_long_words=False) or [""]


def _column_formats(table: Table, texts: list[list[str]]) -> tuple[str, int]:
    """Return the columns' formats, in which long text wraps, and the table's width in letters."""
    formats, letters = "", 0
    for c, (column, heading) in enumerate(zip(table.columns, layout.headings(table), strict=True)):
        longest = max(map(len, [*_heading_parts(heading), *(row[c] for row in texts)]))
        if longest > _MAX_CELL_LETTERS:
            longest = max(_MAX_CELL_LETTERS, _LINE_LETTERS // len(table.columns) * 4 // 3)
            formats += rf"p{{{min(longest / _LINE_LETTERS, 0.9):.2f}\linewidth}}"
        else:
            formats += "r" if column.is_numeric else "l"
        letters += longest + 3
    return formats, letters


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _heading_lines(table: Table) -> Iterator[str]:
    if groups := layout.group_headings(table):
        yield _line(
            rf"\multicolumn{{{span}}}{{c}}{{{escaped(name)}}}" if name else ""
            for name, span in groups
        )
        shared = (group for group in layout.column_groups(table) if len(group) > 1)
        yield " ".join(rf"\cmidrule(lr){{{group[0] + 1}-{group[-1] + 1}}}" for group in shared)
    yield _line(map(_heading, layout.headings(table), layout.right_aligned(table)))


def _heading(heading: str, is_right: bool) -> str:
    parts = [escaped(part) for part in _heading_parts(heading)]
    if len(parts) == 1:
        return parts[0]
    lines = r"\\".join(parts)
    return rf"\begin{{tabular}}[b]{{@{{}}{'r' if is_right else 'l'}@{{}}}}{lines}\end{{tabular}}"


def _body_lines(table: Table, texts: list[list[str]]) -> Iterator[str]:
    bold = layout.bold_rows(table)
    for r, row in enumerate(texts):
        if r == len(table.rows):
            yield r"\midrule"
        cells = map(escaped, row)
        yield _line(rf"\textbf{{{cell}}}" if cell and r in bold else cell for cell in cells)

"""The rules of a fuzzy model as tables: in numbers, and as IF–THEN sentences."""

from functools import cached_property

import numpy as np

from hydrofuzzy.comparison.explain.explained import ExplainedModel, evenly_spaced, rules_of
from hydrofuzzy.comparison.explain.memberships import half_widths
from hydrofuzzy.comparison.explain.notation import (
    placeholders,
    readable,
    short,
    transformation_note,
    transformed_names,
)
from hydrofuzzy.core.arrays import Floats, chunks
from hydrofuzzy.core.wording import sentences, with_unit
from hydrofuzzy.models.forms import linear_expression
from hydrofuzzy.presentation.values import Cell, Column, Style, Table

_LINGUISTIC_LABELS = ("very low", "low", "medium", "high", "very high")
_PERCENTILES = (10, 30, 70, 90)
_MAX_SUPPORT_ROWS = 20_000
_UNBOUNDED_WIDTH = 1e90
"""A membership function of an input that never varied has no width to speak of."""


def _linguistic_label(value: float, edges: Floats) -> str:
    """Return the word, from 'very low' to 'very high', for a value among percentiles.

    Rain is mostly zero, so that next to none would otherwise rank as medium.
    """
    is_slight = edges[0] == edges[1] and value - edges[0] < 0.05 * (edges[-1] - edges[0])
    return _LINGUISTIC_LABELS[0 if is_slight else np.searchsorted(edges, value)]


class RuleTables:
    """The tables of one fuzzy model's rules, which list the best supported first."""

    def __init__(self, explained: ExplainedModel) -> None:
        self._explained = explained
        self._estimator = explained.estimator
        self._rules = rules_of(self._estimator)
        self._centres = self._estimator.transformer.inverse_inputs(self._rules.centres)

    @cached_property
    def _support(self) -> Floats:
        """Each rule's mean normalised firing strength on the rows learnt, in percent."""
        data = self._explained.data
        x = self._estimator.model_inputs(evenly_spaced(data.x[data.learnt], _MAX_SUPPORT_ROWS))
        # In pieces, since a long record can have thousands of rules.
        sums = [self._rules.weights(x[rows]).sum(axis=0) for rows in chunks(len(x), 50)]
        return np.asarray(100 * np.sum(sums, axis=0) / len(x))

    @property
    def _support_note(self) -> str:
        count = int(self._explained.data.learnt.sum())
        sample = f"{_MAX_SUPPORT_ROWS:,} of " if count > _MAX_SUPPORT_ROWS else ""
        return f"Support is the mean firing strength on {sample}the {count:,} rows learnt."

    @property
    def order(self) -> list[int]:
        return [int(rule) for rule in np.argsort(-self._support, kind="stable")]

    def parameters(self) -> Table:
        """Return each rule's support, centres, widths and coefficients."""
        explained, rules = self._explained, self._rules
        target, names = transformed_names(explained)
        inverse = self._estimator.transformer.inverse_inputs
        half = half_widths(rules)
        widths = inverse(rules.centres + half) - inverse(rules.centres - half)
        columns = [Column("Rule", Style.COUNT), Column("Support (%)", Style.RATIO)]
        values = [self._support]
        for position, variable in enumerate(explained.used_inputs):
            columns += [
                Column(with_unit(part, variable.unit), variable.style, variable.name)
                for part in ("centre", "width")
            ]
            is_bounded = half[:, position] < _UNBOUNDED_WIDTH
            values += [
                self._centres[:, position],
                np.where(is_bounded, widths[:, position], np.nan),
            ]
            if rules.slopes is not None:
                columns.append(Column("slope", Style.RATIO, variable.name))
                values.append(rules.slopes[:, position])
        columns.append(Column("Constant", Style.READING))
        columns += [Column(f"of {name}", Style.READING, "Coefficient") for name in names]
        numbers = np.column_stack(values).tolist()
        rows: list[list[Cell]] = [
            [
                rule + 1,
                *(None if np.isnan(value) else value for value in numbers[rule]),
                *(float(short(value)) for value in rules.coefficients[rule]),
            ]
            for rule in self.order
        ]
        note = sentences(
            self._support_note,
            "A width is the full width at a membership of 0.5.",
            f"The constant and coefficients give {target}.",
        )
        name = f"Parameters {explained.method.label}"
        return Table(name, explained.title("Rule parameters"), columns, rows, note)

    def in_words(self) -> Table:
        """Return each rule as a sentence, whose words place its centres among the fitted rows."""
        explained = self._explained
        target, names = transformed_names(explained)
        steps = np.percentile(explained.data.typical[:, explained.used], _PERCENTILES, axis=0).T
        variables = explained.used_inputs
        rows: list[list[Cell]] = []
        for rule in self.order:
            clauses = (
                f"{variable.name} is {_linguistic_label(value, edges)} "
                f"(about {variable.text(value)})"
                for variable, edges, value in zip(
                    variables, steps, self._centres[rule].tolist(), strict=True
                )
            )
            line = linear_expression(
                self._rules.coefficients[rule], placeholders(len(names)), short
            )
            text = f"IF {' AND '.join(clauses)} THEN {target} = {readable(line, names)}"
            rows.append([rule + 1, float(self._support[rule]), text])
        columns = [
            Column("Rule", Style.COUNT),
            Column("Support (%)", Style.RATIO),
            Column("In words"),
        ]
        name = f"Rules {explained.method.label}"
        title = explained.title("The rules")
        return Table(name, title, columns, rows, transformation_note(explained))

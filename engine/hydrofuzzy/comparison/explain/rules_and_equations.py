"""A result's single model, explained by its equation or by its fuzzy rules."""

import numpy as np

from hydrofuzzy.comparison.explain.equations import basis_figures, equation_table, is_mars, terms_of
from hydrofuzzy.comparison.explain.explained import rules_of
from hydrofuzzy.comparison.explain.explanation import Breakdown, RowsExplanation, Stage
from hydrofuzzy.comparison.explain.memberships import membership_figures
from hydrofuzzy.comparison.explain.notation import placeholders, transformed_names
from hydrofuzzy.comparison.explain.rule_tables import RuleTables
from hydrofuzzy.models.estimator import Estimator
from hydrofuzzy.presentation.figure import Figure
from hydrofuzzy.presentation.values import Cell, Column, Style, Table


class SumExplanation(RowsExplanation[Estimator]):
    """The explanation of a basis expansion, as an equation."""

    def description(self) -> Table:
        return equation_table(self.explained)

    def figures(self) -> list[Figure]:
        return basis_figures(self.explained) if is_mars(self.explained) else []

    def stages(self) -> list[Stage]:
        form, terms = terms_of(self.explained)
        inputs = [variable.name for variable in self.explained.used_inputs]
        names = placeholders(len(inputs))
        links = [
            (index, term)
            for term, expression in enumerate(form.expressions(names, str))
            for index, name in enumerate(names)
            if name in expression
        ]
        nodes = [f"Term {number}" for number in range(1, len(terms) + 1)] or ["Constant"]
        combination = f"Sum,\n{self.model.transformer.transformation.label} scale"
        return [
            Stage(self.input_stage.heading, inputs),
            Stage("Terms", nodes, links),
            Stage("Combination", [combination]),
        ]

    def breakdown(self, time: np.datetime64) -> Breakdown:
        model, x = self.at(time)
        form, terms = terms_of(self.explained)
        target, _ = transformed_names(self.explained)
        values = (form.values(model.model_inputs(x))[0] * form.coefficients).tolist()
        rows: list[list[Cell]] = [["Constant", form.constant, ""]]
        for number, (value, term) in enumerate(zip(values, terms, strict=True), 1):
            if value:
                rows.append([f"Term {number}", value, term])
        columns = [
            Column("Part"),
            Column(f"Added to {target}", Style.of(self.run.target)),
            Column("Term"),
        ]
        return Breakdown(columns=columns, rows=rows, note=self.inputs_note(x))


class RulesExplanation(RowsExplanation[Estimator]):
    """The explanation of a fuzzy model, as IF–THEN rules."""

    has_breakdown = False

    def description(self) -> Table:
        return RuleTables(self.explained).in_words()

    def figures(self) -> list[Figure]:
        return membership_figures(self.explained)

    def stages(self) -> list[Stage]:
        inputs = self.input_stage.nodes
        shape = rules_of(self.model).shape.capitalize()
        return [
            self.input_stage,
            Stage(
                f"{shape} membership",
                [f"μ[{name}]" for name in inputs],
                links=[(index, index) for index in range(len(inputs))],
            ),
            Stage(
                "Linear rules", [f"Rule {rule + 1}" for rule in RuleTables(self.explained).order]
            ),
            Stage(
                "Combination",
                [f"Weighted mean,\n{self.model.transformer.transformation.label} scale"],
            ),
        ]

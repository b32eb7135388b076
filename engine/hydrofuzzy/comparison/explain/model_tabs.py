"""The tabs that show a fitted model of rows, in a study with or without dates."""

from functools import partial

from hydrofuzzy.comparison.explain.equations import equation_table
from hydrofuzzy.comparison.explain.explained import ExplainedModel
from hydrofuzzy.comparison.explain.rule_tables import RuleTables
from hydrofuzzy.study.tabs import Rows, Tab, TabHeading

WORKINGS = TabHeading("explanation", "How it works")
_tab = partial(Tab, heading=WORKINGS, of_model=True, slow=True)


def explanation_tabs(explained: ExplainedModel) -> list[Tab]:
    """Return the tabs that suit the model, in order and not yet built."""

    def rule_tables() -> Rows:
        tables = RuleTables(explained)
        return [[tables.parameters()], [tables.in_words()]]

    if explained.method.explained_by == "rules":
        return [_tab("rule_table", "Rule table", rule_tables)]
    if explained.method.explained_by == "equation":
        return [_tab("equation", "Equation", lambda: [[equation_table(explained)]])]
    return []

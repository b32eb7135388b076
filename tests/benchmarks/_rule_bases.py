"""What compact rule bases save in rules and cost in test NSE, in default studies."""

from dataclasses import replace

import numpy as np

from hydrofuzzy.kinds.registry import kind_named
from hydrofuzzy.study.periods import Period
from hydrofuzzy.workflows.run import run_study

from ._common import print_header, print_row, record

MODELS = {"forecast": ("gsetsk", "denfis-online", "anfis-sc"), "sediment": ("denfis", "anfis-fcm")}
RECORDS = {
    "runoff-juniata": "forecast",
    "runoff-meurthe": "forecast",
    "runoff-durance": "forecast",
    "sediment-fraser": "sediment",
    # These three played no part in the design of the rule.
    "runoff-pemigewasset": "forecast",
    "runoff-canning": "forecast",
    "sediment-missouri": "sediment",
}
EARLIER_GRIDS = {"gsetsk": {"width": [0.5, 0.45, 0.4, 0.35, 0.3, 0.25, 0.2, 0.15]}}
"""With these and the lowest error alone, tuning is that of version 0.3.0."""


def rules_and_nse(run, model):
    """The range of the rules, and the mean test NSE, over the scenarios."""
    results = [result for result in run.results if result.model == model]
    rules = sorted({result.rule_count for result in results})
    text = f"{rules[0]}–{rules[-1]}" if len(rules) > 1 else str(rules[0])
    return text, np.mean([result.scores(Period.TEST).nse for result in results])


def compact_rule_bases():
    print_header("Record", "Method", "Rules", "At lowest error", "Test NSE", "Change in NSE")
    for name, kind in RECORDS.items():
        data = record(name)
        study = replace(kind_named(kind).default_study(data), models=MODELS[kind])
        compact = run_study(data, study)
        lowest = run_study(data, replace(study, compact_rules=False, grids=EARLIER_GRIDS))
        for model in MODELS[kind]:
            rules, nse = rules_and_nse(compact, model)
            most_rules, other_nse = rules_and_nse(lowest, model)
            print_row(name, model, rules, most_rules, f"{nse:.3f}", f"{nse - other_nse:+.3f}")
    print()

"""The membership functions of a fuzzy model, as curves and as figures in the user's units."""

import math
from dataclasses import replace

import numpy as np

from hydrofuzzy.comparison.explain.explained import ExplainedModel, rules_of
from hydrofuzzy.core.arrays import Floats
from hydrofuzzy.core.wording import counted
from hydrofuzzy.models.forms import RuleBase
from hydrofuzzy.presentation.figure import DASHES, Figure, Layer
from hydrofuzzy.presentation.values import Style

LINE_COLOURS = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#332288",
    "#8c6d31",
)
_CROWD_COLOUR = "#8fc3e4"
_HALF_WIDTHS = {"gaussian": math.sqrt(2 * math.log(2)), "bell": 1.0, "triangle": 0.5}
_CURVED_OFFSETS = np.sinh(np.linspace(-2.4, 2.4, 49))
_STRAIGHT_OFFSETS = np.linspace(-1, 1, 17)


def half_widths(rules: RuleBase) -> Floats:
    """Return the distance from each centre to a membership of 0.5, as (n_rules, n_inputs)."""
    return _HALF_WIDTHS[rules.shape] * rules.widths


def outline_points(rules: RuleBase, low: Floats, high: Floats) -> Floats:
    """Return points that outline each membership function between `low` and `high`.

    They are on the model's scale, with shape (n_points, n_rules, n_inputs), and lie closest
    together about each centre, so that a narrow function keeps its peak.
    """
    offsets = _STRAIGHT_OFFSETS if rules.shape == "triangle" else _CURVED_OFFSETS
    offsets = np.concatenate([[-np.inf], offsets, [np.inf]])
    return np.asarray(np.clip(rules.centres + offsets[:, None, None] * rules.widths, low, high))


def grades_at(rules: RuleBase, points: Floats) -> Floats:
    """Return each function's grades at its own points, both as (n_points, n_rules, n_inputs)."""
    side_by_side = replace(
        rules,
        centres=rules.centres.reshape(1, -1),
        widths=rules.widths.reshape(1, -1),
        slopes=None if rules.slopes is None else rules.slopes.reshape(1, -1),
    )
    logs = side_by_side.log_memberships(points.reshape(len(points), -1))
    return np.exp(logs).reshape(points.shape)


def membership_figures(explained: ExplainedModel) -> list[Figure]:
    """Return a figure for each input, with all of its membership functions.

    A function that several rules share is drawn once. If there are too many to tell apart by
    colour, they are drawn alike, with a mark at each centre.
    """
    estimator = explained.estimator
    rules = rules_of(estimator)
    points = outline_points(
        rules, *estimator.model_inputs(np.array([estimator.low, estimator.high]))
    )
    grades = grades_at(rules, points)
    x = estimator.transformer.inverse_inputs(points)
    figures = []
    for position, variable in enumerate(explained.used_inputs):
        sharing = _rules_by_function(rules, position)
        firsts = [group[0] for group in sharing]
        xs, ys = x[:, firsts, position].T, grades[:, firsts, position].T
        if len(sharing) <= len(LINE_COLOURS):
            styles = [
                _legend(group, place, len(rules.centres)) for place, group in enumerate(sharing)
            ]
            layers = [
                Layer("line", label, xs[k], ys[k], LINE_COLOURS[style], style % len(DASHES))
                for k, (label, style) in enumerate(styles)
            ]
        else:
            centres = estimator.transformer.inverse_inputs(rules.centres)[firsts, position]
            layers = [
                Layer("line", "", joined(xs), joined(ys), _CROWD_COLOUR),
                Layer("marks", "", centres, np.ones(len(centres)), LINE_COLOURS[0], symbol="v"),
            ]
        figures.append(
            Figure(
                name=f"Membership functions {position + 1} {explained.method.label}",
                title=f"{variable.title}: {counted(len(sharing), 'membership function')}",
                x_label=variable.label,
                y_label="Membership",
                layers=layers,
                from_zero=True,
                y_style=Style.RATIO,
            )
        )
    return figures


def joined(curves: Floats) -> Floats:
    """Return curves of shape (n_curves, n_points) as one line, with a break after each."""
    return np.pad(curves, ((0, 0), (0, 1)), constant_values=np.nan).ravel()


def _rules_by_function(rules: RuleBase, position: int) -> list[list[int]]:
    """Return the rules that share each of an input's functions, from the lowest centre up."""
    parts = [part for part in (rules.centres, rules.widths, rules.slopes) if part is not None]
    sharing: dict[tuple[float, ...], list[int]] = {}
    for rule in range(len(rules.centres)):
        sharing.setdefault(tuple(part[rule, position] for part in parts), []).append(rule)
    return [sharing[parameters] for parameters in sorted(sharing)]


def _legend(rules: list[int], place: int, rule_count: int) -> tuple[str, int]:
    """Return a function's label and the number of its style, which agree for all inputs."""
    if rule_count > len(LINE_COLOURS):
        return f"MF {place + 1} ({counted(len(rules), 'rule')})", place
    return f"Rule{'s' * (len(rules) > 1)} {', '.join(str(rule + 1) for rule in rules)}", rules[0]

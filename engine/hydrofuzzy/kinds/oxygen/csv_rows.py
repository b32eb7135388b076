"""The rows of an oxygen study's scores.csv and predictions.csv."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hydrofuzzy.core.arrays import Floats
from hydrofuzzy.core.wording import iso_times
from hydrofuzzy.kinds.oxygen.daily_minimum.result import MinimumResult
from hydrofuzzy.kinds.oxygen.daily_minimum.views import MinimumVerification
from hydrofuzzy.kinds.oxygen.fuzzy import risk
from hydrofuzzy.kinds.oxygen.fuzzy.regression import PERSISTENCE
from hydrofuzzy.kinds.oxygen.fuzzy_views.lead_results import PERIOD_LABELS, LeadResults
from hydrofuzzy.kinds.oxygen.results import FuzzyResult
from hydrofuzzy.models.fuzzy.positions import KERNEL, LEFT, RIGHT
from hydrofuzzy.presentation.values import Cell
from hydrofuzzy.stats.scores import Scores, score
from hydrofuzzy.study.periods import Period
from hydrofuzzy.study.tabs import KEY_COLUMNS, CsvRows, column_rows

_SCORES = (
    *KEY_COLUMNS,
    "n",
    "rmse",
    "mae",
    "nse",
    "total_rmse",
    "aic",
    "total_aic",
    "d2",
    "brier",
    "brier_base_rate",
    "brier_climatology",
    "minimum_rmse",
    "coverage",
)
_PREDICTIONS = (
    "time",
    *KEY_COLUMNS,
    "observed",
    "predicted",
    "lower",
    "upper",
    "extrapolated",
    "possibility",
    "necessity",
    "share_below",
    "breach_probability",
    "observed_minimum",
    "predicted_minimum",
)


def predicted_minima(result: FuzzyResult, numbers: Floats, today: Floats) -> Floats:
    """Return a regression's daily minima in mg/L. `today` has those of the issue days."""
    if result.method is PERSISTENCE:
        return today
    return np.maximum(result.excursion_model.predict_minimum(numbers), 0)


def _fuzzy_minima(lead: LeadResults, result: FuzzyResult) -> Floats:
    today = lead.run.review.assessment.minima_on(
        result.periods.step.shift(result.times, -lead.lead)
    )
    return predicted_minima(result, result.predicted, today)


def _needs_baseline(verification: MinimumVerification, leads: Sequence[LeadResults]) -> bool:
    """Return whether no regression at the same lead supplies the persistence baseline."""
    return all(lead.lead != verification.result.lead for lead in leads)


def _key(result: FuzzyResult | MinimumResult) -> dict[str, Any]:
    return {"model": result.method.name, "scenario": result.scenario, "lead": result.lead}


def _minimum_scores(scores: Scores) -> dict[str, Cell]:
    return {
        "n": scores.n,
        "rmse": scores.rmse,
        "mae": scores.mae,
        "nse": scores.nse,
        "minimum_rmse": scores.rmse,
    }


def score_rows(forecasts: Sequence[MinimumVerification], leads: Sequence[LeadResults]) -> CsvRows:
    """Yield the header and rows of scores.csv."""
    rows: list[dict[str, Cell]] = []
    for verification, period in (
        (verification, period) for verification in forecasts for period in PERIOD_LABELS
    ):
        scores = verification.result.scores(period, verification.limit, verification.interval)
        shared = _key(verification.result) | {
            "period": period.value,
            "brier_base_rate": scores.brier_base_rate,
            "brier_climatology": scores.brier_climatology,
        }
        model_scores = {"brier": scores.brier, "coverage": scores.coverage}
        rows.append(shared | _minimum_scores(scores.model) | model_scores)
        if _needs_baseline(verification, leads):
            baseline = {"model": PERSISTENCE.name, "brier": scores.brier_persistence}
            rows.append(shared | _minimum_scores(scores.baseline) | baseline)
    for lead in leads:
        rows += [_fuzzy_scores(lead, r, period) for r in lead.models for period in PERIOD_LABELS]
    yield _SCORES
    for row in rows:
        yield [row.get(name) for name in _SCORES]


def _fuzzy_scores(lead: LeadResults, result: FuzzyResult, period: Period) -> dict[str, Cell]:
    scores = result.scores(period)
    brier_scores = result.brier_scores(lead.limit, period)
    rows = result.scored(period)
    return _key(result) | {
        "period": period.value,
        "n": scores.days,
        "rmse": scores.pooled.rmse,
        "mae": scores.pooled.mae,
        "nse": scores.pooled.nse,
        "total_rmse": scores.total_rmse,
        "aic": scores.aic(),
        "total_aic": scores.total_aic(),
        "d2": scores.diamond_distance,
        "brier": brier_scores.model,
        "brier_base_rate": brier_scores.base_rate,
        "brier_climatology": brier_scores.climatology,
        "minimum_rmse": score(
            result.observed_minimum[rows], _fuzzy_minima(lead, result)[rows]
        ).rmse,
    }


def _days(result: FuzzyResult | MinimumResult) -> dict[str, Any]:
    tested = result.periods.rows(result.times, Period.TEST)
    return {
        "time": np.array(iso_times(result.times)),
        "period": np.where(tested, Period.TEST.value, Period.TRAIN.value),
    }


def prediction_rows(
    forecasts: Sequence[MinimumVerification], leads: Sequence[LeadResults]
) -> CsvRows:
    """Yield the header and rows of predictions.csv."""
    yield _PREDICTIONS
    for verification in forecasts:
        result = verification.result
        lower, upper = result.forecast.bounds(verification.interval)
        shared = _days(result) | {"observed": result.observed, "observed_minimum": result.observed}
        model_columns = {
            "predicted": result.forecast.expected,
            "predicted_minimum": result.forecast.expected,
            "lower": lower,
            "upper": upper,
            "extrapolated": result.forecast.extrapolated.astype(int),
            "breach_probability": verification.probabilities,
        }
        models = {result.method.name: model_columns}
        if _needs_baseline(verification, leads):
            models[PERSISTENCE.name] = {
                "predicted": result.baseline,
                "predicted_minimum": result.baseline,
                "extrapolated": np.zeros(len(result.times), int),
            }
        for name, columns in models.items():
            shown = {key: values[result.in_season] for key, values in (shared | columns).items()}
            yield from column_rows(_PREDICTIONS, shown | _key(result) | {"model": name})
    for lead in leads:
        for fuzzy in lead.models:
            yield from column_rows(_PREDICTIONS, _fuzzy_columns(lead, fuzzy))


def _fuzzy_columns(lead: LeadResults, result: FuzzyResult) -> dict[str, Any]:
    numbers = result.predicted
    return {
        **_key(result),
        **_days(result),
        "observed": result.observed[:, KERNEL],
        "predicted": numbers[:, KERNEL],
        "lower": numbers[:, LEFT],
        "upper": numbers[:, RIGHT],
        "extrapolated": result.extrapolated.astype(int),
        "possibility": risk.possibility(numbers, lead.limit),
        "necessity": risk.necessity(numbers, lead.limit),
        "share_below": risk.share_below(numbers, lead.limit, lead.run.study.median),
        "breach_probability": result.excursion_model.probability(numbers, lead.limit),
        "observed_minimum": result.observed_minimum,
        "predicted_minimum": _fuzzy_minima(lead, result),
    }

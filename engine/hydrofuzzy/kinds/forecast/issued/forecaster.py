"""One issued forecast for each lead, from checked inputs, and What if."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from hydrofuzzy.comparison.flood_scores import flood_threshold
from hydrofuzzy.comparison.issuing import NoRecentInputs, issue_time
from hydrofuzzy.comparison.ranking import answering, order_on_validation, rankings_by_lead
from hydrofuzzy.comparison.reprediction import repredict, why_no_forecast
from hydrofuzzy.comparison.response import assumed, forecastable
from hydrofuzzy.comparison.results import Result
from hydrofuzzy.core.arrays import Times
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.notes import Note
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.core.times import as_time
from hydrofuzzy.core.wording import sentences
from hydrofuzzy.kinds.forecast.issued.forcing import (
    forcing_forecasts,
    points,
    what_if_forcing,
)
from hydrofuzzy.kinds.forecast.issued.inputs import IssueInputs
from hydrofuzzy.kinds.forecast.issued.station_forecast import (
    LeadForecast,
    ModelOnScenario,
    Point,
    StationForecast,
    WarningLevel,
    WhatIf,
)
from hydrofuzzy.kinds.forecast.results import ForecastRun
from hydrofuzzy.models.recession import Recession
from hydrofuzzy.series.forecast_matching import forecast_for_issue
from hydrofuzzy.series.forecasts import ForecastInputs
from hydrofuzzy.series.lagged_table import series_of
from hydrofuzzy.series.series import Series, find, of_quantity
from hydrofuzzy.series.site import Rating
from hydrofuzzy.series.units import Quantity, convert, convertible
from hydrofuzzy.study.after_test import after_test_mark
from hydrofuzzy.study.new_data import NewData
from hydrofuzzy.study.periods import Period

_MIN_INFLATION = 1.25
"""An estimate errs most when the river does something new, which a silent gauge hides."""
_MIN_FLOOD_STEPS = 5
_RECENT_STEPS = 14
_MAX_RATING_ERROR = 0.03
"""A rating is the target's own if it gives its flow, from a stage, this closely."""


class StationForecaster:
    """The models of one station at one issue time, and the forecast that they issue.

    The study's answer model, or else the best on validation, issues each lead, unless a dead gauge
    hampers it more than another.
    """

    def __init__(self, fitted: ForecastRun, new: NewData, progress: Progress) -> None:
        self._fitted = fitted
        self._new = new
        self._step = fitted.periods.step
        self.issued = issue_time(fitted, new)
        self.inputs = IssueInputs(fitted, new, self.issued)
        self.measured = find(self.inputs.accepted_data, fitted.study.target)
        self.forcing = forecast_for_issue(
            new.forecasts, new.data, self._step, self.measured.name, self.issued
        )
        self._levels = _levels(fitted)
        self._test_scores = {
            entry.result: entry.test
            for ranking in rankings_by_lead(fitted)
            for entry in ranking.entries
        }
        self._predicted: dict[Result, Result] = {}
        self._inflation: dict[Result, float] = {}
        self.issuing: list[Result] = []
        """The fitted result of each lead that has a forecast."""
        self._stands_in_for: dict[Result, Note] = {}
        refused = []
        for lead in sorted({result.lead for result in fitted.results} - {0}):
            progress.check()
            if note := self._choose(lead):
                refused.append(note)
        if not self.issuing:
            reason = (
                sentences(*map(str, dict.fromkeys(refused)))
                or "This study has no lead to forecast."
            )
            if self.inputs.has_recent_input:
                raise Refusal(reason)
            raise NoRecentInputs(reason, self.issued, self.inputs.last_input_time())
        self.forecast = self._forecast(tuple(dict.fromkeys(refused)))

    def _choose(self, lead: int) -> Note | None:
        """Choose the model that issues a lead, or return why none can."""
        results = [r for r in self._fitted.results if r.lead == lead and r.method.ranked]
        if not results:
            return None
        ordered = order_on_validation(results)[0]
        first_choice = answering(ordered, self._fitted.study)
        ranked = list(dict.fromkeys([first_choice, *ordered, *results]))
        chosen = next(filter(self._can_issue, ranked), None)
        if chosen is None:
            return why_no_forecast(
                replace(self._fitted, data=self.inputs.accepted_data), first_choice, self.issued
            )
        if self._estimates_in(chosen):
            able = (r for r in ranked if not self._estimates_in(r))
            other = next(filter(self._can_issue, able), None)
            if other and self._width(other) < self._width(chosen):
                chosen = other
        self.issuing.append(chosen)
        if chosen is not first_choice:
            self._stands_in_for[chosen] = ModelOnScenario(first_choice.model, first_choice.scenario)
        return None

    def _can_issue(self, result: Result) -> bool:
        """Return whether the model has a forecast, and one that passes the recession guard."""
        repredicted = self.predicted(result)
        if (row := self._row(repredicted)) is None:
            return False
        if self.measured.quantity is not Quantity.DISCHARGE:
            return True
        past = self._fitted.target
        rows = past.times < as_time(self._fitted.periods.test_from)
        later = past.at(self._step.shift(past.times[rows], result.lead), self._step)
        recession = Recession.of_all_flows(past.values[rows], later)
        latest = self.measured.at(np.array([self.issued]), self._step)
        return not (recession and recession.is_implausible(repredicted.predicted[[row]], latest)[0])

    def _row(self, result: Result, earlier: int = 0) -> int | None:
        """Return the row of this issue, or of the one that is `earlier` by some steps."""
        time = self._step.shift(np.array([self.issued]), result.lead - earlier)[0]
        rows = np.flatnonzero(result.times == time)
        return int(rows[0]) if len(rows) else None

    def _width(self, result: Result) -> float:
        repredicted = self.predicted(result)
        lower, upper = repredicted.bounds
        return float((upper - lower)[self._row(repredicted)])

    def _estimates_in(self, result: Result) -> list[str]:
        needed = series_of(result.estimator.needed_inputs(self.measured.name))
        return [name for name in needed if name in self.inputs.estimated and result.lead]

    def _repredict(
        self, result: Result, data: Sequence[Series], forcing: ForecastInputs | None
    ) -> Result:
        """Repredict a result from the start of the test period, from which its intervals adapt."""
        since = as_time(self._fitted.periods.test_from) if result.lead else None
        return repredict(self._fitted, result, data, forcing, since)

    def predicted(self, result: Result) -> Result:
        """Return a result repredicted, with a wider interval if it uses an estimated input."""
        if result not in self._predicted:
            data = self.inputs.filled() if self._estimates_in(result) else self.inputs.accepted_data
            repredicted = self._repredict(result, data, self.forcing)
            self._inflation[result] = self._inflation_of(result, repredicted)
            self._predicted[result] = self._inflated(result, repredicted)
        return self._predicted[result]

    def _inflation_of(self, result: Result, repredicted: Result) -> float:
        """Return the factor on the spread that adds the estimated inputs' errors to the model's."""
        row = self._row(repredicted)
        names = self._estimates_in(result)
        distribution = repredicted.distribution
        if row is None or not names or distribution is None:
            return 1.0
        spreads = [distribution.spread[row]]
        shift = 0.0
        for name in names:
            raised = self._repredict(result, self.inputs.filled(raised=name), self.forcing)
            if (same := self._row(raised)) is not None and raised.spread is not None:
                shift += abs(raised.predicted[same] - repredicted.predicted[row])
                spreads.append(raised.spread[same])
        low, high = distribution.conformal.quantiles()
        model_spread = max(spreads)
        total = np.hypot(model_spread, shift / max((high - low) / 2, 1e-12))
        return (
            float(max(total, _MIN_INFLATION * model_spread) / distribution.spread[row])
            if distribution.spread[row]
            else 1.0
        )

    def _inflated(self, result: Result, repredicted: Result) -> Result:
        if not self._estimates_in(result):
            return repredicted
        observed = self.measured.at(repredicted.times, self._step)
        repredicted = replace(repredicted, observed=observed, scored=np.isfinite(observed))
        if repredicted.spread is None or (row := self._row(repredicted)) is None:
            return repredicted
        spread = repredicted.spread.copy()
        spread[row] *= self._inflation[result]
        return replace(repredicted, spread=spread)

    def without_estimates(self, result: Result) -> Result:
        """Return a result repredicted from measurements alone, for a version that is kept."""
        if self._estimates_in(result):
            return self._repredict(result, self.inputs.accepted_data, self.forcing)
        return self.predicted(result)

    def _forecast(self, refused: tuple[Note, ...]) -> StationForecast:
        fitted = self._fitted
        study = self._fitted.study
        target = self.measured
        leads = [self._lead(result, self.predicted(result)) for result in self.issuing]
        if suspect := self.inputs.suspect_in_use:
            leads = self._with_alternative(
                leads, IssueInputs(fitted, self._new, self.issued, suspect)
            )
        steps = max(_RECENT_STEPS, 2 * leads[-1].lead)
        recent = self._step.times(
            self._step.keys(np.array([self.issued])) - self._step.count * np.arange(steps, -1, -1)
        )
        rain = next(iter(of_quantity(self.inputs.accepted_data, Quantity.PRECIPITATION)), None)
        rating, rated_unit = _rating(fitted, self._new.all_series)
        return StationForecast(
            station=study.station,
            target=target.name,
            quantity=target.quantity,
            unit=target.unit,
            step=self._step,
            issued=self.issued,
            interval=float(study.interval),
            revision=fitted.revision,
            synthetic=fitted.synthetic,
            levels=self._levels,
            has_user_levels=study.chance_level is not None,
            leads=tuple(leads),
            measured=points(recent, target.at(recent, self._step)),
            inputs=self.inputs.states(),
            rain=points(recent, rain.at(recent, self._step)) if rain else (),
            rain_unit=rain.unit if rain else "",
            forcing=forcing_forecasts(
                fitted, self.issuing, self.inputs.filled(), self.forcing, self.issued
            ),
            assumed=self._assumed(),
            previous=self._previous(recent[-2:-1]),
            rating=rating,
            rated_unit=rated_unit,
            refused=refused,
        )

    def _assumed(self) -> tuple[Note, ...]:
        """Return what the longest lead assumed, which covers shorter leads with the same inputs."""
        longest = {forecastable(result) or result.model: result for result in self.issuing}
        per_model = (
            assumed(self._fitted, result, self.forcing, self.issued) for result in longest.values()
        )
        return tuple(dict.fromkeys(note for notes in per_model for note in notes))

    def _lead(self, result: Result, repredicted: Result) -> LeadForecast:
        row = self._row(repredicted)
        assert row is not None
        probabilities = [float(repredicted.exceedance(level.value)[row]) for level in self._levels]
        nse = (self._test_scores.get(result) or result.scores(Period.TEST)).nse
        return LeadForecast(
            lead=result.lead,
            time=repredicted.times[row],
            model=result.model,
            variant_of=result.variant_of,
            scenario=result.scenario,
            predicted=float(repredicted.predicted[row]),
            interval=_bounds(repredicted, row, self._fitted.study.interval),
            interquartile_range=_bounds(repredicted, row, 50.0),
            exceedance_probabilities=tuple(probabilities)
            if np.isfinite(probabilities).all()
            else (),
            extrapolated=bool(repredicted.extrapolated[row]),
            flood_error=self._flood_error(result),
            stands_in_for=self._stands_in_for.get(result),
            previous=self._earlier_forecast(result.lead),
            test_nse=nse if isinstance(nse, float) else None,
            is_marked=bool(after_test_mark(self._fitted.study, result.model)),
        )

    def _flood_error(self, result: Result) -> float | None:
        """Return the out-of-sample mean absolute error in floods.

        Floods are above the lowest level or, if that is too rare, the 95th percentile. Past errors
        were made with measured inputs, so a forecast from estimated inputs gets None.
        """
        if self._estimates_in(result):
            return None
        rows = result.scored & ~result.rows(Period.TRAIN) & (result.times <= self.issued)
        observed = result.observed[rows]
        predicted = result.predicted[rows]
        if len(observed) < _MIN_FLOOD_STEPS:
            return None
        floods = observed >= self._levels[0].value
        if floods.sum() < _MIN_FLOOD_STEPS:
            floods = observed >= np.percentile(observed, 95)
        return float(abs(predicted - observed)[floods].mean())

    def _earlier_forecast(self, lead: int) -> float | None:
        for result in self.issuing:
            repredicted = self.predicted(result)
            if (
                result.lead > lead
                and (row := self._row(repredicted, result.lead - lead)) is not None
            ):
                return float(repredicted.predicted[row])
        return None

    def _previous(self, issued: Times) -> tuple[Point, ...]:
        """Return the forecast that the same models give from the step before."""
        earlier = []
        for repredicted in map(self.predicted, self.issuing):
            if (row := self._row(repredicted, earlier=1)) is not None:
                earlier.append(Point(repredicted.times[row], float(repredicted.predicted[row])))
        return (*points(issued, self.measured.at(issued, self._step)), *earlier) if earlier else ()

    def _with_alternative(
        self, leads: Sequence[LeadForecast], without: IssueInputs
    ) -> list[LeadForecast]:
        data = without.filled()
        alternatives = []
        for lead, result in zip(leads, self.issuing, strict=True):
            repredicted = self._repredict(result, data, self.forcing)
            row = self._row(repredicted)
            value = None if row is None else float(repredicted.predicted[row])
            alternatives.append(replace(lead, without_suspect=value))
        return alternatives

    def typed_forecast(self, amounts: Mapping[str, Sequence[float]]) -> ForecastInputs:
        typed = what_if_forcing(self.forecast, WhatIf(amounts=amounts), self.inputs.accepted_data)
        if typed is None:
            raise Refusal("No amount was typed.")
        return typed

    def what_if(self, what_if: WhatIf, progress: Progress) -> StationForecast:
        """Return the forecast under other forcing. It is never issued."""
        issued = self.forecast
        data = self.inputs.filled()
        forcing = what_if_forcing(issued, what_if, data)
        leads = []
        for result, issued_lead in zip(self.issuing, issued.leads, strict=True):
            progress.check()
            used = data if self._estimates_in(result) else self.inputs.accepted_data
            repredicted = self._inflated(result, self._repredict(result, used, forcing))
            leads.append(replace(self._lead(result, repredicted), previous=issued_lead.previous))
        return replace(
            issued,
            leads=tuple(leads),
            forcing=forcing_forecasts(self._fitted, self.issuing, data, forcing, self.issued),
            assumed=(),
            what_if=what_if,
        )


def _bounds(result: Result, row: int, level: float) -> tuple[float, float] | None:
    if (distribution := result.distribution) is None:
        return None
    lower, upper = (float(bound[row]) for bound in distribution.at_level(level).bounds())
    return (lower, upper) if np.isfinite(lower + upper) else None


def _levels(run: ForecastRun) -> tuple[WarningLevel, ...]:
    if run.study.levels:
        return tuple(WarningLevel(name, float(value)) for name, value in run.study.rising_levels)
    return (
        WarningLevel(
            "high water" if run.study.threshold is None else "flood", float(flood_threshold(run))
        ),
    )


def _rating(run: ForecastRun, data: Sequence[Series]) -> tuple[Rating | None, str]:
    """Return the target gauge's own rating curve, and the unit that it gives."""
    target = run.target
    ratings = run.study.site.ratings
    if target.quantity is Quantity.STAGE:
        return ratings.get(target.name), "m³/s"
    if "m³/s" not in convertible(target.unit):
        return None, ""
    for stage in (series for series in data if series.name in ratings):
        rating = ratings[stage.name]
        rating = replace(rating, a=convert(rating.a, "m³/s", target.unit))
        rated = rating.flow(stage.at(target.times, run.periods.step))
        both = np.isfinite(rated) & (target.values > 0)
        if both.any() and np.median(abs(rated[both] / target.values[both] - 1)) < _MAX_RATING_ERROR:
            return rating, stage.unit
    return None, ""

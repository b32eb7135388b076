"""A forecast study on new data: the issued forecast, with every model's beside it."""

from dataclasses import replace

from hydrofuzzy.comparison.flood_scores import flood_threshold
from hydrofuzzy.comparison.issuing import IssuedForecast, issue_of, with_longer_test
from hydrofuzzy.comparison.ranking import rankings_by_lead
from hydrofuzzy.comparison.results import Comparison
from hydrofuzzy.comparison.views.forecasts import AppliedComparison, result_key
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.core.wording import counted, listed, sentences, time_text
from hydrofuzzy.kinds.forecast.issued.forecaster import StationForecaster
from hydrofuzzy.kinds.forecast.issued.hydrograph import hydrograph
from hydrofuzzy.kinds.forecast.issued.input_notes import accepted_note, input_qc_note, inputs_table
from hydrofuzzy.kinds.forecast.issued.views import (
    forecast_table,
    headline,
    issued_columns,
    probability_columns,
)
from hydrofuzzy.kinds.forecast.results import ForecastRun
from hydrofuzzy.presentation.figure import Figure
from hydrofuzzy.presentation.values import Cell, Table
from hydrofuzzy.study.new_data import NewData
from hydrofuzzy.study.tabs import Tab, View


class AppliedStation(AppliedComparison):
    """A forecast study applied to new data, with the station's issued forecast."""

    forecaster: StationForecaster

    def __init__(
        self, fitted: ForecastRun, new: NewData, forecaster: StationForecaster, progress: Progress
    ) -> None:
        self.forecaster = forecaster
        self.decisions = forecaster.inputs.new_decisions
        progress.start(len(fitted.results))
        results = []
        for result in fitted.results:
            results.append(forecaster.predicted(result))
            progress.advance(1)
        run = replace(fitted, data=forecaster.inputs.accepted_data, results=tuple(results))
        issue = issue_of(run, new, forecaster.issued, flood_threshold(fitted), forecaster.forcing)
        super().__init__(fitted, issue, rankings_by_lead(fitted))
        by_key = {result_key(issued.result): issued for issued in issue.forecasts}
        issuing = [by_key[result_key(result)] for result in forecaster.issuing]
        self.best = [*(issued for issued in self.best if not issued.result.lead), *issuing]
        self._note = input_qc_note(forecaster.forecast)

    def summary(self) -> list[tuple[str, str]]:
        forecast = self.forecaster.forecast
        answer = headline(forecast)
        lines = super().summary()
        if self.has_usable_model:
            lines.insert(0, (answer.text, answer.detail))
        if forecast.assumed:
            lines.append(("", sentences(*map(str, forecast.assumed))))
        if self._note:
            lines.append(("Check the inputs.", self._note))
        if accepted := accepted_note(forecast):
            lines.append(("", accepted))
        if earlier := self.forecaster.inputs.earlier_rejections:
            named = listed((f"“{d.series}” on {time_text(d.time)}" for d in reversed(earlier)), 3)
            count = counted(len(earlier), "earlier value")
            lines.append(("", sentences(f"The checks set aside {count}: {named}.")))
        return lines

    def headlines(self, tab_code: str) -> list[tuple[str, str]]:
        return list(dict.fromkeys([*self.summary()[:1], *self.warnings]))

    @property
    def has_usable_model(self) -> bool:
        return len(self.warnings) < len(self.forecaster.issuing)

    @property
    def warnings(self) -> list[tuple[str, str]]:
        """A warning for each lead that is issued by a model which failed its test."""
        keys = map(result_key, self.forecaster.issuing)
        return [self.unusable[key] for key in keys if key in self.unusable]

    def tabs(self, view: View) -> list[Tab]:
        return [Tab("all_models", "Every model", lambda: [[self.table()]])]

    def tables(self, view: View, progress: Progress) -> list[Table]:
        forecast = self.forecaster.forecast
        return [self.table(), forecast_table(forecast), inputs_table(forecast)]

    def report_figures(self) -> list[Figure]:
        return [replace(hydrograph(self.forecaster.forecast), name="Issued forecast")]

    def report_tables(self, view: View) -> list[Table]:
        forecast = self.forecaster.forecast
        return [forecast_table(forecast), inputs_table(forecast)]

    def labels(self, model_forecast: IssuedForecast) -> dict[str, Cell]:
        forecast = self.forecaster.forecast
        labels = super().labels(model_forecast)
        labels |= {
            "station": forecast.station,
            "level": forecast.level_name(float(model_forecast.predicted[-1]))
            if model_forecast.result.lead
            else "",
            "note": sentences(str(labels["note"]), self._note),
        }
        issued = [lead for lead in forecast.leads if lead.lead == model_forecast.result.lead]
        if issued and model_forecast in self.best:
            return (
                labels
                | issued_columns(forecast, issued[0])
                | probability_columns(forecast, issued[0].exceedance_probabilities)
            )
        others = issued_columns(forecast, forecast.leads[0]) | probability_columns(forecast, ())
        return labels | dict.fromkeys(name for name in others if name not in labels)

    def next_version(self) -> Comparison:
        results = tuple(map(self.forecaster.without_estimates, self.fitted.results))
        return with_longer_test(self.fitted, replace(self.run, results=results))

"""One station's issued forecast as a headline, a table and rows of a file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from hydrofuzzy.comparison.views.forecasts import probability_text
from hydrofuzzy.core.wording import listed, sentences, with_unit
from hydrofuzzy.kinds.forecast.issued.input_notes import input_qc_note, reading
from hydrofuzzy.kinds.forecast.issued.station_forecast import AT_RISK, LeadForecast, StationForecast
from hydrofuzzy.models.methods.baselines import PERSISTENCE
from hydrofuzzy.presentation.values import (
    Cell,
    Column,
    Style,
    Table,
    rounded,
    rounded_style,
    rounded_text,
)
from hydrofuzzy.series.step import Step
from hydrofuzzy.study.usability import failure_sentence

LEVEL_COLOURS = ("#f0c94a", "#e69f00", "#c8401a")
_FIGURES = 3
"""The significant figures of an issued flow."""
_LIKELY = 0.5
_MIN_REPORTED_PROBABILITY = 0.05
_SEVERITY_WORDS = ("minor", "moderate", "major", "severe", "record")
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def weekday(time: np.datetime64) -> str:
    """Return the English name of the day, whatever the locale."""
    return _WEEKDAYS[_moment(time).weekday()]


def date_text(time: np.datetime64, step: Step, year: bool = False) -> str:
    """'Tuesday 3 March', with the hour where the step is shorter than a day."""
    moment = _moment(time)
    month = _MONTHS[moment.month - 1]
    if step.unit == "M":
        return f"{month} {moment.year}"
    text = f"{weekday(time)} {moment.day} {month}"
    if year:
        text += f" {moment.year}"
    return f"{text}, {moment:%H:%M}" if step.unit == "s" else text


def when_text(forecast: StationForecast, time: np.datetime64) -> str:
    """Return a time in words. A day within the next week goes by its name alone."""
    if time - forecast.issued >= np.timedelta64(7, "D"):
        return date_text(time, forecast.step)
    return f"{weekday(time)} {_moment(time):%H:%M}" if forecast.step.unit == "s" else weekday(time)


def _moment(time: np.datetime64) -> datetime:
    moment: datetime = time.astype("datetime64[s]").item()
    return moment


def capitalised(text: str) -> str:
    """Return the text with its first letter in upper case, and the rest unchanged."""
    return text[:1].upper() + text[1:]


def severity(forecast: StationForecast, level: int) -> int:
    """An index of LEVEL_COLOURS, by which stations with different levels are compared."""
    count = len(forecast.levels)
    if count == 1:
        return 1 if forecast.has_user_levels else 0
    return round(level * 2 / (count - 1))


def event_text(forecast: StationForecast, level: int) -> str:
    """'moderate flooding', 'high water' or 'the alarm level'."""
    name = forecast.levels[level].name
    if name.casefold() in _SEVERITY_WORDS:
        return f"{name.casefold()} flooding"
    if not forecast.has_user_levels:
        return name
    return f"reaching the {name.removesuffix(' level')} level"


def number_text(forecast: StationForecast, value: float) -> str:
    """Return a value of the target, rounded as it is issued."""
    return rounded_text(value, _FIGURES, forecast.unit, forecast.is_stage)


def amount_text(forecast: StationForecast, value: float) -> str:
    """Return a rounded value of the target with its unit."""
    return f"{number_text(forecast, value)} {forecast.unit}".strip()


def value_text(forecast: StationForecast, value: float) -> str:
    """Return a value with its unit, and its stage or flow if there is a rating."""
    text = amount_text(forecast, value)
    if (rated := forecast.rated(value)) is None:
        return text
    unit = forecast.rated_unit
    return f"{text} or {rounded_text(rated, _FIGURES, unit, not forecast.is_stage)} {unit}".strip()


def trend_text(forecast: StationForecast) -> str:
    """Return 'rising', 'falling' or 'steady', or nothing if a latest value is missing."""
    values = [point.value for point in forecast.measured if point.value is not None]
    if forecast.now is None or forecast.measured[-2].value is None:
        return ""
    size = max(values) - min(values) if forecast.is_stage else abs(values[-1])
    if abs(values[-1] - values[-2]) <= 0.02 * size * min(forecast.step.seconds / 86_400, 1):
        return "steady"
    return "rising" if values[-1] > values[-2] else "falling"


@dataclass(frozen=True, kw_only=True)
class Headline:
    """The answer of a forecast: a badge, its severity, a sentence and the details."""

    badge: str
    severity: int | None
    """None where no level is reached."""
    text: str
    detail: str


def headline(forecast: StationForecast) -> Headline:
    """Return the headline of a forecast."""
    worst = forecast.worst_level
    now = forecast.level_of(forecast.now)
    expected = forecast.level_of(forecast.crest.predicted)
    parts = []
    if now is not None and forecast.now is not None:
        name = forecast.levels[now].name.removesuffix(" level")
        parts.append(
            f"The river is above the {name} level, at {value_text(forecast, forecast.now)}."
        )
    if expected is not None and (now is None or expected > now):
        parts.append(_expected_text(forecast, expected))
    probability = forecast.max_exceedance_probability(0)
    without = _without_suspect_text(forecast)
    if not parts and without and (probability or 0) < AT_RISK:
        parts.append("The forecast is below the warning levels.")
    elif not parts and forecast.is_at_risk:
        event = capitalised(event_text(forecast, 0))
        odds = "" if probability is None else f" ({probability_text(probability)})"
        parts.append(f"{event} is possible{odds}.")
    elif not parts and forecast.has_usable_model:
        last = when_text(forecast, forecast.leads[-1].time)
        level = forecast.levels[0]
        height = reading(level.value, forecast.unit, forecast.is_stage)
        name = f"the {level.name.removesuffix(' level')} level of {height}"
        parts.append(f"The river is expected to stay below {name} up to {last}.")
    details = [_crest_text(forecast)]
    above = 0 if worst is None else worst + 1
    if above < len(forecast.levels) and (worst is not None or not forecast.is_at_risk):
        probability = forecast.max_exceedance_probability(above)
        if probability is not None and (worst is None or probability >= _MIN_REPORTED_PROBABILITY):
            details.append(
                f"The chance of {event_text(forecast, above)} is {probability_text(probability)}."
            )
    if any(lead.extrapolated for lead in forecast.leads):
        details.append("It is extrapolated, so treat it with care.")
    if forecast.synthetic:
        details.append("Synthetic data.")
    calm = "Watch" if forecast.is_at_risk else "No flood"
    if forecast.is_unsure:
        calm = "Unsure"
    if not forecast.has_usable_model:
        parts.append(usability_note(forecast))
        details = details if forecast.is_at_risk else ["Synthetic data." * forecast.synthetic]
    elif forecast.is_unsure:
        parts.append("That rests on a doubted value of its own gauge.")
    return Headline(
        badge=calm if worst is None else capitalised(forecast.levels[worst].name),
        severity=None if worst is None else severity(forecast, worst),
        text=sentences(*parts, without),
        detail=sentences(*details),
    )


def usability_note(forecast: StationForecast) -> str:
    """Return the warning that some leads are issued by a model which failed its test, if any is."""
    failed = [lead for lead in forecast.leads if not lead.is_usable]
    if not failed:
        return ""
    first = failed[0]
    assert first.test_nse is not None
    ahead = [forecast.step.describe(lead.lead) for lead in failed]
    model = f"At {ahead[0]}, {first.model_label}" if len(failed) > 1 else first.model_label
    return sentences(
        f"Warning: the forecast has no usable model {listed(ahead)} ahead.",
        failure_sentence(model, first.test_nse),
    )


def lead_caution(forecast: StationForecast) -> str:
    """Return the `usability_note`, unless it is of every lead and so is in the headline."""
    return usability_note(forecast) if forecast.has_usable_model else ""


def _without_suspect_text(forecast: StationForecast) -> str:
    """Empty unless the level that is forecast depends on a value that is doubted, and used."""
    others = [lead.without_suspect for lead in forecast.leads if lead.without_suspect is not None]
    if not others:
        return ""
    level = forecast.level_of(max(others))
    if level == forecast.level_of(forecast.crest.predicted):
        return ""
    if level is None:
        return "If a doubted value is wrong, the forecast is below the warning levels."
    return f"If a doubted value is wrong, {event_text(forecast, level)} is forecast."


def _expected_text(forecast: StationForecast, level: int) -> str:
    first = next(lead for lead in forecast.leads if lead.predicted >= forecast.levels[level].value)
    event = capitalised(event_text(forecast, level))
    when = when_text(forecast, first.time)
    if not first.exceedance_probabilities:
        return f"{event} is forecast from {when}."
    probability = first.exceedance_probabilities[level]
    likely = "likely" if probability >= _LIKELY else "forecast"
    return f"{event} is {likely} from {when} ({probability_text(probability)})."


def _crest_text(forecast: StationForecast) -> str:
    crest = forecast.crest
    is_falling = forecast.now is not None and crest.predicted <= forecast.now
    shown = forecast.leads[0] if is_falling else crest
    value = f"about {value_text(forecast, shown.predicted)}"
    if shown.interval:
        value += f" ({_range_text(forecast, shown.interval)}"
        value += f" {forecast.unit})" if forecast.rating else ")"
    when = when_text(forecast, shown.time)
    if all(lead.model == PERSISTENCE.name for lead in forecast.leads):
        return f"The models do no better than no change, which gives {value} on {when}."
    if is_falling:
        return f"No rise is expected: {when} should have {value}."
    if crest is forecast.leads[-1]:
        return f"It should reach {value} on {when}, and may go on rising."
    return f"The crest is expected on {when} at {value}."


def _range_text(forecast: StationForecast, ends: tuple[float, float]) -> str:
    return " to ".join(number_text(forecast, end) for end in ends)


def models_text(forecast: StationForecast) -> str:
    """'By Auto.' or 'By Auto at 1 day and 3 days, and by NARX at 5 days.'"""
    leads: dict[str, list[str]] = {}
    for lead in forecast.leads:
        leads.setdefault(lead.model_label, []).append(forecast.step.describe(lead.lead))
    if len(leads) == 1:
        return f"By {next(iter(leads))}."
    return f"By {'; '.join(f'{model} at {listed(periods)}' for model, periods in leads.items())}."


def _marks_text(forecast: StationForecast) -> str:
    marked = dict.fromkeys(lead.model_label for lead in forecast.leads if lead.is_marked)
    return sentences(
        *(f"{name} was tuned or chosen by hand after test scores were shown." for name in marked)
    )


def forecast_table(forecast: StationForecast) -> Table:
    """Return the forecast, its interval and its exceedance probabilities at each lead."""
    leads = forecast.leads

    def numbers(
        label: str,
        values: Iterable[float | None],
        unit: str = forecast.unit,
        is_stage: bool = forecast.is_stage,
    ) -> tuple[Column, list[Cell]]:
        cells: list[Cell] = [
            None if value is None else rounded(value, _FIGURES, unit, is_stage) for value in values
        ]
        return Column(label, rounded_style(unit, is_stage)), cells

    columns: list[tuple[Column, list[Cell]]] = [
        (Column("For"), [date_text(lead.time, forecast.step) for lead in leads]),
        numbers(with_unit("Forecast", forecast.unit), (lead.predicted for lead in leads)),
        numbers(
            with_unit("Flow" if forecast.is_stage else "Stage", forecast.rated_unit),
            (forecast.rated(lead.predicted) for lead in leads),
            forecast.rated_unit,
            not forecast.is_stage,
        ),
        (
            _amounts(f"{forecast.interval:g} % interval"),
            [_range_text(forecast, lead.interval) if lead.interval else None for lead in leads],
        ),
    ]
    for index, level in enumerate(forecast.levels):
        probabilities: list[Cell] = [
            probability_text(e.exceedance_probabilities[index])
            if e.exceedance_probabilities
            else None
            for e in leads
        ]
        columns.append((_amounts(capitalised(level.name)), probabilities))
    errors = [lead.flood_error for lead in leads]
    columns += [
        numbers("Previous", (lead.previous for lead in leads)),
        numbers("Without the doubted", (lead.without_suspect for lead in leads)),
        (
            _amounts("Usual error in floods"),
            [None if error is None else f"± {number_text(forecast, error)}" for error in errors],
        ),
    ]
    columns = [pair for pair in columns if any(cell is not None for cell in pair[1])]
    title = f"{capitalised(forecast.step.noun)} by {forecast.step.noun}"
    return Table(
        name="Issued forecast",
        title=f"{title}: a what-if, not issued" if forecast.what_if else title,
        columns=[column for column, _ in columns],
        rows=[
            list(row) for row in zip(*(column_cells for _, column_cells in columns), strict=True)
        ],
        note=sentences(models_text(forecast), *map(str, forecast.assumed), _marks_text(forecast)),
        marked=frozenset({leads.index(forecast.crest)}),
        sortable=False,
        synthetic=forecast.synthetic,
    )


def _amounts(label: str) -> Column:
    return Column(label, Style.READING)


def issued_columns(forecast: StationForecast, lead: LeadForecast) -> dict[str, Cell]:
    """What `forecast.csv` says of an issued row, beyond what it says of every model's."""
    return {
        "level": forecast.level_name(lead.predicted),
        "previous": lead.previous,
        "without_doubted": lead.without_suspect,
        "flood_error": lead.flood_error,
        "rated": forecast.rated(lead.predicted),
    }


def issued_rows(forecast: StationForecast, note: str = "") -> list[dict[str, Cell]]:
    """Return the rows of a network's `forecast.csv`, which has only what is issued."""
    rows = []
    for lead in forecast.leads:
        lower, upper = lead.interval or (None, None)
        row: dict[str, Cell] = {
            "issued": forecast.issued,
            "time": lead.time,
            "model": lead.model,
            "scenario": lead.scenario,
            "lead": lead.lead,
            "predicted": lead.predicted,
            "lower": lower,
            "upper": upper,
            "extrapolated": int(lead.extrapolated),
            "exceedance_probability": lead.exceedance_probabilities[0]
            if lead.exceedance_probabilities
            else None,
            "version": forecast.revision,
            "station": forecast.station,
            "issuing": 1,
            "note": note or input_qc_note(forecast),
        }
        rows.append(
            row
            | issued_columns(forecast, lead)
            | probability_columns(forecast, lead.exceedance_probabilities)
        )
    return rows


def probability_columns(
    forecast: StationForecast, probabilities: Sequence[float]
) -> dict[str, Cell]:
    """Return a `chance_LEVEL` column for each of the user's warning levels."""
    if not forecast.has_user_levels:
        return {}
    names = [f"chance_{level.name}" for level in forecast.levels]
    return dict.fromkeys(names) | dict(zip(names, probabilities, strict=False))

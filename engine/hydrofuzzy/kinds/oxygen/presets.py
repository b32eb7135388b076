"""The default oxygen study."""

from collections.abc import Sequence
from dataclasses import replace

from hydrofuzzy.kinds.oxygen.study import SCENARIO
from hydrofuzzy.models.literature import KHAN
from hydrofuzzy.series.input_choice import (
    DISCHARGE,
    InputRole,
    choose_input,
    is_flow_record,
    measuring,
    temperature_of,
)
from hydrofuzzy.series.lagged_table import Input
from hydrofuzzy.series.series import Series, find, of_quantity
from hydrofuzzy.series.units import Quantity
from hydrofuzzy.study.presets import Preset
from hydrofuzzy.study.study import Scenario, ScenarioStudy


def oxygen_targets(data: Sequence[Series]) -> list[Series]:
    """Return the oxygen series, with concentrations before percentages of saturation."""
    return sorted(of_quantity(data, Quantity.OXYGEN), key=lambda series: series.unit != "mg/L")


_TEMPERATURES = (
    *(temperature_of("water"), temperature_of(""), temperature_of("air")),
    measuring(Quantity.TEMPERATURE),
)
OXYGEN_ROLES = (
    InputRole("temperature", "temperature", _TEMPERATURES),
    replace(DISCHARGE, preferences=(is_flow_record, *DISCHARGE.preferences), is_required=False),
)


def _temperature_and_flow(data: Sequence[Series], study: ScenarioStudy) -> tuple[Scenario, ...]:
    target = find(data, study.target)
    roles = (role for role in OXYGEN_ROLES if role.key not in study.without_inputs)
    choices = (choose_input(role, data, target, study.series_names) for role in roles)
    inputs = tuple(Input(choice.series.name, 0) for choice in choices if choice.series)
    return (Scenario(SCENARIO, inputs),) if inputs else ()


OXYGEN_PRESET = Preset(
    label="Temperature and flow",
    scenarios=_temperature_and_flow,
    leads=lambda data, study: (0, 1),
    models=lambda data: ("auto", "per-cut", "diamond", "tanaka"),
)
KHAN_2015 = replace(
    OXYGEN_PRESET,
    name="khan-2015",
    label="Tanaka, Diamond and α-cut fuzzy regression",
    paper=KHAN,
    leads=lambda data, study: (0,),
    models=lambda data: ("per-cut", "diamond", "tanaka"),
)

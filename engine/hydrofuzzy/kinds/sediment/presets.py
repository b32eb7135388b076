"""The default sediment study."""

from collections.abc import Sequence
from dataclasses import replace

from hydrofuzzy.models.literature import ADNAN
from hydrofuzzy.series.input_choice import DISCHARGE, InputRole, choose_input, measuring
from hydrofuzzy.series.lagged_table import Input
from hydrofuzzy.series.series import Series, find, of_quantity
from hydrofuzzy.series.units import SEDIMENT, SURROGATES, Quantity
from hydrofuzzy.study.presets import LONGEST_PRESET_LAG, Preset, first_lag
from hydrofuzzy.study.study import Scenario, ScenarioStudy


def sediment_targets(data: Sequence[Series]) -> list[Series]:
    """The series that are sediment, or whose name suggests it."""
    named = [s for s in of_quantity(data, Quantity.UNKNOWN) if "sed" in s.name.lower()]
    return of_quantity(data, *SEDIMENT) + named


def flow_role(data: Sequence[Series], study: ScenarioStudy) -> InputRole:
    """Return the role of the flow, which a stage or a surrogate plays where there is no flow."""

    def is_unknown_input(series: Series) -> bool:
        return series.quantity is Quantity.UNKNOWN and not first_lag(data, study, series.name)

    stand_ins = measuring(Quantity.STAGE), is_unknown_input, *map(measuring, SURROGATES)
    return replace(DISCHARGE, preferences=(*DISCHARGE.preferences, *stand_ins))


def sediment_series(data: Sequence[Series], study: ScenarioStudy) -> list[str]:
    """The flow, if it is decided, and the target."""
    target = find(data, study.target)
    flow = choose_input(flow_role(data, study), data, target, study.series_names).series
    return [flow.name, study.target] if flow else [study.target]


def paper_scenarios(data: Sequence[Series], study: ScenarioStudy) -> tuple[Scenario, ...]:
    """S1–S7 of Adnan et al. (2019): flow at lags 0–3, and then sediment at lags 1–3."""
    inputs = [
        Input(name, lag)
        for name in sediment_series(data, study)
        for lag in range(first_lag(data, study, name), LONGEST_PRESET_LAG + 1)
    ]
    return tuple(Scenario(f"S{n}", tuple(inputs[:n])) for n in range(1, len(inputs) + 1))


DEFAULT_MODELS = ("auto", "denfis", "anfis-fcm", "mars", "gaussian-process")
RECOMMENDED = Preset(
    label="Flow and past sediment, S1–S7",
    scenarios=paper_scenarios,
    models=lambda data: DEFAULT_MODELS,
)
ADNAN_2019 = Preset(
    name="adnan-2019",
    label="DENFIS, ANFIS-FCM and MARS on S1–S7",
    paper=ADNAN,
    scenarios=paper_scenarios,
    leads=lambda data, study: (0,),
    models=lambda data: ("denfis", "anfis-fcm", "mars"),
)

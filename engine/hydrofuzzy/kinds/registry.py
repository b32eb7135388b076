"""Every kind of study by name, in the order in which the window offers them."""

from collections.abc import Sequence
from typing import Any

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.core.wording import quoted
from hydrofuzzy.kinds.forecast.kind import FORECAST_KIND
from hydrofuzzy.kinds.loads.kind import LOADS_KIND
from hydrofuzzy.kinds.oxygen.kind import OXYGEN_KIND
from hydrofuzzy.kinds.regression.kind import REGRESSION_KIND
from hydrofuzzy.kinds.sediment.kind import SEDIMENT_KIND
from hydrofuzzy.models.registry import warm_up_methods
from hydrofuzzy.series.series import Series
from hydrofuzzy.study.kind import StudyKind
from hydrofuzzy.study.run import Run
from hydrofuzzy.study.study import Study
from hydrofuzzy.study.tabs import Tabs

AnyKind = StudyKind[Any, Any]
KINDS: dict[str, AnyKind] = {
    kind.name: kind
    for kind in (SEDIMENT_KIND, LOADS_KIND, FORECAST_KIND, OXYGEN_KIND, REGRESSION_KIND)
}


def kind_named(name: str) -> AnyKind:
    if name.lower() not in KINDS:
        raise Refusal(f"The study's “kind” must be one of {quoted(KINDS)}, and is “{name}”.")
    return KINDS[name.lower()]


def kind_of(study: Study) -> AnyKind:
    return kind_named(study.kind)


def likely_kind(data: Sequence[Series]) -> AnyKind:
    return max(KINDS.values(), key=lambda kind: kind.suits(data))


def tabs_of(run: Run) -> Tabs:
    return kind_of(run.study).tabs(run)


def warm_up(progress: Progress) -> None:
    """Compile or load every kernel. The kinds' own come first, as set-up pages call them."""
    for kind in KINDS.values():
        kind.warm_up(progress)
    warm_up_methods(progress)

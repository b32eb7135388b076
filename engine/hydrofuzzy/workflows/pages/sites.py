"""The forms in which a series is named and placed, a site is edited, and inputs are chosen."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.core.wording import sentences
from hydrofuzzy.ingest.records import keeps_own_clock
from hydrofuzzy.kinds.forecast.study import DEFAULT_LEVEL_NAMES, check_levels
from hydrofuzzy.models.conceptual import Basin
from hydrofuzzy.project.project import Project
from hydrofuzzy.project.renaming import with_series_renamed
from hydrofuzzy.project.series_edits import (
    records_at,
    with_series_at,
    with_site_clock,
    with_variable,
)
from hydrofuzzy.series.input_choice import InputChoice
from hydrofuzzy.series.series import Series, find, of_quantity
from hydrofuzzy.series.site import Rating, site_key
from hydrofuzzy.series.units import CONSTITUENTS, Quantity
from hydrofuzzy.series.variable import Extreme, Medium, Variable
from hydrofuzzy.series.zones import parse_zone, zone_text
from hydrofuzzy.study.checks import check_site
from hydrofuzzy.study.study import Study
from hydrofuzzy.workflows.pages.edits import Change

RatingTerms = tuple[float | None, float | None, float | None]
MEDIUMS: dict[Medium, str] = {"water": "Water", "air": "Air", "": "Not known"}
EXTREMES: dict[Extreme, str] = {"": "Reading or mean", "min": "Minimum", "max": "Maximum"}
_CLOCK_NOTE = (
    "Standard time. Times that state a zone are moved to it, and others are taken to be on it."
)
_GAUGE_CLOCK_NOTE = (
    "Standard time. Times that state no zone are taken to be on it. Sites that measure no water "
    "quality are all shown on the first one's clock, so that floods can be routed between them."
)


class SeriesForm:
    """A series' name, site and variable."""

    def __init__(self, project: Project, name: str) -> None:
        series = find(project.series, name)
        self.name = series.name
        self.site = project.site_of(name).label
        self.sites = [site.label for site in project.sites]
        self.variable = series.variable or Variable()
        self.is_measured = not series.computed_from
        self.has_substance = self.is_measured and series.quantity in CONSTITUENTS
        self.has_medium = series.quantity is Quantity.TEMPERATURE

    def change(
        self, name: str, site: str, substance: str, medium: Medium, extreme: Extreme
    ) -> Change:
        variable = Variable(substance.strip(), medium, extreme)

        def edit(project: Project, _: Progress) -> Project:
            if site.strip() != self.site:
                project = with_series_at(project, self.name, site)
            if variable != self.variable:
                project = with_variable(project, self.name, variable)
            return with_series_renamed(project, self.name, name)

        return edit


class SiteForm:
    """The facts about the site of one series."""

    def __init__(self, project: Project, name: str) -> None:
        self.site = site = project.site_of(name)
        records = records_at(project, site.code)
        stated = records[0].stated_clock
        self.clock = "" if stated is None else zone_text(stated)
        known = stated is None and site.clock is not None
        self.clock_hint = (
            f"{zone_text(site.clock or 0)}, from the files" if known else "As in UTC-5"
        )
        self.clock_note = _CLOCK_NOTE
        if len(project.sites) > 1 and not keeps_own_clock(records):
            self.clock_note = _GAUGE_CLOCK_NOTE
        members = [series for series in project.series if series.site == site.code]
        self.gauges = of_quantity(members, Quantity.DISCHARGE, Quantity.STAGE)
        self.stages = of_quantity(members, Quantity.STAGE)

    def levels(self, gauge: Series) -> dict[str, float | None]:
        """Return a gauge's warning levels, under the default names unless it has others."""
        levels = self.site.levels.get(gauge.name, {})
        names = levels if levels.keys() - set(DEFAULT_LEVEL_NAMES) else DEFAULT_LEVEL_NAMES
        return {name: levels.get(name) for name in names}

    def rating(self, stage: Series) -> RatingTerms:
        rating = self.site.ratings.get(stage.name)
        return (rating.a, rating.b, rating.h0) if rating else (None, None, None)

    def change(
        self,
        name: str,
        area_km2: float | None,
        latitude: float | None,
        levels: Mapping[str, Mapping[str, float | None]],
        ratings: Mapping[str, RatingTerms],
        clock: str,
    ) -> Change:
        """Return the change that sets these facts. `levels` and `ratings` are by series."""

        def edit(project: Project, _: Progress) -> Project:
            stated = self.site.levels | {
                gauge: {level: value for level, value in named.items() if value is not None}
                for gauge, named in levels.items()
            }
            site = replace(
                self.site,
                name="" if name.strip() == self.site.code else name.strip(),
                area_km2=area_km2,
                latitude=latitude,
                levels={gauge: named for gauge, named in stated.items() if named},
                ratings={stage: r for stage, terms in ratings.items() if (r := _rating(*terms))},
            )
            others = {site_key(s.label) for s in project.sites if s.code != site.code}
            if site.name != self.site.name and site_key(site.label) in others:
                raise Refusal(f"There is a site “{site.label}” already. Move the series to it.")
            check_site(project.series, Basin(area_km2, latitude, site.ratings))
            for named in site.levels.values():
                check_levels(named)
            project = project.with_site(site)
            if clock.strip() == self.clock:
                return project
            return with_site_clock(project, site.code, _offset(clock))

        return edit


def _offset(text: str) -> int | None:
    """Return the offset of the standard time that the user typed, or None if nothing is typed."""
    if not text.strip():
        return None
    zone = parse_zone(text)
    if zone is None:
        raise Refusal(
            f"“{text}” is not a clock. Give its offset from UTC, as in UTC-5 or UTC+9:30."
        )
    if zone[1]:
        raise Refusal(f"“{text}” is summer time. A site's clock is standard time all year.")
    return zone[0]


def _rating(a: float | None, b: float | None, h0: float | None) -> Rating | None:
    if a is None and b is None:
        return None
    if a is None or b is None:
        raise Refusal("A rating needs both a and b.")
    return Rating(a, b, h0 or 0.0)


@dataclass(frozen=True)
class InputField:
    """One input of a study as a list of options, by series name. None is the open question."""

    key: str
    label: str
    options: dict[str | None, str]
    value: str | None


class InputsSetup:
    """The inputs that the current study takes, and any question about them."""

    def __init__(self, project: Project) -> None:
        self._project = project
        named = project.current
        self._choices = named.kind.input_choices(project.series, named.study)
        questions = [choice.question for choice in self._choices if choice.candidates]
        self.question = " ".join([*questions, "Choose which to use."]) if questions else ""
        self.omissions = sentences(*(choice.omission for choice in self._choices))
        site = project.site_of(named.study.target)
        self.heading = f"Inputs for {site.label}" if site.name or site.code else "Inputs"
        self.fields = [field for field in map(self._field, self._choices) if len(field.options) > 1]

    def _field(self, choice: InputChoice) -> InputField:
        options: dict[str | None, str] = {None: "Choose…"} if choice.candidates else {}
        for series in choice.role.options(self._project.series, choice.target):
            site = self._project.site_of(series.name).label
            is_evident = not series.site or site_key(site) in series.name.casefold()
            options[series.name] = series.name if is_evident else f"{series.name}, at {site}"
        options[""] = "None"
        value = None if choice.candidates else choice.series.name if choice.series else ""
        return InputField(choice.role.key, choice.role.noun.capitalize(), options, value)

    def with_input(self, key: str, name: str) -> Study:
        role = next(choice.role for choice in self._choices if choice.role.key == key)
        named = self._project.current
        study: Study = named.kind.with_input(self._project.series, named.study, role, name)
        return study

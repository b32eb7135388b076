"""The built-in examples."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

import hydrofuzzy_resources
from hydrofuzzy.models.process import Site
from hydrofuzzy.models.registry import CHOOSABLE
from hydrofuzzy.project.project import Project
from hydrofuzzy.readers.table import Reading, Source, read_table
from hydrofuzzy.series.series import Series
from hydrofuzzy.series.units import Quantity
from hydrofuzzy.studies.presets import default_study
from hydrofuzzy.studies.study import Kind

JUNIATA_CREDIT = (
    "Juniata River at Newport, Pennsylvania (gauge 01567000). Flow from the USGS and weather from "
    "Daymet (ORNL DAAC), through HydroCNHS 1.2.0 (BSD-3)."
)
SUSQUEHANNA_CREDIT = (
    "Susquehanna River and three tributaries. Flow from the USGS, through HydroCNHS 1.2.0 (BSD-3). "
    "Station names are inferred from that source's column order."
)


@dataclass(frozen=True)
class Example:
    name: str
    title: str
    summary: str
    open: Callable[[], Project]


def synthetic_sediment(years: int = 8, seed: int = 2019) -> Reading:
    """A made-up river with storms and snowmelt, whose floods use up a store of loose sediment."""
    rng = np.random.default_rng(seed)
    days = np.arange(np.datetime64("2010-01-01"), np.datetime64(f"{2010 + years}-01-01"))
    season = np.exp(1.6 * np.cos(2 * np.pi * (np.arange(len(days)) - 150) / 365.25))
    storms = rng.gamma(1.2, 9, len(days)) * (rng.random(len(days)) < 0.1 + 0.04 * season)
    noise = rng.normal(0, 0.1, len(days))
    flow, concentration = np.empty((2, len(days)))
    soil, quick, slow, supply, drift, previous = 0.0, 0.0, 60.0, 1.0, 0.0, 90.0
    for t in range(len(days)):
        soil = 0.55 * soil + 0.45 * storms[t] * (1 + season[t])
        quick = 0.72 * quick + 4.2 * soil
        slow = 0.97 * slow + 0.012 * quick + 0.55 * season[t]
        flow[t] = 25 + quick + slow
        supply += 0.01 * (1 - supply) - supply * min(0.012 * (flow[t] / 400) ** 2, 0.3)
        drift = 0.85 * drift + noise[t]
        rising = (flow[t] / previous) ** 0.9
        concentration[t] = 0.35 * flow[t] ** 1.25 * (0.4 + supply) * rising * np.exp(drift)
        previous = flow[t]
    for start in rng.integers(0, len(days), years // 2):
        concentration[start : start + rng.integers(3, 25)] = np.nan
    name, times = "Synthetic river", days.astype("datetime64[s]")
    columns = (
        ("Flow", flow.round(1), Quantity.DISCHARGE, "m³/s"),
        ("Concentration", concentration.round(0), Quantity.CONCENTRATION, "mg/L"),
    )
    series = (Series(n, times, v, q, u, name, synthetic=True) for n, v, q, u in columns)
    return Reading(Source(name, credit="Synthetic data from a seeded generator."), tuple(series))


def _measured(file: str, name: str, credit: str) -> Project:
    reading = read_table(hydrofuzzy_resources.FOLDER / "examples" / file)
    reading = replace(reading, source=replace(reading.source, credit=credit))
    project = replace(Project().with_reading(reading), name=name)
    study = default_study(project.series, Kind.FORECAST, test_from=datetime(2010, 1, 1))
    return project.with_study(study)


def _juniata() -> Project:
    project = _measured("runoff-juniata.csv", "Juniata at Newport", JUNIATA_CREDIT)
    study = project.current.study
    models = tuple(m.name for m in CHOOSABLE if m.name in (*study.models, "mars"))
    return project.with_study(replace(study, models=models, site=Site(8822.0, 40.38)))


EXAMPLES = (
    Example(
        "sediment",
        "Sediment load (synthetic)",
        "Eight made-up years of daily flow and concentration, with a few gaps.",
        lambda: Project().with_reading(synthetic_sediment()),
    ),
    Example(
        "juniata",
        "Juniata River: tomorrow's flow",
        "Measured flow (USGS) and weather (Daymet), 1985–2020.",
        _juniata,
    ),
    Example(
        "susquehanna",
        "Susquehanna River: routing",
        "Marietta 1, 3 and 5 days ahead, from measured flows upstream (USGS).",
        lambda: _measured("routing-susquehanna.csv", "Susquehanna at Marietta", SUSQUEHANNA_CREDIT),
    ),
)

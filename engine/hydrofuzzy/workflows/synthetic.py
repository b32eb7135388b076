"""Seeded generators of the synthetic records in the examples."""

from dataclasses import replace

import numpy as np

from hydrofuzzy.core.arrays import Floats
from hydrofuzzy.ingest.readers.table import ImportedFile, Source
from hydrofuzzy.series.flags import Flag
from hydrofuzzy.series.series import Series
from hydrofuzzy.series.table_columns import TableColumn
from hydrofuzzy.series.units import Quantity

_GENERATED = "Synthetic data from a seeded generator."


def synthetic_sediment(years: int = 8, seed: int = 2019) -> ImportedFile:
    """Generate daily flow and sediment concentration for a river with storms and snowmelt.

    Its floods deplete a store of loose sediment, which gives hysteresis.
    """
    rng = np.random.default_rng(seed)
    days = np.arange(np.datetime64("2010-01-01"), np.datetime64(f"{2010 + years}-01-01"))
    season = np.exp(1.6 * np.cos(2 * np.pi * (np.arange(len(days)) - 150) / 365.25))
    storms = rng.gamma(1.2, 9, len(days)) * (rng.random(len(days)) < 0.1 + 0.04 * season)
    noise = rng.normal(0, 0.1, len(days))
    flow, concentration = np.empty((2, len(days)))
    soil = 0.0
    quick = 0.0
    slow = 60.0
    supply = 1.0
    drift = 0.0
    previous = 90.0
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
    name = "Synthetic river"
    times = days.astype("datetime64[s]")
    columns = (
        ("Flow", flow.round(1), Quantity.DISCHARGE, "m³/s"),
        ("Concentration", concentration.round(0), Quantity.CONCENTRATION, "mg/L"),
    )
    series = (Series(n, times, v, q, u, name, synthetic=True) for n, v, q, u in columns)
    return ImportedFile(Source(name, credit=_GENERATED), tuple(series))


def synthetic_stations(years: int = 8) -> list[ImportedFile]:
    """Generate the sediment records of two stations on one river.

    The lower one has the upper one's water and sediment a day later, and those of a tributary.
    """
    flow, concentration = synthetic_sediment(years, seed=2007).series
    tributary = synthetic_sediment(years, seed=2015).series
    routed_flow, routed_flux = (
        np.r_[values[0], values[:-1]]
        for values in (flow.values, flow.values * concentration.values)
    )
    tributary_flow = 2 * tributary[0].values
    lower_flow = routed_flow + tributary_flow
    lower_flux = routed_flux + 0.6 * tributary_flow * tributary[1].values
    columns = {
        "Upper": (flow.values, concentration.values),
        "Lower": (lower_flow.round(1), (lower_flux / lower_flow).round(0)),
    }
    files = []
    for site, arrays in columns.items():
        source = Source(f"Synthetic {site.lower()} station", credit=_GENERATED)
        series = (
            replace(
                s, name=f"{site} {s.name.lower()}", values=values, source=source.name, site=site
            )
            for s, values in zip((flow, concentration), arrays, strict=True)
        )
        files.append(ImportedFile(source, tuple(series)))
    return files


def synthetic_oxygen(years: int = 3, seed: int = 2015) -> ImportedFile:
    """Generate 15-minute oxygen and temperature, and hourly flow, for a creek.

    Its oxygen sags on warm nights at low flow.
    """
    # It takes over half a second to import, which the window's start need not pay.
    from scipy.signal import lfilter

    rng = np.random.default_rng(seed)
    times = np.arange("2018-01-01T00:00", f"{2018 + years}-01-01T00:00", 15, dtype="datetime64[m]")
    day = np.arange(len(times)) / 96

    def weather(days: float) -> Floats:
        """Return AR(1) noise of unit variance with a timescale of this many days."""
        phi = np.exp(-1 / (96 * days))
        return np.asarray(lfilter([np.sqrt(1 - phi**2)], [1, -phi], rng.normal(size=len(day))))

    summer = -np.cos(2 * np.pi * (day - 20) / 365.25)
    sun = np.sin(2 * np.pi * (day - 0.4))
    temperature = np.maximum(14 + 10 * summer + 1.8 * weather(6) + (1.1 + 0.5 * summer) * sun, 0.2)
    flow = np.exp(0.8 - 0.6 * summer + 0.7 * weather(12))
    saturation = 14.6 - 0.39 * temperature + 0.0072 * temperature**2 - 0.00006 * temperature**3
    demand = 1.07 ** (temperature - 20) * (1.9 + 0.45 * weather(5)) / flow**0.35
    oxygen = saturation - demand + (0.8 + 0.5 * summer) * sun + rng.normal(0, 0.05, len(day))
    for start in rng.integers(0, len(day), 2 * years):
        oxygen[start : start + rng.integers(20, 500)] = np.nan
    name = "Synthetic creek"
    times = times.astype("datetime64[s]")
    columns = (
        ("Oxygen", times, np.maximum(oxygen, 0.1).round(1), Quantity.OXYGEN, "mg/L"),
        ("Temperature", times, temperature.round(1), Quantity.TEMPERATURE, "°C"),
        ("Flow", times[::4].copy(), flow[::4].round(3), Quantity.DISCHARGE, "m³/s"),
    )
    series = (Series(n, t, v, q, u, name, synthetic=True) for n, t, v, q, u in columns)
    return ImportedFile(Source(name, credit=_GENERATED), tuple(series))


def synthetic_nitrate(flow: Series, seed: int = 1985) -> Floats:
    """Return a made-up nitrate concentration, in mg/L as N, for each day of a flow record.

    It rises with flow and is lowest in late summer. At the same flow and season it falls by 1 % a
    year, and by a further quarter on 1 October 2008, as if a treatment works had been upgraded.
    """
    rng = np.random.default_rng(seed)
    years = (flow.times - np.datetime64("1985-01-01")) / np.timedelta64(1, "D") / 365.25
    residuals = rng.normal(0, 0.07, len(years))
    for day in range(1, len(years)):
        residuals[day] += 0.9 * residuals[day - 1]
    season = 0.3 * np.cos(2 * np.pi * (years - 0.1))
    step = np.where(flow.times >= np.datetime64("2008-10-01"), 0.75, 1.0)
    return np.asarray(
        1.3 * (flow.values / 80) ** 0.25 * 0.99**years * step * np.exp(season + residuals)
    )


def synthetic_nitrate_samples(flow: Series) -> ImportedFile:
    """Sample `synthetic_nitrate` every four weeks and in some floods, with a detection limit."""
    limit = 0.45
    days = np.arange(len(flow.times))
    sampled = (days % 28 == 9) | ((flow.values > 400) & (days % 5 == 0))
    times, values = flow.times[sampled], synthetic_nitrate(flow)[sampled].round(2)
    name = "Synthetic samples"
    nitrate = Series(
        name="Nitrate",
        times=times,
        values=np.where(values < limit, np.nan, values),
        quantity=Quantity.CONSTITUENT,
        unit="mg/L as N",
        source=name,
        flags=(Flag.beyond("below", limit, times[values < limit]),),
        synthetic=True,
    )
    return ImportedFile(Source(name, credit=_GENERATED), (nitrate,))


def synthetic_scour(rows: int = 240, seed: int = 1971) -> ImportedFile:
    """Generate a table of local scour at bridge piers, for no real bridges and not for design.

    Scour grows with the pier's width, and with the depth of flow until that is a few widths. It
    begins at half of the velocity that moves the bed, and levels off above that velocity.
    """
    rng = np.random.default_rng(seed)
    width = rng.uniform(0.5, 4, rows).round(2)
    depth = rng.uniform(0.8, 9, rows).round(2)
    velocity = rng.uniform(0.6, 3.2, rows).round(2)
    grain = np.exp(rng.uniform(np.log(0.4), np.log(40), rows)).round(1)
    critical = 6.19 * depth ** (1 / 6) * (grain / 1000) ** (1 / 3)
    intensity = 0.1 + 0.9 * np.clip(2 * velocity / critical - 1, 0, 1)
    scour = 1.5 * width * np.tanh(depth / width) * intensity * rng.lognormal(0, 0.12, rows)
    name = "Synthetic pier scour"
    facts = {"source": name, "synthetic": True}
    columns = [TableColumn.of_texts("Pier", [f"P{n + 1:03}" for n in range(rows)], **facts)]
    for heading, unit, values in (
        ("Pier width", "m", width),
        ("Flow depth", "m", depth),
        ("Velocity", "m/s", velocity),
        ("Median grain size", "mm", grain),
        ("Scour depth", "m", scour.round(2)),
    ):
        columns.append(TableColumn.of_numbers(heading, values, unit=unit, **facts))
    return ImportedFile(Source(name, credit=_GENERATED), tuple(columns))

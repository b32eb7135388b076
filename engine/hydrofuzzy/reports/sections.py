"""How the tables and figures of a run are arranged on the screen and in an export."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hydrofuzzy.readers.table import Source
from hydrofuzzy.reports import data_views, figures, tables
from hydrofuzzy.reports.summary import run_notes, summarise
from hydrofuzzy.reports.values import Cell, Column, Figure, Item, Table
from hydrofuzzy.series.samples import describe_inputs
from hydrofuzzy.studies.periods import as_time
from hydrofuzzy.studies.ranking import Entry, Ranking
from hydrofuzzy.studies.results import Run
from hydrofuzzy.wording import time_text

PEAKS = "Peaks"


@dataclass(frozen=True)
class Section:
    title: str
    rows: list[list[Item]]
    of_one_model: bool = False


def sections(
    run: Run, rankings: Sequence[Ranking], ranking: Ranking, entry: Entry
) -> list[Section]:
    """The results of one ranking, with `entry` in the figures that show a single model."""
    results = [each.result for each in ranking.entries]
    scatters: list[Item] = [figures.scatter(run, ranking, each) for each in ranking.entries]
    through_time, *by_size = figures.residuals(run, ranking, entry.result)
    overview: list[Item] = [
        figures.hydrograph(run, [entry.result]),
        figures.scatter(run, ranking, entry),
    ]
    peaks = figures.hydrograph(run, results, tables.peak_threshold(run, ranking))
    statistics = data_views.statistics_table(run.data, run.periods)
    parts = [
        Section("Overview", [[tables.ranking_table(run, ranking)], overview], of_one_model=True),
        Section(
            "All scenarios", [[tables.scenario_table(run, [r.winner.result for r in rankings])]]
        ),
        Section(PEAKS, [[peaks], [tables.peak_table(run, ranking)]]),
        Section("Scatter", [scatters[start : start + 3] for start in range(0, len(scatters), 3)]),
        Section("Residuals", [[through_time], [*by_size]], of_one_model=True),
        Section("Gains", [[tables.gain_table(run, ranking)], [figures.error_bars(run, ranking)]]),
        Section("Statistics", [[statistics], [data_views.series_figure(run.target, run.periods)]]),
    ]
    for row in (row for section in parts for row in section.rows):
        row[:] = [replace(item, synthetic=run.synthetic) for item in row]
    return parts


def report_items(run: Run, rankings: Sequence[Ranking], sources: Sequence[Source]) -> list[Item]:
    """Every table and figure once, each with a name of its own."""
    items: dict[str, Item] = {"Summary": _summary_table(run, rankings, sources)}
    for ranking in rankings:
        parts = sections(run, rankings, ranking, ranking.winner)
        own = [item for section in parts for row in section.rows for item in row]
        for item in [*own, tables.prediction_table(run, ranking)]:
            if (
                item.name not in ("All scenarios", "Data statistics", "Record")
                and len(rankings) > 1
            ):
                item = replace(item, name=f"{item.name}, {ranking.short_title}")
            items.setdefault(item.name, replace(item, synthetic=run.synthetic))
    return sorted(items.values(), key=lambda item: (isinstance(item, Figure), _is_long(item)))


def _is_long(item: Item) -> bool:
    return item.name.startswith("Predictions")


def _summary_table(run: Run, rankings: Sequence[Ranking], sources: Sequence[Source]) -> Table:
    study, periods = run.study, run.periods
    rows: list[list[Cell]] = [["Result", str(summarise(run, ranking))] for ranking in rankings]
    rows += [["Note", note] for note in run_notes(run)]
    rows += [["Target", run.target.with_unit(study.target)], ["Step", periods.step.describe()]]
    rows += [["Validation from", time_text(as_time(periods.validation_from))]]
    rows += [["Test from", time_text(as_time(periods.test_from))]]
    rows += [["Symbol", f"{run.symbols[s.name]} is {s.with_unit(s.name)}"] for s in run.data]
    rows += [
        [f"Scenario {s.name}", describe_inputs(s.inputs, run.symbols)] for s in study.scenarios
    ]
    for source in sources:
        rows.append(["Data", " ".join([f"{source.name}.", source.credit, *source.notes]).strip()])
    rows += [["Data", note] for series in run.data for note in data_views.series_notes(series)]
    rows.append(["Program", f"HydroFuzzy {run.version}"])
    columns = [Column("Item"), Column("Details")]
    return Table("Summary", f"{study.kind.label} study", columns, rows, synthetic=run.synthetic)

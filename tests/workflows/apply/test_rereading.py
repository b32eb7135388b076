"""A newer export means what the project's own file meant."""

from dataclasses import replace

import numpy as np
import pytest

from helpers import quick_study, river, scenario, write_csv
from hydrofuzzy.core.outputs import OutputFolder
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.ingest.readers.options import ReadOptions
from hydrofuzzy.ingest.readers.table import read_table
from hydrofuzzy.project.importing import with_reading
from hydrofuzzy.project.project import Project
from hydrofuzzy.series.flags import Qualifier
from hydrofuzzy.workflows.apply.new_data import extend_project
from hydrofuzzy.workflows.apply.rereading import read_like
from hydrofuzzy.workflows.station_files import station_files
from hydrofuzzy.workflows.stations import run_stations


@pytest.fixture
def export(tmp_path):
    def write(name, month, values, title=""):
        rows = (
            f"2020-{month:02}-{1 + n // 3:02} {6 + 6 * (n % 3):02}:00,{v}"
            for n, v in enumerate(values)
        )
        (tmp_path / name).write_text(title + "\n".join(["date,flow_m3s", *rows]))
        return tmp_path / name

    return write


def extended(project, path):
    return extend_project(project, project.series, [read_like(project, path, Progress())])


@pytest.mark.parametrize(
    ("options", "cell", "value", "time"),
    [
        (ReadOptions(missing=[55]), "55", np.nan, "2020-07-01T12:00"),
        (ReadOptions(missing=[55], header_row=1), "55", np.nan, "2020-07-01T12:00"),
        (ReadOptions(not_missing=[9999]), "9999", 9999, "2020-07-01T12:00"),
        (ReadOptions(decimal="comma"), "1.204", 1204, "2020-07-01T12:00"),
        (ReadOptions(time_zone="Europe/Vienna"), "7", 7, "2020-07-01T11:00"),
    ],
)
def test_the_choices_for_the_first_file_hold(export, options, cell, value, time):
    project = with_reading(Project(), read_table(export("weir.csv", 1, range(1, 21)), options))
    extension = extended(project, export("today.csv", 7, [5, cell], "Exported today\n"))
    (flow,) = extension.project.series
    np.testing.assert_equal((flow.values[-1], flow.times[-1]), (value, np.datetime64(time)))
    assert extension.notes == ("today.csv: It was read with the choices made for weir.csv.",)


def test_the_choices_for_another_gauge_do_not(export):
    project = with_reading(Project(), read_table(export("down.csv", 1, range(31, 51))))
    upper = read_table(export("up.csv", 1, range(1, 21)), ReadOptions(missing=[55]))
    project = with_reading(project, upper)
    counts = [
        read_like(project, export(name, 7, [5, 55]), Progress()).series[0].count
        for name in ("down-2.csv", "up-2.csv")
    ]
    assert counts == [2, 1]


def test_a_marker_that_only_the_long_record_gives_away_is_no_flood(export):
    project = with_reading(Project(), read_table(export("a.csv", 1, [*range(1, 21), *[999] * 3])))
    (flow,) = extended(project, export("b.csv", 7, [5, 999])).project.series
    np.testing.assert_equal(flow.values[-2:], [5, np.nan])
    assert flow.missing == {Qualifier.marker(999): 4}


def test_a_declared_marker_holds_for_every_station(tmp_path):
    flow, _, load = river()
    marked = replace(flow, values=np.where(np.arange(flow.count) == 50, 5555, flow.values))
    (folder := tmp_path / "stations").mkdir()
    write_csv(folder / "a.csv", [marked, load])
    write_csv(folder / "b.csv", [replace(s, name=f"upper_{s.name}") for s in (marked, load)])
    template = with_reading(Project(), read_table(folder / "a.csv", ReadOptions(missing=[5555])))
    study = quick_study(template.series, models=(), scenarios=(scenario("S", flow_m3s=[0]),))
    with OutputFolder(tmp_path, "stations") as out:
        stations = run_stations(
            template.with_study(study), station_files(folder, study, out.path), out, Progress()
        )
    assert [station.run.data[0].count for station in stations] == [flow.count - 1] * 2

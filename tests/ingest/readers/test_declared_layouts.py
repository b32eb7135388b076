"""Workbooks of several sheets, and tables that are read once their columns have roles."""

import json
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import hydrofuzzy as hf
from hydrofuzzy.cli.main import main
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.ingest.readers.memory import ChoiceMemory
from hydrofuzzy.ingest.readers.options import Ambiguous, ReadOptions
from hydrofuzzy.ingest.readers.table import read_table
from hydrofuzzy.project.data_keys import DataKeys
from hydrofuzzy.project.data_reading import read_data
from hydrofuzzy.project.file import open_project, save_project
from hydrofuzzy.project.importing import with_reading
from hydrofuzzy.project.key_validation import structure
from hydrofuzzy.project.project import Project
from hydrofuzzy.series.bounds import impossible

CASES = Path(__file__).parents[2] / "fixtures" / "cases"
KOREAN_ROLES = {"년도": "year", "월": "month", "지점 번호": "station"}


def summary(imported):
    return [
        (s.name, s.quantity.value, s.unit, s.count, round(np.nansum(s.values), 6))
        for s in imported.series
    ]


def days(first, values):
    return [[first + timedelta(day), value] for day, value in enumerate(values)]


@pytest.fixture
def workbook(tmp_path):
    def workbook(sheets, **options):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return read_table(tmp_path / "book.xlsx", ReadOptions(**options))

    return workbook


@pytest.mark.parametrize(
    ("name", "options", "expected", "first"),
    [
        ("sheet-for-each-year.xlsx", [], [("discharge", "m³/s", 1095, 4371)], "2021-01-01"),
        (
            "sheet-for-each-year.xlsx",
            ["--sheet", "2023", "--sheet", "2022"],
            [("discharge", "m³/s", 730, 2914)],
            "2022-01-01",
        ),
        (
            "sheet-for-each-series.xlsx",
            ["--sheet", "all"],
            [("precipitation", "mm", 20, 30), ("discharge", "m³/s", 20, 80)],
            "2020-01-01",
        ),
        ("long-empty-start.xlsx", [], [("discharge", "m³/s", 20, 40)], "2003-04-15"),
        (
            "chinese-unit.xlsx",
            [],
            [("unknown", "mm", 20, 19), ("unknown", "mm", 20, 30)],
            "2020-01-01",
        ),
        (
            "year-month-korean.csv",
            [
                *(f"--column={name}={role}" for name, role in KOREAN_ROLES.items()),
                "--column-quantity=월평균 기온=temperature",
                "--column-unit=월평균 기온=degC",
            ],
            [("temperature", "°C", 24, 168), ("temperature", "°C", 24, 192)],
            "2020-01-01",
        ),
        ("31-days-every-month.csv", [], [("discharge", None, 91, 2336)], "1990-09-01"),
        ("same-date-twice.csv", [], [("stage", "m", 7, 23.1)], "2026-08-10"),
    ],
)
def test_inspect_gives_the_right_reading(capsys, name, options, expected, first):
    assert main(["inspect", str(CASES / name), "--json", *options]) == 0
    found = json.loads(capsys.readouterr().out)["series"]
    assert [(s["quantity"], s["unit"], s["count"], round(s["sum"], 6)) for s in found] == expected
    assert {s["first"][:10] for s in found} == {first}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("usgs.json", ["JSON from the USGS", "format=rdb"]),
        ("hilltop.xml", ["Hilltop XML", "CSV"]),
        (
            "year-month-korean.csv",
            ['--column "년도=ROLE"', 'columns = { "년도" = "ROLE" }', "month"],
        ),
    ],
)
def test_a_refusal_names_the_cause_and_the_remedy(capsys, name, words):
    assert main(["inspect", str(CASES / name)]) == 1
    message = capsys.readouterr().err
    assert [word for word in words if word not in message] == []


def test_inspect_describes_a_table_without_dates(capsys):
    assert main(["inspect", str(CASES / "no-dates.csv"), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    expected = np.genfromtxt(CASES / "no-dates.csv", delimiter=",", names=True)["scour_m"]
    column = next(column for column in found["series"] if column["name"] == "scour_m")
    assert (found["rows"], column["sum"]) == (len(expected), pytest.approx(expected.sum()))
    assert "No dates were found" in found["notes"][0]


def test_a_heading_over_several_columns_gives_their_quantity_and_unit():
    data = read_table(CASES / "group-headers.xlsx").series
    assert [(s.name, s.quantity.value, s.unit) for s in data] == [
        ("Upper", "discharge", "m³/s"),
        ("Lower", "discharge", "m³/s"),
        ("Hill", "precipitation", "mm"),
        ("Moor", "precipitation", "mm"),
    ]
    assert data[2].values[impossible(data[2])].tolist() == [80_000]


@pytest.mark.parametrize(
    ("header", "units"),
    [
        ("Date,Flow (cfs),,Rain (mm)\n,Upper,Lower,Hill", ["ft³/s", "ft³/s", "mm"]),
        (",Flow,,Rain\nDate,Upper,Lower,Hill\n,L/s,cfs,mm", ["L/s", "ft³/s", "mm"]),
        (",Flow (cfs),,\nDate,Flow,pH,Other", ["", "", ""]),
    ],
)
def test_other_headings_over_several_columns(read, header, units):
    data = read(f"{header}\n2020-01-01,1,2,3\n2020-01-02,1,2,3\n2020-01-03,2,3,4\n").series
    assert [s.unit for s in data][1:] == units[1:]
    assert data[1].quantity.value == ("discharge" if units[1] else "unknown")


@pytest.mark.parametrize("sheet", ["all", ["Rain", "Flow"]])
def test_sheets_serve_one_study_and_are_saved(tmp_path, sheet):
    name = "sheet-for-each-series.xlsx"
    keys = {"data": [name], "files": {name: {"sheet": sheet, "units": {"Rain (mm)": "in"}}}}
    project = read_data(structure(keys, DataKeys), CASES)
    assert [(s.unit, s.values.sum()) for s in project.series] == [("in", 30), ("m³/s", 80)]
    imported = read_table(CASES / name, project.sources[0].options)
    save_project(with_reading(Project(), imported), tmp_path / "saved.hydrofuzzy")
    assert open_project(tmp_path / "saved.hydrofuzzy").sources[0].options.sheet == sheet
    assert hf.read(CASES / name, sheet=sheet).sum().tolist() == [30, 80]


@pytest.mark.parametrize("names", [("Upper", "Lower"), ("Station 1", "Station 2")])
def test_sheets_of_sites_are_never_joined_even_if_their_periods_differ(workbook, names):
    sheets = {
        name: [["Date", "Flow (m3/s)"], *days(date(2020 + n, 3, 1), [n + 1] * 40)]
        for n, name in enumerate(names)
    }
    with pytest.raises(Ambiguous, match="Several sheets") as question:
        workbook(sheets)
    assert question.value.as_keys().startswith('sheet = "all" or')
    data = workbook(sheets, sheet="all").series
    assert [(s.station, s.values.sum()) for s in data] == [(names[0], 40), (names[1], 80)]


def test_years_that_disagree_where_they_overlap_stay_apart(workbook):
    def sheets(repeated):
        return {
            "WY 2020": [["Date", "Flow"], *days(date(2020, 12, 29), [1, 2, 3, 4])],
            "WY 2021": [["Date", "FLOW"], *days(date(2021, 1, 1), [repeated, 5, 6])],
        }

    assert workbook(sheets(4)).series[0].values.tolist() == [1, 2, 3, 4, 5, 6]
    assert [s.count for s in workbook(sheets(9), sheet="all").series] == [4, 3]


def test_a_sheet_without_dates_is_named_and_a_mistyped_column_is_refused(workbook):
    sheets = {
        "Rain (mm)": [["Date", "Value"], *days(date(2020, 1, 1), [1, 2, 3])],
        "Gauges": [["Name", "Height"], ["A", 5], ["B", 7], ["C", 9]],
    }
    imported = workbook(sheets, sheet="all")
    assert summary(imported) == [("Rain (mm)", "precipitation", "mm", 3, 6)]
    assert "No dates were found on “Gauges”" in str(imported.source.notes[0])
    with pytest.raises(Refusal, match="Sheet “Gauges”: No rows with a date"):
        workbook(sheets, sheet=list(sheets))
    with pytest.raises(Refusal, match="no column “Valeu”"):
        workbook(sheets, sheet="all", units={"Valeu": "mm"})


@pytest.mark.parametrize(
    ("roles", "first", "second", "time"),
    [
        (["day", "year", "month"], "2,1990,3", "3,1990,3", "1990-03-03T00:00"),
        (["year", "day", "month"], "90,2,3", "90,4,3", "1990-03-04T00:00"),
        (
            ["year", "month", "day", "hour"],
            "2020年,3月,1日,23時",
            "2020年,3月,1日,24時",
            "2020-03-02",
        ),
        (["year-month", "day"], "202003,1", "202003,2", "2020-03-02T00:00"),
        (["year-month", "day"], "Mar 2020,1", "Mar 2020,2", "2020-03-02T00:00"),
        (
            ["day-of-year", "year", "minute", "hour"],
            "60,2020,5,9",
            "61,2020,5,9",
            "2020-03-01T09:05",
        ),
        (["year", "day-of-year"], "88,60", "88,61", "1988-03-01T00:00"),
        (["year", "day-of-year"], "99,365", "0,1", "2000-01-01T00:00"),
        (["date", "hour"], "43831,1", "43831,2", "2020-01-01T02:00"),
    ],
)
def test_roles_date_the_rows_whatever_the_columns_are_called(read, roles, first, second, time):
    names = ["k" + letter for letter in "abcd"[: len(roles)]]
    text = f"A title\n{','.join(names)},flow\n{first},1.5\n{second},2.5\n"
    (flow,) = read(text, columns=dict(zip(names, roles, strict=True))).series
    assert (flow.times[1], flow.values.tolist()) == (np.datetime64(time), [1.5, 2.5])


def test_a_day_without_its_month_is_not_taken_for_january(read):
    with pytest.raises(Refusal, match="year, month and day"):
        read("a,b,flow\n2020,1,1.5\n2020,2,2.5\n", columns={"a": "year", "b": "day"})


def test_only_an_empty_day_past_the_months_end_is_skipped(read):
    text = "site,date,flow\n4711,29/09/1990,1\n4711,30/09/1990,2\n4711,31/09/1990,{}\n"
    assert read(text.format("-999")).series[0].values.tolist() == [1, 2]
    with pytest.raises(Refusal, match="not a real date"):
        read(text.format("3"))


def test_roles_are_recalled_for_another_file_with_the_same_header(tmp_path):
    memory = ChoiceMemory()
    options = ReadOptions(columns=KOREAN_ROLES, units={"월평균 기온": "°C"})
    memory.keep(read_table(CASES / "year-month-korean.csv", options))
    other = tmp_path / "coast.csv"
    other.write_bytes((CASES / "year-month-korean.csv").read_bytes())
    imported = ChoiceMemory(memory.text).read(other, Progress())
    assert [(s.unit, s.values.sum()) for s in imported.series] == [("", 168), ("", 192)]
    assert imported.source.recalled.file == "year-month-korean.csv"


def test_the_name_of_a_sheet_gives_the_year_of_a_table_of_days_by_months(workbook):
    months = [f"{date(2020, month, 1):%b}" for month in range(1, 13)]
    sheets = {
        str(year): [["Day", *months], *([day, *[year - 2019] * 12] for day in range(1, 29))]
        for year in (2020, 2021)
    }
    (flow,) = workbook(sheets).series
    assert (flow.count, np.nansum(flow.values)) == (2 * 12 * 28, 3 * 12 * 28)
    assert flow.times[0] == np.datetime64("2020-01-01")


def test_a_table_with_a_column_for_each_date(read):
    imported = read(
        "Weekly report\nSite,What,13/01/2020,14/01/2020,15/01/2020,16/01/2020\n"
        "Weir,Flow (L/s),1,2,3,4\nHill,Rain (mm),0,5,,1.5\n"
    )
    assert summary(imported) == [
        ("Weir Flow (L/s)", "discharge", "L/s", 4, 10),
        ("Hill Rain (mm)", "precipitation", "mm", 3, 6.5),
    ]
    assert imported.series[0].times[-1] == np.datetime64("2020-01-16")


def test_an_identifier_and_the_date_as_a_number_are_not_series(read):
    text = "date,serial,stage,comid\n2020-01-01,43831,1.5,9000370\n2020-01-02,43832,2,9000370\n"
    assert [s.name for s in read(text).series] == ["stage"]


def test_parts_of_a_date_may_be_written_with_a_decimal_point(read):
    (flow,) = read("year,month,day,flow\n1990.0,9.0,1.0,4.5\n1990.0,9.0,2.0,5.5\n").series
    assert flow.times[1] == np.datetime64("1990-09-02")


def test_dates_in_a_heading_do_not_turn_the_table(read):
    heading = "Opened" + ",1990-01-01" * 4 + "\n" + "".join(f"{n},1,2,3,4\n" for n in "uvwxyz")
    rows = "".join(f"2020-01-{day:02},1,2,3,4\n" for day in range(1, 21))
    assert [s.count for s in read(f"{heading}Date,A,B,C,D\n{rows}").series] == [20] * 4


def test_the_sheet_of_a_year_just_begun_is_not_lost(workbook):
    sheets = {
        "2020": [["Date", "Flow"], *days(date(2020, 12, 29), [1, 2, 3])],
        "2021": [["Date", "Flow"], *days(date(2021, 1, 1), [4, 5])],
        "About": [["Checked", "Version"], [date(2021, 1, 3), 2]],
    }
    assert [s.values.tolist() for s in workbook(sheets).series] == [[1, 2, 3, 4, 5]]

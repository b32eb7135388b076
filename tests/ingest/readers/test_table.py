from datetime import date, datetime, time, timedelta

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrofuzzy.core.errors import Cancelled, Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.ingest.readers import cells
from hydrofuzzy.ingest.readers.notes import SkipReason
from hydrofuzzy.ingest.readers.options import Ambiguous, ReadOptions
from hydrofuzzy.ingest.readers.table import Pasted, read_table
from hydrofuzzy.series.flags import QualityCode

DAYS = [date(2020, 1, 30) + timedelta(n) for n in range(5)]
FLOWS = [1234.5, 987.25, 0.125, 20000.0, 7.0]


def table(separator=",", day="{:%Y-%m-%d}", number=str, header=("Date", "Flow (m³/s)")):
    rows = [header, *((day.format(d), number(q)) for d, q in zip(DAYS, FLOWS, strict=True))]
    return "".join(separator.join(row) + "\n" for row in rows)


def european(value):
    return f"{value:,}".translate(str.maketrans(",.", ".,"))


def assert_clean(reading):
    (flow,) = reading.series
    assert flow.times.astype("datetime64[D]").tolist() == DAYS
    assert flow.values.tolist() == FLOWS
    assert (flow.quantity, flow.unit) == ("discharge", "m³/s")


LINES = table().splitlines(keepends=True)
SAVED = {
    "clean": table(),
    "tabs": table("\t"),
    "bars": table("|"),
    "spaces": table("   ", header=("date", "flow_m3s")),
    "space after comma": table(", "),
    "decimal comma": table(";", "{:%d.%m.%Y}", european),
    "quoted thousands": table(number='"{:,}"'.format),
    "no-break thousands": table(";", number=lambda q: european(q).replace(".", "\u00a0")),
    "exponents": table(number="{:.6e}".format),
    "day first": table(day="{:%d/%m/%Y}"),
    "month first": table(day="{0.month}/{0.day}/{0.year}"),
    "two-figure year": table(day="{:%d/%m/%y}"),
    "month name": table(day="{:%d-%b-%Y}"),
    "month name first": table(day='"{:%B %d, %Y}"'),
    "compact": table(day="{:%Y%m%d}"),
    "split date": table(day="{0.year},{0.month},{0.day}", header=("Year,Month,Day", "Q (m3/s)")),
    "windows": table().replace("\n", "\r\n"),
    "old mac": table().replace("\n", "\r"),
    "title": "Fraser at Hope\nExported,2024-05-01\nStation,123\n\n" + table(),
    "units row": table(header=("Date", "Flow\n,m3/s")),
    "group row": ",Hope\n" + table(),
    "empty rows": table().replace("\n", "\n,\n\n"),
    "footer": table() + "Total,22228.875\nProvisional data\n",
    "trailing separator": table().replace("\n", ",\n"),
    "newest first": "".join([LINES[0], *reversed(LINES[1:])]),
    "pasted twice": table() + table(),
    "flags": table(number="{},A".format, header=("Date", "Flow (m³/s),Flag")),
    "bracketed units": table(header=("Date", "Flow\n(yyyy-mm-dd),(m3/s)")),
    "unit in the title": "Station no: 12\nUnit: m3/s\n" + table(header=("Date", "Flow")),
    "unit in the cells": table(number="{} m3/s".format, header=("Date", "Flow")),
    "declared separator": "sep=;\n" + table(";"),
    "tabs and decimal commas": table("\t", number=european),
    "swiss thousands": table(";", number=lambda q: f"{q:,}".replace(",", "'")),
    "numbers as text": table(number="'{}".format),
    "full-width figures": table(number=lambda q: str(q).replace("7", "７")),
    "all quoted": table(day='"{:%Y-%m-%d}"', number='"{}"'.format),
    "padded": table(" , "),
    "comments": "# made by hand, 2024\n" + table().replace("0.125\n", "0.125\n# new gauge, 2\n"),
    "remark after one row": table().replace("1234.5\n", "1234.5\n,sensor replaced\n"),
    "row numbers": table(day="{0.day},{0:%Y-%m-%d}", header=(",Date", "Flow (m³/s)")),
    "weekday": table(day='"{:%A, %d %B %Y}"'),
    "german months": table(";", "{:%d. %B %Y}").replace("uary", "uar"),
    "month word in a column": table(day="{:%d,%b,%Y}", header=("Day,Month,Year", "Q (m3/s)")),
    "day of the year": table(day="{:%Y,%j}", header=("year,doy", "Q (m3/s)")),
    "parts beside the date": table(day="{0},{0.year}", header=("Date,Year", "Q (m3/s)")),
    "midnight": table(day="{:%Y-%m-%d} 00:00:00.000"),
    "24:00": table(day="{}").replace("2020-01-30", "2020-01-29 24:00"),
    "edit date first": table(day="2024-05-01,{}", header=("Modified,Date", "Q (m3/s)")),
    "long": table(number="Flow,{},m3/s".format, header=("Date", "Parameter,Value,Unit")),
    "value first": "".join(",".join(reversed(r.split(","))) + "\n" for r in table().splitlines()),
    "spaces, unit apart": table(" "),
    "unnamed dates": table(header=("", "Flow (m³/s)")),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    assert_clean(read(text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    reading = read(table(), encoding)
    assert_clean(reading)
    assert reading.series[0].name == "Flow (m³/s)"


def test_spreadsheet_day_numbers(read):
    assert_clean(
        read("Date,Q (m3/s)\n" + "".join(f"{43860 + n},{q}\n" for n, q in enumerate(FLOWS)))
    )


@given(st.lists(st.floats(0, 90), min_size=1, max_size=20), st.sampled_from(",;\t"))
def test_numbers_survive_exactly(tmp_path_factory, values, separator):
    path = tmp_path_factory.mktemp("data") / "a.csv"
    rows = (f"2020-01-{n + 1:02}{separator}{value:.17e}\n" for n, value in enumerate(values))
    path.write_text(f"date{separator}q\n" + "".join(rows))
    assert read_table(path).series[0].values.tolist() == values


def test_ambiguous_dates_are_asked_about_until_one_settles_it(read):
    text = "date,q\n" + "".join(f"{day:02}/02/2020,{day}\n" for day in range(1, 13))
    with pytest.raises(Ambiguous, match="01/02/2020") as question:
        read(text)
    assert list(question.value.choices) == ["day-first", "month-first"]
    assert read(text, date_order="month-first").series[0].step.describe() == "1 month"
    assert read(text + "13/02/2020,13\n").series[0].step.describe() == "1 day"


def test_a_mark_that_could_be_either_is_asked_about(read):
    text = "date;q\n2020-01-01;1.234\n2020-01-02;987\n"
    with pytest.raises(Ambiguous, match=r"1\.234"):
        read(text)
    assert read(text, decimal="comma").series[0].values.tolist() == [1234, 987]


def test_missing_values_keep_their_reasons(read):
    entries = ["12", "-999999", "Ice", "-3.5", "0", "<0.02", "", "inf", "99999"]
    text = "date,q\n" + "".join(f"2020-01-0{n},{cell}\n" for n, cell in enumerate(entries, 1))
    (q,) = read(text).series
    assert q.values[q.valid].tolist() == [12, -3.5, 0]
    assert sum(q.missing.values()) == 5
    assert {QualityCode.MARKER, QualityCode.ICE, QualityCode.BELOW} <= {
        flag.code for flag in q.flags
    }


def test_nines_among_real_values_are_kept(read):
    text = "date,q\n2020-01-01,9999\n2020-01-02,8700\n2020-01-03,-99\n2020-01-04,-120\n"
    assert read(text).series[0].count == 4


def test_repeats_that_disagree_are_left_out_and_listed(read):
    (q,) = read("date,q\n2020-01-01,5\n2020-01-01,7\n2020-01-02,3\n2020-01-02,3\n").series
    np.testing.assert_equal(q.values, [np.nan, 3])
    (conflict,) = q.missing
    assert (conflict.code, conflict.text[:10]) == (QualityCode.CONFLICTING_DUPLICATES, "2020-01-01")


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        ("date,time,q\n2020-01-01,23:00,1\n2020-01-01,24:00,2", "2020-01-02T00:00"),
        ("datetime q\n2020-01-01 08:00 1\n2020-01-01 09:00 2", "2020-01-01T09:00"),
        ("time,q\n08:00:00 13/01/2020,1\n09:00:00 13/01/2020,2", "2020-01-13T09:00"),
        ("date,hour,q\n2020-01-01,23,1\n2020-01-01,24,2", "2020-01-02T00:00"),
        ("date,time,q\n20200101,830,1\n20200101,930,2", "2020-01-01T09:30"),
        ("date,time,q\n20200101,11:30 AM,1\n20200101,12:30 PM,2", "2020-01-01T12:30"),
        ("time,date,q\n9 AM,2020-01-01,1\n10 AM,2020-01-01,2", "2020-01-01T10:00"),
        ("date,time,q\n43831,0.5,1\n43831,0.541667,2", "2020-01-01T13:00"),
        ("time,q\n43831.5,1\n43831.54167,2", "2020-01-01T13:00"),
        ("YY MM DD hh mm q\n2020 1 1 8 5 1\n2020 1 1 9 5 2", "2020-01-01T09:05"),
        ("time,q\n1/13/2020 11:00 AM,1\n1/13/2020 12:00 PM,2", "2020-01-13T12:00"),
        ("time,q\n2020-03-08T01:00-05:00,1\n2020-03-08T03:00-04:00,2", "2020-03-08T02:00"),
    ],
)
def test_times_of_day(read, rows, last):
    (q,) = read(rows).series
    assert q.times[-1] == np.datetime64(last)
    assert q.step.describe() == "1 hour"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("date,q\n", "No rows"),
        ("Dear colleague,\nhere is no table.\n", "column of dates"),
        ("2020-01-01,1,5\n2020-01-02,2,5\n", "no header"),
        ("date,q\n2020-01-01,A\n2020-01-02,B\n", "no column of numbers"),
        ("date,q\n2020-02-28,1\n2020-02-30,2\n", "2020-02-30” in row 3"),
        ("date,q\n2020-01-01,1\n,2\n2020-01-03,3\n", "Row 3 has values, but no date"),
        ("date,q\n2020-01-01,1,5\n2020-01-02,2,5\n", "Row 2 has 3 cells"),
        ("date;q\n2020-01-01;1,5\n2020-01-02;2.5\n", "mixes decimal.*“2.5” in row 3"),
        ("date,q\n2020-12-01,1\n13/01/2020,2\n", "two ways"),
        ('date,q\n2020-01-01,"1\n2020-01-02,2\n2020-01-03,3\n', "quotation mark in row 2"),
        ("date,q,date 2,h\n2020-01-01,1,2020-01-05,2\n2020-01-02,1,2020-01-06,2\n", "side by side"),
        ("date,q (m3/s)\n2020-01-01,1 cfs\n2020-01-02,2\n", "mixes the units"),
        ("date,q\n2020-01-30,1\n2020-01-31,2\n2020-01,3\n", "is a month, but other rows"),
        ("date,q\nJan-01,1\nJan-02,2\nJan-03,3\n", "a day with no year"),
        ("date,q\nsoon,1\n2020-01-02,2\n2020-01-03,3\n", "“soon” is not a date"),
        ("date,q\n2020-01-01 25:00,1\n", "not a time of day"),
        ("date,q\n2020-01-01 09:00 IST,1\n", "time zone that is not known"),
        ("date,q\n2020-01-01,-999\n2020-01-02,-999\n", "no valid values"),
        ("year,month,day,q\n2020,1,1,5\n2020,13,1,6\n", "not a real date"),
        (table() + "Date,Stage\n2021-01-01,2\n", "second table"),
        (table() + table(number=lambda q: str(q + 1)), "which column tells them apart"),
    ],
)
def test_refusals_name_the_file_and_the_cause(read, text, cause):
    with pytest.raises(Refusal, match=f"gauge.csv: .*{cause}"):
        read(text)


def test_limits(read, monkeypatch, tmp_path):
    monkeypatch.setattr(cells, "MAX_ROWS", 3)
    with pytest.raises(Refusal, match="limit of 3 rows"):
        read(table())
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(cells.MAX_BYTES + 1)
    with pytest.raises(Refusal, match="larger than the limit"):
        read_table(tmp_path / "huge.csv")


def test_workbooks(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "gauge.XLSX"
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Daily")
    for row in (["Fraser"], [], ["Date", "Flow (m³/s)"]):
        sheet.append(row)
    for day, flow in zip(DAYS, FLOWS, strict=True):
        sheet.append([datetime(day.year, day.month, day.day), flow])
    book.save(path)
    assert_clean(read_table(path))
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(Ambiguous, match="Several sheets"):
        read_table(path)
    assert_clean(read_table(path, ReadOptions(sheet="Daily")))
    path.write_bytes(b"no workbook")
    with pytest.raises(Refusal, match="not a workbook"):
        read_table(path)


def test_a_workbook_with_times_of_day_and_numbers_that_look_like_thousands(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "gauge.xlsx"
    for column, name in enumerate(["Date", "Time", "Stage (m)"], 3):
        book.active.cell(4, column, name)
    for hour, stage in enumerate([1.234, 987, "2,5"]):
        book.active.append([None, None, date(1955, 1, 1), time(hour, 30), stage])
    book.save(path)
    reading = read_table(path)
    assert reading.series[0].values.tolist() == [1.234, 987, 2.5]
    assert reading.series[0].times[-1] == np.datetime64("1955-01-01T02:30")
    assert reading.account.detected.header_row == 4


def test_pasted_cells_need_no_header():
    (q,) = read_table(Pasted("Pasted", "13/01/2020\t1,5\r\n14/01/2020\t2\r\n")).series
    assert (q.values.tolist(), q.source) == ([1.5, 2], "Pasted")


@pytest.mark.parametrize("key", ["Station", "River"])
def test_a_long_table_gives_a_series_for_each_name(read, key):
    rows = "".join(f"{d},Hope,{q}\n{d},Yale,{2 * q}\n" for d, q in zip(DAYS, FLOWS, strict=True))
    hope, yale = read(f"Date,{key},Flow (cfs)\n" + rows.replace("Hope", "HOPE", 1)).series
    assert (hope.values.tolist(), (yale.values / 2).tolist()) == (FLOWS, FLOWS)
    assert ("Yale" in yale.name, yale.unit) == (True, "ft³/s")


def test_stations_named_above_their_columns(read):
    text = ",Hope,,Yale,\nDate,Q,H,Q,H\n,m3/s,m,cfs,ft\n2020-01-01,1,2,3,4\n"
    found = [(s.name, s.unit, s.values[0]) for s in read(text).series]
    assert found == [
        ("Hope Q", "m³/s", 1),
        ("Hope H", "m", 2),
        ("Yale Q", "ft³/s", 3),
        ("Yale H", "ft", 4),
    ]


@pytest.mark.parametrize("padding", ["", "-999", "0"])
@pytest.mark.parametrize(
    ("start", "day", "month"),
    [
        ("Year,Month", "{}", "2021,{}"),
        ("Year,Month", "d{:02}", "2021,{}"),
        ("Month", "{}", "2021-0{}"),
    ],
)
def test_a_column_for_each_day_of_the_month(read, start, day, month, padding):
    text = f"{start},{','.join(day.format(d) for d in range(1, 32))},Total\n"
    for m, length in ((1, 31), (2, 28), (3, 31)):
        cells = [str(100 * m + d) if d <= length else padding for d in range(1, 32)]
        text += f"{month.format(m)},{','.join(cells)},5\n"
    (q,) = read(text).series
    assert q.values.tolist() == [100 * t.month + t.day for t in q.times.tolist()]
    assert q.count == 90
    with pytest.raises(Refusal, match=r"2021-0?2-29” in row 3 is not a real date"):
        read(text.replace(f"228,{padding}", "228,229"))


def test_a_column_for_each_month(read):
    text = "Year,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec,Annual\n"
    (q,) = read(text + f"1999,{','.join(map(str, range(1, 14)))}\n").series
    assert q.values.tolist() == [t.month for t in q.times.tolist()] == list(range(1, 13))


def test_each_guess_can_be_corrected(read):
    text = "a|b\nwhen|Year|code|q\n2020-01-01|1|3|-6\n2020-01-02|2|4|99999\n2020-01-03|3|4|2\n"
    assert [(s.name, s.count) for s in read(text).series] == [("q", 2)]
    choices = {"missing": [-6], "not_missing": [99999], "columns": {"Year": "value"}}
    year, q = read(text, separator="bar", header_row=2, **choices).series
    assert (year.count, q.values[q.valid].tolist()) == (3, [99999, 2])
    with pytest.raises(Refusal, match="no column “Q”"):
        read(text, columns={"Q": "ignore"})


def test_skipped_rows_are_listed_with_their_reasons(read):
    reading = read("Fraser\n" + table() + "Total,5\nChecked by hand\n")
    reasons = {1: SkipReason.HEADING, 8: SkipReason.SUMMARY, 9: SkipReason.UNDATED_REMARK}
    assert reading.account.skipped == reasons


def test_faults_far_down_a_long_file_are_found_and_reading_can_be_cancelled(read, tmp_path):
    times = np.datetime64("2001-01-01T00:00") + 15 * np.arange(30_000)
    text = "time,q\n" + "".join(f"{t},{n}\n" for n, t in enumerate(times))
    with pytest.raises(Refusal, match="Row 25002 has values, but no date"):
        read(text.replace(f"{times[25_000]},", ","))
    np.testing.assert_equal(read(text).series[0].values, np.arange(30_000))
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        read_table(tmp_path / "gauge.csv", progress=progress)


@given(
    st.binary(max_size=200)
    | st.text('0123456789-/:.,;\n\t" datemonthyr#', max_size=200).map(str.encode),
    st.integers(0, 120),
)
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, damage, at):
    path, clean = tmp_path_factory.mktemp("data") / "a.csv", table().encode()
    path.write_bytes(clean[:at] + damage + clean[at:])
    try:
        outcome = str(read_table(path).source.name)
    except Refusal as refusal:
        outcome = str(refusal)
    assert outcome.startswith("a.csv")


def test_days_stamped_24_00_are_asked_about(read):
    text = "date,rain\n2020-01-01 24:00,1\n2020-01-02 24:00,2\n"
    with pytest.raises(Ambiguous, match="stamped 24:00"):
        read(text)
    for choice, day in (("same-day", 1), ("next-day", 2)):
        assert read(text, end_of_day=choice).series[0].times[0] == datetime(2020, 1, day)


@pytest.mark.parametrize("direction", [1, -1])
def test_two_figure_years_may_begin_over_a_century_ago(read, direction):
    years = list(range(1910, 2021))
    text = "".join(f"31/12/{year % 100:02},{year}\n" for year in years[::direction])
    (q,) = read("date,q\n" + text).series
    assert [time.year for time in q.times.tolist()] == q.values.tolist() == years


def test_units_and_flags_belong_to_the_column_before_them(read):
    text = "Date,Flow,Unit,Flag,Stage,Unit,Flag\n2020-01-01,1,cfs,Estimated,2,ft,Good\n"
    found = [(s.unit, *(flag.code for flag in s.flags)) for s in read(text).series]
    assert found == [("ft³/s", "estimated"), ("ft", "good")]

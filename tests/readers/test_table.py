from datetime import date, datetime, timedelta

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrofuzzy.errors import Refusal
from hydrofuzzy.readers import cells
from hydrofuzzy.readers.options import Ambiguous, ReadOptions
from hydrofuzzy.readers.table import read_table

DAYS = [date(2020, 1, 30) + timedelta(n) for n in range(5)]
FLOWS = [1234.5, 987.25, 0.125, 20000.0, 7.0]


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        path = tmp_path / "gauge.csv"
        path.write_bytes(text.encode(encoding))
        return read_table(path, ReadOptions(**options))

    return read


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
    assert all(word in " ".join(q.missing) for word in ("-999999", "Ice", "censored"))


def test_nines_among_real_values_are_kept(read):
    text = "date,q\n2020-01-01,9999\n2020-01-02,8700\n2020-01-03,-99\n2020-01-04,-120\n"
    assert read(text).series[0].count == 4


def test_repeats_that_disagree_are_left_out_and_listed(read):
    (q,) = read("date,q\n2020-01-01,5\n2020-01-01,7\n2020-01-02,3\n2020-01-02,3\n").series
    np.testing.assert_equal(q.values, [np.nan, 3])
    assert "2020-01-01" in next(iter(q.missing))


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        ("date,time,q\n2020-01-01,23:00,1\n2020-01-01,24:00,2", "2020-01-02T00:00"),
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
        ("date;q\n2020-01-01;1,5\n2020-01-02;2.5\n", "mixes decimal"),
        ("date,q\n2020-12-01,1\n13/01/2020,2\n", "two ways"),
        ('date,q\n2020-01-01,"1\n2020-01-02,2\n2020-01-03,3\n', "quotation mark in row 2"),
        (table() + "Date,Stage\n2021-01-01,2\n", "second table"),
        (table() + table(number=lambda q: str(q + 1)), "column of its own"),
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

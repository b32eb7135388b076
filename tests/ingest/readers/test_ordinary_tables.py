import numpy as np
import pandas as pd
import pytest

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.ingest.readers.options import Ambiguous, ReadOptions
from hydrofuzzy.ingest.readers.ordinary_table import read_ordinary_table
from hydrofuzzy.ingest.readers.table import Pasted

X, Y = [1.5, 2.25, 0.5], [-3.0, 4.5, 10.0]


def read(text, **options):
    file = read_ordinary_table(Pasted("table", text), ReadOptions(**options))
    return {column.name: column for column in file.series}, " ".join(map(str, file.source.notes))


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1.5,-3\n2.25,4.5\n0.5,10\n",
        "\ufeffx;y\r\n1,5;-3\r\n2,25;4,5\r\n0,5;10\r\n;\r\n;\r\n",
        "x\ty\n1.5\t−3\n\n2.25\t4.5\n0.5\t10",
        "x  y\n1.5  -3\n2.25 4.5\n 0.5 10\n",
        "Flume tests,,\nYear,2019,\n,,\nx,y,\n(m),(m),\n"
        "1.5,-3,\n2.25,4.5,\n0.5,10,\nMean,3.83,\nSource: us,,\n",
        '# A comment\n"x","y"\n"1",1.5,-3\n"2",2.25,4.5\n"3",0.5,10\n',
        ',x,note,y\n0,1.5,"dry, cold",-3\n1,2.25,,4.5\n2,0.5,wet,10\n',
    ],
)
def test_tables_as_people_save_them(text):
    columns, _ = read(text)
    numbers = {name: c.values.tolist() for name, c in columns.items() if c.role == "number"}
    assert numbers == {"x": X, "y": Y}
    assert all(np.isnat(column.times).all() for column in columns.values())


def test_a_workbook_with_a_title_and_a_sheet_of_notes(tmp_path):
    table = pd.DataFrame({"Site": ["A", "B", "C"], "x": X, "y": Y})
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["Made up"]}).to_excel(book, sheet_name="Notes", index=False)
        table.to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=1)
    site, x, y = read_ordinary_table(path).series
    assert (site.cell_texts, x.values.tolist(), y.values.tolist()) == (["A", "B", "C"], X, Y)


def test_the_roles_of_columns():
    columns, _ = read(
        "Pier ID,No.,n,date,river,curve number,S\n"
        "17,4,1,2020-01-05,Elbe,70,3\n12,9,2,2020-01-05,Oder,82,1\n31,2,3,2021-03-01,Elbe,65,2\n"
    )
    roles = ["identifier", "identifier", "counter", "date", "text", "number", "number"]
    assert [column.role for column in columns.values()] == roles


def test_missing_values_keep_their_rows_and_are_reported():
    columns, notes = read("x,y\nNA,1\n2,-9999\n,\n<0.5,3\n4,5\n6,7\n")
    np.testing.assert_array_equal(columns["x"].values, [np.nan, 2, np.nan, np.nan, 4, 6])
    np.testing.assert_array_equal(columns["y"].values, [1, np.nan, np.nan, 3, 5, 7])
    assert all(text in notes for text in ("“NA” (1×)", "“<0.5” (1×)", "“-9999” (1×)"))


def test_headings_that_are_numbers():
    columns, _ = read("400,410,y\n1.5,2,3\n2.5,4,7\n")
    assert {name: column.count for name, column in columns.items()} == {"400": 2, "410": 2, "y": 2}


def test_one_row_and_one_column():
    assert read("x,y\n1.5,2\n")[0]["y"].values.tolist() == [2]
    assert read("flow depth\n1.5\n2.5\n")[0]["flow depth"].values.tolist() == [1.5, 2.5]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n1,5,2,5\n3,4\n5,6\n", "Row 2 has 4 cells"),
        ("Runs\nx;y\n1,5;2\n\n123.4;3\n2,5;4\n", "“123.4” in row 5 and “1,5” in row 3"),
        ("a,b\nup,down\n", "no column of numbers"),
        ("x,y\n1 cm,2\n3 ft,4\n5,6\n", "mixes the units"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(Refusal, match=cause):
        read(text)


def test_an_open_decimal_mark_is_asked_about():
    text = "x\ty\n1,250\t3\n2,500\t4\n900\t5\n"
    with pytest.raises(Ambiguous):
        read(text)
    assert read(text, decimal="point")[0]["x"].values.tolist() == [1250, 2500, 900]

"""A row that holds arrays is written exactly as its rows would be, one by one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrofuzzy.presentation.writers import delimited as writer
from hydrofuzzy.presentation.writers.delimited import delimited

TEXTS = st.text('a=+ ,\t"\n³', max_size=4)


@given(st.lists(st.tuples(st.floats(), st.integers(-9, 9), TEXTS), max_size=8), TEXTS)
def test_arrays_stand_for_their_rows(rows, name):
    columns = [np.array([row[c] for row in rows], kind) for c, kind in enumerate([float, int, "O"])]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(writer, "_CHUNK_ROWS", 3)
        together = delimited([[name, *columns, None, 2]])
    assert together == delimited([[name, *row, None, 2] for row in rows])


def test_a_column_of_times_has_one_form_throughout(monkeypatch):
    monkeypatch.setattr(writer, "_CHUNK_ROWS", 1)
    times = np.array(["2020-01-01T00:00", "2020-01-01T00:15"], "datetime64[s]")
    assert delimited([[times, "=S"]]) == "2020-01-01T00:00:00,'=S\n2020-01-01T00:15:00,'=S\n"
    assert delimited([[times[:1], np.array([0.1 + 0.2])]]) == "2020-01-01,0.30000000000000004\n"


def test_numbers_of_every_size_are_written_as_python_writes_them():
    rng = np.random.default_rng(0)
    values = rng.normal(size=20_000) * 10.0 ** rng.integers(-8, 20, 20_000)
    values = np.concatenate([values, values.round(), 10.0 ** np.arange(-8, 20)])
    assert delimited([[values]]).split() == [repr(value) for value in values.tolist()]

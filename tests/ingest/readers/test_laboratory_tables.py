"""Laboratory tables: qualifiers, limits, blanks, units, bases and substituted non-detects."""

import json

import numpy as np
import pytest

import hydrofuzzy as hf
from helpers import ROOT
from hydrofuzzy.cli.main import main
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.ingest.joining.plan import Purpose
from hydrofuzzy.ingest.joining.planning import plan_join
from hydrofuzzy.ingest.readers.options import Ambiguous, ReadOptions
from hydrofuzzy.ingest.readers.table import Pasted, read_table
from hydrofuzzy.project.data_keys import DataKeys
from hydrofuzzy.project.data_reading import read_data
from hydrofuzzy.project.data_writing import write_data
from hydrofuzzy.project.file import open_project, save_project
from hydrofuzzy.project.importing import with_join, with_reading
from hydrofuzzy.project.key_validation import structure
from hydrofuzzy.project.project import Project
from hydrofuzzy.series.flags import QualityCode, described_counts
from hydrofuzzy.series.resampling import Resampling, resample
from hydrofuzzy.series.units import Quantity, convert, recognise

CASES = ROOT / "tests" / "fixtures" / "cases"


def case(name, old="", new="", **options):
    text = (CASES / f"{name}.csv").read_text(encoding="utf-8").replace(old, new)
    return read_table(Pasted(f"{name}.csv", text), ReadOptions(**options))


def totals(series):
    return series.count, pytest.approx(np.nansum(series.values))


def gaps(series):
    return described_counts(series.missing)


def monthly(header, cells, start="2000-01"):
    dates = (np.datetime64(start) + np.arange(len(cells))).astype("datetime64[D]") + 14
    return header + "\n" + "".join(f"{d},{cell}\n" for d, cell in zip(dates, cells, strict=True))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("lab-blank-with-u", "", ""),
        ("lab-limit-with-u", "", ""),
        ("lab-nd", "", ""),
        *(("lab-blank-with-u", ",U,", f",{code},") for code in ("UJ", "K", "BDL", "<MDL", "u")),
        *(("lab-limit-with-u", ",U,", f",{code},") for code in ("UJ", "K", "BDL", "<MDL")),
        *(("lab-nd", "ND", text) for text in ("BDL", "<MDL")),
        *(("lab-blank-with-u", ",,mg/L,U", f",{result},mg/L,U") for result in (0, 0.025)),
        *(
            ("lab-nd", "Detection Limit", name)
            for name in ("MDL", "Reporting_Limit", "LOQ", "DetectionLimitMeasure/MeasureValue")
        ),
    ],
)
def test_non_detects_are_below_their_limit(name, old, new):
    (series,) = case(name, old, new).series
    assert totals(series) == (4, 0.77)
    assert gaps(series) == {"censored, below 0.05": 2}


def test_a_result_that_is_one_of_two_limits_is_its_own_limit(read):
    cells = ["0.3,,0.02,0.05", "0.02,U,0.02,0.05", ",U,0.02,0.05", "0.03,<,0.02,0.05"]
    (series,) = read(monthly("date,TP (mg/L),Qualifier,MDL,RL", cells)).series
    assert series.lab_samples().values.tolist() == [0.3, 0.02, 0.05, 0.03]


def test_each_limit_of_a_wide_table_belongs_to_its_own_column(read):
    header = "date,TP (mg/L),TP MDL (ug/L),Zinc (ug/L),Zinc MDL,Sample No,Depth (m)"
    phosphorus, zinc = read(monthly(header, ["ND,20,4,1,71,0.5", "0.1,20,ND,1,72,0.5"])).series
    assert gaps(phosphorus) == {"censored, below 0.02": 1}
    assert gaps(zinc) == {"censored, below 1": 1}


def test_rejected_results_are_excluded_and_counted(capsys):
    assert main(["inspect", str(CASES / "lab-rejected.csv"), "--json"]) == 0
    (item,) = json.loads(capsys.readouterr().out)["series"]
    assert (item["count"], item["censored"], item["rejected"]) == (4, 0, 2)
    assert item["sum"] == pytest.approx(0.77)
    assert case("lab-rejected", qualifiers={"R": "good"}).series[0].count == 6


def test_blanks_are_no_samples_of_the_river():
    reading = case("lab-field-blanks")
    (series,) = reading.series
    assert totals(series) == (12, 3.18)
    assert series.replicates is None
    assert any("4 rows of the sample type “Field blank”" in str(n) for n in reading.source.notes)
    (kept,) = case("lab-field-blanks", qualifiers={"Field blank": "good"}).series
    assert len(kept.lab_samples()) == 16


def test_two_units_give_one_series():
    (series,) = case("lab-two-units").series
    assert (totals(series), series.unit) == ((12, 3.18), "mg/L")
    (series,) = case("lab-two-units", "270.00", "<5").series
    assert gaps(series) == {"censored, below 0.005": 1}


def test_two_bases_give_one_series_unless_they_cannot_be_converted(read):
    def table(unit):
        cells = [
            f"Nitrate as N,1,{unit}",
            f"Nitrate as NO3,62.004,{unit}",
            f"Nitrate as N,2,{unit}",
        ]
        return read(monthly("date,Parameter,Result,Unit", cells)).series

    (series,) = table("mg/l")
    assert (series.name, series.unit) == ("Nitrate as N", "mg/L as N")
    np.testing.assert_allclose(series.values, [1, 14.007, 2])
    assert len(table("mg/kg")) == 2


def test_codes_and_depths_are_not_series():
    first, second = case("lab-two-sites").series
    assert (totals(first), totals(second)) == ((6, 0.081), (6, 12.021))
    assert first.site != second.site
    assert len(case("lab-two-sites", "DEPTH\n", "DEPTH\n,,-,,,,-,,-\n").series) == 2
    numbered = case("lab-two-sites", "MONITORING_LOCATION", "Description").series
    assert [series.site for series in numbered] == ["0400901", "0400902"]
    solids, nitrate, ammonia = case("lab-second-time-column").series
    assert (totals(solids), solids.unit) == ((6, 81), "mg/L")
    assert (nitrate.unit, ammonia.censored_count) == ("mg/L as N", 6)


def test_an_unknown_qualifier_is_a_question(capsys):
    path = str(CASES / "status-2-is-nondetect.csv")
    assert main(["inspect", path]) == 1
    assert '--qualifier "2=below"' in capsys.readouterr().err
    assert main(["inspect", path, "--json", "--qualifier", "2=below"]) == 0
    flow, nitrate = json.loads(capsys.readouterr().out)["series"]
    assert (flow["count"], flow["censored"]) == (8, 0)
    assert (nitrate["quantity"], nitrate["count"], nitrate["censored"]) == ("constituent", 6, 2)
    assert nitrate["sum"] == pytest.approx(4.1)
    with pytest.raises(Refusal, match=r"qualifiers=\{'2': 'below'\}"):
        hf.read(path, qualifiers={1: "good"})
    assert hf.read(path, qualifiers={1: "good", 2: "below"})["NO3"].iloc[1] == hf.Censored("<", 0.1)


def test_the_flags_of_a_daily_record_and_free_remarks_are_no_question(read):
    days = "".join(f"2020-01-{day:02},{day},{'RX'[day % 2]}\n" for day in range(1, 21))
    assert read("date,SSC (mg/L),Flag\n" + days).series[0].count == 20
    remarks = ["1,storm", "2,", "3,the pump failed"]
    assert read(monthly("date,SSC (mg/L),Remarks", remarks)).series[0].count == 3


def test_a_database_export_with_other_codes_and_two_fractions(read):
    header = "date,sys_loc_code,sys_sample_code,sample_type_code,chemical_name,fraction,"
    header += "result,result_unit,Mark,reporting_detection_limit,dilution_factor"
    rows = [
        "W1,S-1,N,Zinc,Total,12,ug/l,=,5,1",
        "W1,S-2,N,Zinc,Total,-88,ug/l,ND,5,1",
        "W1,S-3,FB,Zinc,Total,1,ug/l,=,5,1",
        "W1,S-4,FD,Zinc,Total,14,ug/l,J D,5,2",
        "W1,S-5,N,Zinc,Dissolved,6,ug/l,=,5,1",
    ]
    total, dissolved = read(monthly(header, rows)).series
    assert (total.name, total.site, totals(total)) == ("Zinc (Total)", "W1", (2, 26))
    assert (gaps(total), totals(dissolved)) == ({"censored, below 5": 1}, (1, 6))


def test_the_portals_conditions_and_limits():
    (series,) = case("wqp-limit-unit").series
    assert (series.count, gaps(series)) == (6, {"censored, below 0.005": 2})
    (series,) = case("wqx3-conditions").series
    samples = series.lab_samples()
    assert samples.values.tolist() == [1, 0.05, 0.05, 10, 0.03, 0.02, 9, 0.03]
    assert samples.censoring.tolist() == [0, -1, -1, 1, -1, -1, 1, -1]
    assert series.rejected_count == 1


def test_a_study_file_joins_nitrate_as_n_and_as_nitrate():
    keys = DataKeys(data=["wqx3-nitrate-as-n.csv", "wqx3-nitrate-as-no3.csv"])
    (series,) = read_data(keys, CASES).series
    assert series.unit == "mg/L as N"
    np.testing.assert_allclose(series.values, [1] * 4 + [4.43 * 14.007 / 62.004] * 4)


@pytest.mark.parametrize("header", ["Nitrate (mg/L as {})", "Nitrate as {} (mg/L)"])
def test_a_later_export_in_another_basis_is_converted(read, header):
    project = with_reading(Project(), read(monthly("date," + header.format("N"), [1, 2, 1])))
    later = read(monthly("date," + header.format("NO3"), [6.2004, "<0.62004"], "2000-04"))
    (series,) = with_join(project, plan_join(project.records, [later], Purpose.EXTEND)).series
    np.testing.assert_allclose(series.lab_samples().values, [1, 2, 1, 1.4007, 0.14007])


def test_intervals_keep_both_bounds_in_a_project_a_study_file_and_a_frame(tmp_path):
    def bounds(series):
        samples = series.lab_samples()
        between = samples[samples.is_interval]
        return len(samples), between.lower.tolist(), between.values.tolist()

    project = with_reading(Project(), case("interval-censored"))
    (series,) = project.series
    assert bounds(series) == (12, [0.4] * 4, [0.45] * 4)
    assert bounds(series.converted("µg/L"))[1] == pytest.approx([400] * 4)
    save_project(project, tmp_path / "saved.hfp")
    assert bounds(open_project(tmp_path / "saved.hfp").series[0]) == bounds(series)
    keys = write_data([series], tmp_path / "data.csv", [series.name])
    exported = read_data(structure(keys, DataKeys, source="keys"), tmp_path)
    assert bounds(exported.series[0]) == bounds(series)
    frame = hf.read(CASES / "interval-censored.csv")
    assert frame.iloc[2, 0] * 100 == hf.Censored("<", 45, lower=40)
    frame.to_csv(tmp_path / "frame.csv")
    assert bounds(read_table(tmp_path / "frame.csv").series[0]) == bounds(series)


def test_the_mean_of_a_value_and_a_non_detect_is_an_interval(read):
    hourly = "".join(
        f"2020-01-0{day} {hour}:00,{cell}\n"
        for day, cells in ((1, ("3", "<1")), (2, ("<1", "<1")))
        for hour, cell in zip(range(24), cells * 12, strict=True)
    )
    (series,) = read("time,TP (mg/L)\n" + hourly).series
    assert gaps(resample(series, Resampling("day"))) == {
        "censored, between 1.5 and 2": 1,
        "censored, below 1": 1,
    }


def test_hydroportail_has_two_kinds_of_code():
    (series,) = case("hydroportail-codes").series
    days = {flag.qualifier.description: (flag.code, len(flag.times)) for flag in series.flags}
    assert days["pre-validated"] == (QualityCode.PROVISIONAL, 2)
    assert days["doubtful"] == (QualityCode.SUSPECT, 1)


@pytest.mark.parametrize(
    ("header", "quantity", "value", "unit", "expected"),
    [
        ("Rain (mm/h)", Quantity.PRECIPITATION, 2, "mm/day", 48),
        ("Flow (MGD)", Quantity.DISCHARGE, 1, "ft³/s", 1.547229),
        ("Precipitation (kg/m2)", Quantity.PRECIPITATION, 25.4, "in", 1),
        ("Air temperature (K)", Quantity.TEMPERATURE, 283.15, "°F", 50),
        ("Nitrate (mg/l NO3-N)", Quantity.CONSTITUENT, 10, "mg/L as NO3", 44.2664),
        ("PO4-P (ug/L)", Quantity.CONSTITUENT, 1000, "mg/L as PO4", 3.06615),
        ("Ammonium (mg/L as NH4)", Quantity.CONSTITUENT, 1, "mg/L as N", 0.77648),
    ],
)
def test_units_are_known_and_converted(header, quantity, value, unit, expected):
    recognised, stated = recognise(header)
    assert recognised is quantity
    assert convert(float(value), stated, unit) == pytest.approx(expected, rel=1e-5)


def test_bases_of_different_elements_are_not_converted():
    with pytest.raises(Refusal, match="cannot be converted"):
        convert(1.0, "mg/L as N", "mg/L as P")
    assert recognise("Potassium (K)")[0] is Quantity.CONSTITUENT


def test_a_run_at_half_an_old_limit_is_a_question(read, tmp_path):
    later = np.round(np.random.default_rng(0).lognormal(np.log(0.035), 0.4, 100), 3)
    text = monthly("date,TP (mg/L)", [*[0.05] * 50, 0.12, 0.15, *[0.05] * 46, *later, 0.05])
    with pytest.raises(Ambiguous, match=r"exactly 0\.05 in 96 of the 98 samples") as asked:
        read(text)
    assert 'half_limit."TP (mg/L)" = [0.05]' in asked.value.as_keys()
    answers = {
        choice: read(text, **asked.value.answer(choice, {})) for choice in asked.value.choices
    }
    assert {choice: gaps(reading.series[0]) for choice, reading in answers.items()} == {
        "half_limit": {"censored, below 0.1": 96},
        "at_limit": {"censored, below 0.05": 96},
        "not_missing": {},
    }
    keys = write_data(answers["not_missing"].series, tmp_path / "data.csv")
    assert read_data(structure(keys, DataKeys, source="keys"), tmp_path).series[0].count == 199


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(("median", "decimals"), [(1.5, 0), (0.02, 2), (0.05, 2), (0.3, 1)])
def test_rounded_results_are_no_question(read, seed, median, decimals):
    results = np.random.default_rng(seed).lognormal(np.log(median), 0.5, 200).round(decimals)
    assert read(monthly("date,TP (mg/L)", results)).series[0].count == 200


def test_the_start_of_a_collection_does_not_make_a_sample_a_mean():
    samples = read_table(ROOT / "tests" / "fixtures" / "cases" / "lab-two-sites.csv").series
    assert [(series.statistic, series.timing) for series in samples] == [("instant", None)] * 2

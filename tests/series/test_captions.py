from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrofuzzy.kinds.registry import tabs_of
from hydrofuzzy.project.file import open_project, save_project
from hydrofuzzy.project.project import NamedStudy, Project
from hydrofuzzy.series.captions import axis_label, captions_of, readable_name, short_labels
from hydrofuzzy.series.series import Series
from hydrofuzzy.series.site import Site
from hydrofuzzy.series.units import recognise
from hydrofuzzy.workflows.report import Report


def named(name, **facts):
    return Series(name, np.array(["2020-01-01"], "M8[s]"), np.ones(1), *recognise(name), **facts)


def texts(*data, sites=()):
    return [str(caption) for caption in captions_of(data, sites).values()]


def test_a_caption_has_the_variable_and_the_site():
    data = (
        named("load_tday", site="08MF005"),
        named("nitrate_mgL", site="Mission"),
        named("Tmax (°C)"),
    )
    assert texts(*data, sites=[Site("08MF005", "Hope")]) == [
        "Suspended sediment load at Hope",
        "Nitrate concentration at Mission",
        "Maximum temperature",
    ]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("scour_m", "scour"),
        ("Stung_Treng_m3s", "Stung Treng"),
        ("pH", "pH"),
        ("m", "m"),
        ("_", "_"),
    ],
)
def test_a_name_becomes_words(name, words):
    assert readable_name(name) == words


def test_series_that_are_alike_are_told_apart():
    assert texts(named("a_m3s", variant="Day.Mean"), named("b_m3s", variant="Day.Max")) == [
        "Discharge, Day.Mean",
        "Discharge, Day.Max",
    ]
    assert texts(named("discharge_m3s"), named("mike11_m3s")) == ["Discharge", "Discharge, mike11"]
    assert texts(named("flow_m3s"), named("flow_cfs"))[0] == "Discharge, in m³/s"


@given(
    st.dictionaries(
        st.sampled_from(
            ["flow_m3s", "Flow (m³/s)", "Q_cfs", "Discharge", "x_m", "x", "x at A", "_"]
        ),
        st.sampled_from(["", "A", "B"]),
        min_size=1,
    )
)
def test_no_two_captions_are_the_same(sites):
    captions = list(captions_of([named(name, site=site) for name, site in sites.items()]).values())
    assert len(set(map(str, captions))) == len(set(short_labels(captions))) == len(sites)


def test_a_site_is_left_out_only_if_the_name_has_it_as_a_word():
    data = named("load_tday", site="a"), named("Hope index", site="Hope"), named("index", site="in")
    assert texts(*data) == ["Suspended sediment load at a", "Hope index", "Index at in"]


def test_an_axis_names_the_site_only_beside_another_of_its_variable():
    upper, lower = named("a_m3s", site="Upper"), named("b_m3s", site="Lower")
    caption = captions_of([upper, lower])["a_m3s"]
    assert axis_label(upper, caption, [upper]) == "Discharge (m³/s)"
    assert axis_label(upper, caption, [upper, lower]) == "Discharge at Upper (m³/s)"


def test_naming_a_site_reaches_trained_results_and_their_report(sediment_run, tmp_path):
    run = sediment_run
    project = Project("River", series=run.data, studies=(NamedStudy("S", run.study, run),))
    assert project.current.run is run
    project = project.with_site(replace(project.site_of(run.study.target), name="Hope"))
    save_project(project, tmp_path / "p.hydrofuzzy")
    project = open_project(tmp_path / "p.hydrofuzzy")
    assert project.is_trained
    titles = [item.title for item in tabs_of(project.current.run).items()]
    assert "Suspended sediment load at Hope in the test period" in titles
    titles += [getattr(b, "caption", "") for c in Report(project).chapters for b in c.blocks]
    assert [title for title in titles if run.study.target in title] == []

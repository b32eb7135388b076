"""The matched samples and the computed loads that a project derives from its series."""

import contextlib
from collections.abc import Collection

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.ingest.records import (
    unique_name,
    with_samples_matched,
)
from hydrofuzzy.project.data_changes import load_from, with_records, with_series
from hydrofuzzy.project.project import Project
from hydrofuzzy.series.input_choice import DISCHARGE, choose_input, nearest
from hydrofuzzy.series.series import find, of_quantity
from hydrofuzzy.series.units import Quantity


def with_derived(project: Project, added: Collection[str]) -> Project:
    """Match the `added` samples to the flow, and add a load if one can be computed."""
    if not added:
        return project
    records = with_samples_matched(project.all_records, project.series, added)
    edited = project if records == project.all_records else with_records(project, records)
    for concentration in of_quantity(edited.series, Quantity.CONCENTRATION):
        with contextlib.suppress(Refusal):
            edited = _with_load_of(edited, concentration.name, added)
    return edited


def _with_load_of(project: Project, name: str, added: Collection[str]) -> Project:
    """Compute the load of a site's one concentration, from that site's flow.

    A load that had to borrow a flow takes the site's own once that is `added`.
    """
    data = project.series
    concentration = find(data, name)
    flow = choose_input(DISCHARGE, data, concentration).series
    if flow is None:
        return project
    loads = of_quantity(data, Quantity.LOAD)
    for load in loads:
        if load.computed_from[:1] == (name,):
            if flow.name not in added:
                return project
            moved = load_from(project, load.name, data, name, flow.name)
            return with_series(project, [moved if s is load and moved.count else s for s in data])
    others = [s for s in of_quantity(data, Quantity.CONCENTRATION) if s is not concentration]
    flows = of_quantity(data, Quantity.DISCHARGE)
    for other in (*loads, *others):
        if other.site == concentration.site and flow in nearest(data, other, flows):
            return project
    has_several_sites = len({series.site for series in (concentration, *others)}) > 1
    load_name = f"{concentration.site} load" if has_several_sites and concentration.site else "Load"
    return with_load(project, name, flow.name, unique_name(load_name, [s.name for s in data]))


def with_load(project: Project, concentration: str, discharge: str, name: str = "") -> Project:
    """Add the load that is computed from two series."""
    name = name or unique_name("Load", [series.name for series in project.series])
    load = load_from(project, name, project.series, concentration, discharge)
    if not load.count:
        raise Refusal(f"“{concentration}” and “{discharge}” have no time in common.")
    return with_series(project, [*project.series, load])

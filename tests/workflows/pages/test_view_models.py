"""The values behind the window's pages, without the window."""

import numpy as np
import pytest

from helpers import quick_study, river
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.presentation.figure import seconds
from hydrofuzzy.project.project import NamedStudy, Project
from hydrofuzzy.series.series import find
from hydrofuzzy.workflows.pages.data import SeriesDetail
from hydrofuzzy.workflows.pages.import_preview import ImportPreview
from hydrofuzzy.workflows.pages.importing import Importer
from hydrofuzzy.workflows.pages.lagged_inputs import ComparisonSetup, InputCell
from hydrofuzzy.workflows.pages.series_editor import SeriesEditor


@pytest.fixture
def project():
    data = river()
    return Project("P", (), tuple(data), (NamedStudy("S", quick_study(data)),))


def test_an_exclusion_needs_a_reason_and_its_step_restores_the_values(project):
    flow = find(project.series, "flow_m3s")
    proposal = SeriesEditor(project, flow.name).stretch_exclusion(*seconds(flow.times[[10, 14]]))
    with pytest.raises(Refusal):
        proposal.change("")
    excluded = proposal.change("ice")(project, Progress())
    is_new_gap = flow.valid & ~find(excluded.series, flow.name).valid
    assert np.flatnonzero(is_new_gap).tolist() == [10, 11, 12, 13, 14]

    ((_, undo),) = SeriesDetail(excluded, flow.name).preparation_steps()
    restored = undo.change(excluded, Progress())
    np.testing.assert_array_equal(find(restored.series, flow.name).values, flow.values)


def test_toggling_a_cell_of_the_grid_changes_that_scenario_alone(project):
    setup = ComparisonSetup(project)
    row = setup.grid()[1][0]
    unused = next(c.input for c in row.cells if isinstance(c, InputCell) and not c.is_used)
    before = setup.study.scenarios
    after = setup.with_input_toggled(row.scenario, unused).scenarios
    assert set(after[0].inputs) == {*before[0].inputs, unused}
    assert after[1:] == before[1:]


def test_a_preview_with_ambiguous_dates_offers_both_orders():
    request = Importer("").paste(Project(), "date,flow_m3s\n01/02/2010,1\n")
    preview = ImportPreview(request).read(Progress())
    assert preview.is_question
    answered = [answer.read(Progress()).reading for answer in preview.answers().values()]
    days = {str(reading.series[0].times[0])[:10] for reading in answered}
    assert days == {"2010-02-01", "2010-01-02"}

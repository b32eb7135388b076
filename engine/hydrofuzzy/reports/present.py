"""The outline that suits a run."""

from hydrofuzzy.reports.outline import Outline
from hydrofuzzy.reports.oxygen_sections import OxygenOutline
from hydrofuzzy.reports.sections import Comparison
from hydrofuzzy.studies.results import Run
from hydrofuzzy.studies.study import Kind


def outline(run: Run) -> Outline:
    return OxygenOutline(run) if run.study.kind is Kind.OXYGEN else Comparison(run)

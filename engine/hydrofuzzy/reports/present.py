"""The outline that suits a run."""

from hydrofuzzy.reports.outline import Outline
from hydrofuzzy.reports.sections import Comparison
from hydrofuzzy.studies.results import Run


def outline(run: Run) -> Outline:
    return Comparison(run)

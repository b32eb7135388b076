"""Two rankings at each lead: of the models that work where nobody samples, and of the others."""

from hydrofuzzy.comparison.ranking import Ranking, lead_title, rank
from hydrofuzzy.comparison.results import Comparison, Result
from hydrofuzzy.series.lagged_table import series_of
from hydrofuzzy.series.series import find
from hydrofuzzy.series.units import SEDIMENT, Quantity


def sediment_rankings(run: Comparison) -> list[Ranking]:
    """Return, for each lead, the rankings without and with past sediment as an input."""
    rankings = []
    for lead in run.study.leads:
        results = [result for result in run.results if result.lead == lead]
        sampled = [result for result in results if needs_past_sediment(run, result)]
        unsampled = [result for result in results if result not in sampled]
        ahead = f", {lead_title(run, lead)}" if lead else ""
        number = f" {lead}" if lead else ""
        if all(_quantities(run, r) <= {Quantity.DISCHARGE, Quantity.STAGE} for r in unsampled):
            groups = [(unsampled, "From flow alone", "flow alone")]
        else:
            groups = [(unsampled, "Without past sediment", "no sediment")]
        groups.append((sampled, "With past sediment", "past sediment"))
        for group, title, short_title in groups:
            if group:
                rankings.append(
                    rank(
                        group,
                        title=title + ahead,
                        short_title=short_title + number,
                        study=run.study,
                    )
                )
    return rankings


def needs_past_sediment(run: Comparison, result: Result) -> bool:
    """Return whether a result's scenario has sediment among its inputs."""
    return bool(_quantities(run, result) & set(SEDIMENT))


def _quantities(run: Comparison, result: Result) -> set[Quantity]:
    """Return the quantities of the inputs. The target counts as sediment, whatever its header."""
    return {
        Quantity.LOAD if name == run.study.target else find(run.data, name).quantity
        for name in series_of(run.study.scenario(result.scenario).inputs)
    }

"""When a model is not usable, and the warning that then takes the place of its answer."""

from hydrofuzzy.presentation.values import Style
from hydrofuzzy.stats.scores import Score, number

NO_USABLE_MODEL = "Warning: no model is usable"
UNUSABLE_CHOICE = "Warning: the model is not usable"
"""For a model that the user chose, since another may be usable."""


def is_unusable(nse: Score) -> bool:
    """Return whether an NSE on unseen data is no better than that of the observations' mean."""
    return number(nse) <= 0


def failure_sentence(model: str, nse: Score, score: str = "a test NSE") -> str:
    """Return the sentence that says why a model is not usable."""
    return (
        f"{model} has {score} of {Style.RATIO.text(nse)}, so it is no better than the mean of "
        "the observations."
    )

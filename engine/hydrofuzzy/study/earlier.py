"""What a training takes over from the one before it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from hydrofuzzy.series.series import Series
from hydrofuzzy.study.run import NotTrained, Run, Skip, key_of
from hydrofuzzy.study.study import Study
from hydrofuzzy.study.variants import ModelKey


@dataclass(frozen=True)
class Earlier:
    """The run before a training, whose current results are kept instead of trained again.

    Attributes
    ----------
    run : Run or None
        With None, every model is trained.
    only : collection of str, or None
        The names of the models to train. Any other model that is out of date is left untrained.
    """

    run: Run | None = None
    only: Collection[str] | None = None

    def kept(self, data: Sequence[Series], study: Study) -> dict[ModelKey, Any]:
        """Return the earlier results that training this study on this data would give again."""
        if self.run is None:
            return {}
        current = self.run.current_keys(data, study)
        return {key: model for model in self.run.trained if (key := key_of(model)) in current}

    def postponed(self, key: ModelKey) -> Skip | None:
        """Return the record of a model that is left untrained, or None if it is to be trained.

        A model that failed before is always tried again, so that its reason stays on record.
        """
        if self.only is None or key.model in self.only:
            return None
        for skip in self.run.skipped if self.run else ():
            if (skip.model, skip.scenario, skip.lead) == key and not skip.is_postponed:
                return None
        return Skip(*key, NotTrained())


FRESH = Earlier()
"""A training that takes nothing over."""

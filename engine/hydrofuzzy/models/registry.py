"""Every method by name, in the order in which tables list them."""

import numpy as np

from hydrofuzzy.models import anfis, baselines, denfis, mars
from hydrofuzzy.models.contract import Method
from hydrofuzzy.progress import Progress

METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        denfis.DENFIS,
        anfis.ANFIS_FCM,
        anfis.ANFIS_SUBTRACTIVE,
        anfis.ANFIS_GRID,
        mars.MARS,
        baselines.LINEAR,
        baselines.RATING_CURVE,
        baselines.PERSISTENCE,
    )
}
CHOOSABLE = [method for method in METHODS.values() if not method.baseline]


def warm_up(progress: Progress) -> None:
    """Compile or load every kernel, so that the first training need not wait for it."""
    x = np.random.default_rng(0).random((80, 2))
    for method in CHOOSABLE:
        progress.check()
        method.fit(x, x[:, 0] * x[:, 1], method.settings(), progress).predict(x)

"""Models fitted to a seeded table without dates, as the views of a model take them."""

import numpy as np

from hydrofuzzy.comparison.explain.explained import ExplainedModel, ModelData, Variable
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.models.estimator import Features, Trainer
from hydrofuzzy.models.registry import METHODS
from hydrofuzzy.models.transformation import Transformation
from hydrofuzzy.series.lagged_table import Input
from hydrofuzzy.series.units import Quantity


def explained_table(name, inputs=2, rows=400, scale="raw", **settings):
    """A batch method on the first three quarters of a table whose target is bent in x1."""
    rng = np.random.default_rng(0)
    x = rng.uniform(0.1, 1, (rows, inputs)) * 10.0 ** (2 - np.arange(inputs) % 3)
    y = 20 + 3 * abs(x[:, 0] - 40) + x[:, 1:2].sum(axis=1) ** 2 + rng.normal(0, 1, rows)
    fitted = np.arange(rows) < 0.75 * rows
    columns = tuple(Input(f"x{number}", 0) for number in range(1, inputs + 1))
    features = Features(columns, (Quantity.UNKNOWN,) * inputs, Quantity.UNKNOWN, (*range(inputs),))
    method = METHODS[name]
    (estimator,) = Trainer(features, x[fitted], y[fitted]).staged_fit(
        method, Transformation(scale), [method.settings(**settings)], Progress()
    )
    data = ModelData(
        inputs=[Variable(column.series, "mm") for column in columns],
        target=Variable("scour", "cm"),
        x=x,
        y=y,
        fitted=fitted,
    )
    return ExplainedModel(estimator, method, lambda: data)

"""The raw, square-root and log scales on which a model may be fitted, and the way back."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from hydrofuzzy.arrays import Floats, Mask


class Scale(StrEnum):
    RAW = "raw"
    SQRT = "sqrt"
    LOG = "log"

    @property
    def label(self) -> str:
        return "square-root" if self is Scale.SQRT else self.value


@dataclass(frozen=True, eq=False)
class Transform:
    """The log is ln(v + 0.01·mean), which allows zeros and does not depend on the unit."""

    scale: Scale
    transformed: Mask
    """Which inputs share the target's scale. Signed ones stay raw."""
    input_offsets: Floats
    target_offset: float
    smearing: tuple[float, float] = (0.0, 0.0)
    """Over the training residuals ε: mean ε and mean ε² (square root), or ln mean exp ε (log)."""

    @classmethod
    def fit(cls, scale: Scale, x: Floats, y: Floats, may_transform: Mask) -> "Transform":
        transformed = may_transform & (x.min(axis=0) >= 0)
        return cls(scale, transformed, 0.01 * x.mean(axis=0), 0.01 * float(y.mean()) or 1.0)

    def _apply(self, values: Floats, offset: Floats | float) -> Floats:
        if self.scale is Scale.RAW:
            return values
        values = np.maximum(values, 0)
        return np.sqrt(values) if self.scale is Scale.SQRT else np.log(values + offset)

    def inputs(self, x: Floats) -> Floats:
        result, chosen = x.copy(), self.transformed
        result[:, chosen] = self._apply(x[:, chosen], self.input_offsets[chosen])
        return result

    def target(self, y: Floats) -> Floats:
        return self._apply(y, self.target_offset)

    def smeared(self, residuals: Floats) -> "Transform":
        """With Duan's (1983) bias correction for a model that left these residuals."""
        if self.scale is Scale.LOG:
            return replace(self, smearing=(float(np.log(_exp(residuals).mean())), 0.0))
        return replace(self, smearing=(float(residuals.mean()), float((residuals**2).mean())))

    def back(self, values: Floats) -> Floats:
        """The mean, over the residuals, of the inverse transform of value + residual."""
        first, second = self.smearing
        if self.scale is Scale.LOG:
            return _exp(values + first) - self.target_offset
        if self.scale is Scale.SQRT:
            root = np.maximum(values, 0)
            return np.asarray(root**2 + 2 * root * first + second)
        return values


def _exp(values: Floats) -> Floats:
    return np.exp(np.minimum(values, 300))

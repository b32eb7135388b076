"""The inner loops of ANFIS. Their equations are in that module.

The last axis of every array is the row, so that the processor takes many rows at once.
"""

import numpy as np

from hydrofuzzy.core.arrays import Floats, Ints
from hydrofuzzy.core.compiled import kernel, summing_kernel


@kernel
def gaussian_log_firings(u: Floats, centres: Floats, widths: Floats) -> Floats:
    logs = np.zeros((len(centres), u.shape[1]))
    for k in range(len(centres)):
        for i in range(len(u)):
            centre = centres[k, i]
            factor = 0.5 / widths[k, i] ** 2
            for t in range(u.shape[1]):
                logs[k, t] -= factor * (u[i, t] - centre) ** 2
    return logs


@kernel
def subtract_strongest(logs: Floats) -> None:
    """So that no row's weights are 0/0, however far it lies from every rule."""
    strongest = np.full(logs.shape[1], -np.inf)
    for k in range(len(logs)):
        for t in range(logs.shape[1]):
            strongest[t] = max(strongest[t], logs[k, t])
    for k in range(len(logs)):
        for t in range(logs.shape[1]):
            # Products of still smaller weights would underflow, which is slow.
            logs[k, t] = max(logs[k, t] - strongest[t], -200.0)


@kernel
def normalise(weights: Floats) -> None:
    """So that each row's add up to 1."""
    factors = np.zeros(weights.shape[1])
    for k in range(len(weights)):
        for t in range(len(factors)):
            factors[t] += weights[k, t]
    for t in range(len(factors)):
        factors[t] = 1 / factors[t]
    for k in range(len(weights)):
        for t in range(len(factors)):
            weights[k, t] *= factors[t]


@kernel
def products(values: Floats, pairs: Ints) -> Floats:
    """[pair; row]: the product of the two lines of `values` that each pair names."""
    found = np.empty((len(pairs), values.shape[1]))
    for p in range(len(pairs)):
        first, second = pairs[p, 0], pairs[p, 1]
        for t in range(values.shape[1]):
            found[p, t] = values[first, t] * values[second, t]
    return found


@kernel
def equations(sums: Floats, rules: Ints, values: Ints, ridge: float) -> tuple[Floats, Floats]:
    """Both sides, from `sums` as [pair of rules; pair of values]. The last value is the target."""
    size = len(values) - 1
    gram = np.empty((len(rules) * size, len(rules) * size))
    moments = np.zeros(len(gram))
    for k in range(len(rules)):
        for i in range(size):
            line = k * size + i
            for other in range(len(rules)):
                for j in range(size):
                    gram[line, other * size + j] = sums[rules[k, other], values[i, j]]
                # The other rules' weights add up to 1.
                moments[line] += sums[rules[k, other], values[i, size]]
            gram[line, line] += ridge
    return gram, moments


@summing_kernel
def pulls(weights: Floats, outputs: Floats, y: Floats) -> tuple[float, Floats]:
    """Σ(ŷ−y)², and its slope 2(ŷ−y)·w̄ₖ(fₖ − ŷ) with respect to each log firing."""
    estimates = np.zeros(len(y))
    for k in range(len(weights)):
        for t in range(len(y)):
            estimates[t] += weights[k, t] * outputs[k, t]
    error = 0.0
    for t in range(len(y)):
        error += (estimates[t] - y[t]) ** 2
    slopes = np.empty(weights.shape)
    for k in range(len(weights)):
        for t in range(len(y)):
            miss = estimates[t] - y[t]
            slopes[k, t] = 2 * miss * weights[k, t] * (outputs[k, t] - estimates[t])
    return error, slopes


@summing_kernel
def gaussian_gradient(u: Floats, centres: Floats, widths: Floats, pulls: Floats) -> Floats:
    """[centre or width; rule; input], from ∂lnμ/∂c = (u−c)/σ² and ∂lnμ/∂σ = (u−c)²/σ³."""
    gradient = np.empty((2, len(centres), len(u)))
    for k in range(len(centres)):
        for i in range(len(u)):
            centre = centres[k, i]
            first = second = 0.0
            for t in range(u.shape[1]):
                offset = u[i, t] - centre
                first += pulls[k, t] * offset
                second += pulls[k, t] * offset * offset
            gradient[0, k, i] = first / widths[k, i] ** 2
            gradient[1, k, i] = second / widths[k, i] ** 3
    return gradient

"""Offline DENFIS, following Kasabov and Song (2002), IEEE Trans. Fuzzy Syst. 10(2).

The evolving clustering method (ECM) places one rule on each cluster of the scaled inputs u, with
the distance d(u, v) = ‖u − v‖/√n. The output is Σ aₖ·θₖ·[1, u] over the m nearest rules, where aₖ
is proportional to Πᵢ max(0, 1 − |uᵢ − Cₖᵢ|/(2·Dthr)).

Each θₖ is a least-squares fit to the samples near its centre, weighted by max(1 − d, 0.01), whose
slopes are pulled by a ridge η towards those of the fit to all samples.
"""

from dataclasses import dataclass

import numpy as np

from hydrofuzzy.arrays import Floats, Ints, Mask
from hydrofuzzy.models.compiled import dense, kernel
from hydrofuzzy.models.contract import (
    Method,
    Model,
    UnitBox,
    one_by_one,
    require_rows,
    with_constant,
)
from hydrofuzzy.models.settings import Settings, setting
from hydrofuzzy.progress import Progress
from hydrofuzzy.wording import counted

_TIE = 1e-12
"""Rounded readings often lie exactly on a boundary. Rounding error must not pick the side."""
_RULES_PER_CHUNK = 64


@dataclass(frozen=True)
class DenfisSettings(Settings):
    dthr: float = setting(
        0.1,
        "Dthr",
        "The largest radius of a cluster, as a share of the inputs' range. Less gives more rules.",
        (0.005, 1),
        tuned_over=(0.3, 0.25, 0.2, 0.17, 0.14, 0.12, 0.1, 0.08, 0.06, 0.04, 0.03, 0.02, 0.01),
    )
    active_rules: int = setting(
        3, "Active rules", "How many of the nearest rules share each estimate.", (1, 10)
    )
    ecmc_epochs: int = setting(
        0, "ECMc epochs", "Passes that move cluster centres towards their members.", (0, 50)
    )
    ridge: float = setting(
        0.1, "Ridge", "How strongly each rule is pulled towards the global line.", (0.0001, 100)
    )


@dataclass(frozen=True, eq=False)
class Denfis(Model):
    box: UnitBox
    centres: Floats
    coefficients: Floats
    dthr: float
    active_rules: int

    def predict(self, x: Floats) -> Floats:
        return self._infer(x)[0]

    def uncovered(self, x: Floats) -> Mask:
        return self._infer(x)[1]

    def describe(self) -> str:
        return counted(len(self.centres), "rule")

    def _infer(self, x: Floats) -> tuple[Floats, Mask]:
        values, uncovered = np.empty(len(x)), np.empty(len(x), dtype=bool)
        active = min(self.active_rules, len(self.centres))
        rules = dense(self.centres), dense(self.coefficients)
        _infer(self.box.scale(x), *rules, float(self.dthr), active, values, uncovered)
        return values, uncovered


def fit(x: Floats, y: Floats, settings: DenfisSettings, progress: Progress) -> Denfis:
    size = x.shape[1] + 1
    require_rows(len(x), 3 * size, f"DENFIS with {counted(size - 1, 'input')}")
    box = UnitBox.around(x)
    u, dthr = box.scale(x), float(settings.dthr)
    centres = ecm(u, dthr)[0]
    for _ in range(settings.ecmc_epochs):
        progress.check()
        centres = ecmc_epoch(u, centres, dthr)

    phi = with_constant(u)
    ridge = settings.ridge * np.diag(np.arange(size) > 0)
    prior = np.linalg.solve(phi.T @ phi + ridge, phi.T @ y)
    gram, moment = np.zeros((len(centres), size, size)), np.zeros((len(centres), size))
    for start in range(0, len(centres), _RULES_PER_CHUNK):
        progress.check()
        part = slice(start, start + _RULES_PER_CHUNK)
        _local_sums(u, phi, dense(y), centres[part], dthr, 3 * size, gram[part], moment[part])
    coefficients = np.linalg.solve(gram + ridge, (moment + ridge @ prior)[..., None])[..., 0]
    return Denfis(box, centres, coefficients, dthr, settings.active_rules)


def ecm(u: Floats, dthr: float) -> tuple[Floats, Floats]:
    """Cluster centres and radii after one pass through the samples."""
    centres, radii = np.empty(u.shape), np.empty(len(u))
    count = _ecm_pass(dense(u), dthr, centres, radii)
    return centres[:count].copy(), radii[:count].copy()


def ecmc_epoch(u: Floats, centres: Floats, dthr: float) -> Floats:
    """Move each centre towards its members' mean, as far as keeps them all within Dthr."""
    owner = np.empty(len(u), dtype=np.int64)
    _assign(dense(u), dense(centres), owner)
    sums = np.zeros_like(centres)
    np.add.at(sums, owner, u)
    members = np.bincount(owner, minlength=len(centres))
    means = sums / np.maximum(members, 1)[:, None]
    moved, waiting = centres.copy(), members > 0
    for share in (1, 1 / 2, 1 / 4, 1 / 8):
        trial = centres + share * (means - centres)
        farthest = np.zeros(len(centres))
        np.maximum.at(farthest, owner, np.sqrt(((u - trial[owner]) ** 2).mean(axis=1)))
        allowed = waiting & (farthest <= dthr + _TIE)
        moved[allowed] = trial[allowed]
        waiting &= ~allowed
    return moved


@kernel
def _distance(u: Floats, t: int, centres: Floats, k: int) -> float:
    total = 0.0
    for i in range(u.shape[1]):
        total += (u[t, i] - centres[k, i]) ** 2
    return float(np.sqrt(total / u.shape[1]))


@kernel
def _ecm_step(u: Floats, t: int, dthr: float, centres: Floats, radii: Floats, count: int) -> int:
    """Learn sample `t`, and return the new number of clusters."""
    best, least, distance = 0, np.inf, 0.0
    for k in range(count):
        d = _distance(u, t, centres, k)
        if d <= radii[k] + _TIE:
            return count
        if d + radii[k] < least - _TIE:
            best, least, distance = k, d + radii[k], d
    if least > 2 * dthr + _TIE:
        for i in range(u.shape[1]):
            centres[count, i] = u[t, i]
        radii[count] = 0.0
        return count + 1
    radii[best] = least / 2
    for i in range(u.shape[1]):
        centres[best, i] = u[t, i] + (centres[best, i] - u[t, i]) * radii[best] / distance
    return count


@kernel
def _ecm_pass(u: Floats, dthr: float, centres: Floats, radii: Floats) -> int:
    count = 0
    for t in range(len(u)):
        count = _ecm_step(u, t, dthr, centres, radii, count)
    return count


@kernel
def _keep_nearest(index: int, distance: float, nearest: Ints, distances: Floats) -> None:
    """Insert into an ascending list, dropping its last entry. Ties keep the earlier entry."""
    place = len(nearest) - 1
    while place > 0 and distance < distances[place - 1] - _TIE:
        nearest[place], distances[place] = nearest[place - 1], distances[place - 1]
        place -= 1
    nearest[place], distances[place] = index, distance


@kernel
def _find_nearest(u: Floats, t: int, among: Floats, nearest: Ints, distances: Floats) -> None:
    """The rows of `among` that are nearest to row `t` of `u`."""
    for j in range(len(distances)):
        distances[j] = np.inf
    for k in range(len(among)):
        d = _distance(u, t, among, k)
        if d < distances[-1] - _TIE:
            _keep_nearest(k, d, nearest, distances)


@kernel
def _assign(u: Floats, centres: Floats, owner: Ints) -> None:
    nearest, distances = np.zeros(1, np.int64), np.zeros(1)
    for t in range(len(u)):
        _find_nearest(u, t, centres, nearest, distances)
        owner[t] = nearest[0]


@kernel
def _local_sums(
    u: Floats,
    phi: Floats,
    y: Floats,
    centres: Floats,
    dthr: float,
    least: int,
    gram: Floats,
    moment: Floats,
) -> None:
    """Σωφφᵀ and Σωφy over the samples within Dthr of each centre, or its `least` nearest."""
    members, distances = np.zeros(len(u), np.int64), np.zeros(len(u))
    for k in range(len(centres)):
        count = 0
        for t in range(len(u)):
            d = _distance(u, t, centres, k)
            if d <= dthr + _TIE:
                members[count], distances[count] = t, d
                count += 1
        if count < least:
            count = least
            _find_nearest(centres, k, u, members[:count], distances[:count])
        for member in range(count):
            t, weight = members[member], max(1 - distances[member], 0.01)
            for i in range(phi.shape[1]):
                moment[k, i] += weight * phi[t, i] * y[t]
                for j in range(phi.shape[1]):
                    gram[k, i, j] += weight * phi[t, i] * phi[t, j]


@kernel
def _weigh(
    u: Floats, t: int, centres: Floats, dthr: float, nearest: Ints, distances: Floats, a: Floats
) -> bool:
    """Fill `a` with the active rules' weights. If none fires, use 1/d² and return True."""
    total = 0.0
    for j in range(len(nearest)):
        a[j] = 1.0
        for i in range(u.shape[1]):
            membership = 1 - abs(u[t, i] - centres[nearest[j], i]) / (2 * dthr)
            a[j] *= membership if membership > _TIE else 0.0
        total += a[j]
    uncovered = total == 0
    if uncovered:
        for j in range(len(nearest)):
            a[j] = 1 / max(distances[j], 1e-12) ** 2
            total += a[j]
    for j in range(len(nearest)):
        a[j] /= total
    return uncovered


@kernel
def _infer(
    u: Floats,
    centres: Floats,
    coefficients: Floats,
    dthr: float,
    active: int,
    values: Floats,
    uncovered: Mask,
) -> None:
    nearest, distances, a = np.zeros(active, np.int64), np.zeros(active), np.zeros(active)
    for t in range(len(u)):
        _find_nearest(u, t, centres, nearest, distances)
        uncovered[t] = _weigh(u, t, centres, dthr, nearest, distances, a)
        values[t] = 0.0
        for j in range(active):
            output = coefficients[nearest[j], 0]
            for i in range(u.shape[1]):
                output += coefficients[nearest[j], i + 1] * u[t, i]
            values[t] += a[j] * output


DENFIS = Method(
    name="denfis",
    label="DENFIS",
    summary="Local linear rules on clusters that grow with the record.",
    colour="#0072b2",
    settings=DenfisSettings,
    model=Denfis,
    fit_each=one_by_one(fit),
    cost=4,
)

"""Checks of an export against the stored record, by the values that they share."""

import numpy as np

from hydrofuzzy.core.arrays import Floats, Times
from hydrofuzzy.core.wording import counted, listed, measurement_text, time_text
from hydrofuzzy.ingest.joining.plan import ConflictCode, JoinConflict
from hydrofuzzy.series.align import INTERVAL_SCALED, ROUNDING_TOLERANCE, equal_within_rounding
from hydrofuzzy.series.overlay import shared_step
from hydrofuzzy.series.series import Series
from hydrofuzzy.series.units import Quantity, convert, convertible
from hydrofuzzy.stats.scores import correlation

# A difference is a share of the larger value, so a third is a factor of 1.5, and a half one of 2.
_MAX_REVISION = 1 / 3
_MAX_REVISION_OF_FEW = 1 / 2
_GROSS_DIFFERENCE = 2 / 3
_MAX_UNIT_MISFIT = 0.25
_MIN_SHARED = 3
_MIN_SHARED_FOR_RANKS = 10
_MIN_JUMP = 10
_LONG_RECORD = 3 * 365 * 86_400


def shared_values(new: Series, stored: Series) -> tuple[Times, Floats, Floats]:
    """Return the times at which both have a value, with the new values and the stored ones."""
    if not new.count:
        return new.times[:0], new.values[:0], new.values[:0]
    stored_values = stored.at(new.times, shared_step([stored, new]))
    both = new.valid & np.isfinite(stored_values)
    return new.times[both], new.values[both], stored_values[both]


def repeats(new: Series, stored: Series) -> bool:
    """Return whether most shared values are the same, but for rounding."""
    _, new_values, stored_values = shared_values(new, stored)
    tolerance = ROUNDING_TOLERANCE * np.minimum(
        abs(stored_values), np.ptp(stored_values) if len(stored_values) else 0
    )
    same = abs(new_values - stored_values) <= tolerance
    # Two dry rain gauges agree too, so the commonest value counts only once.
    counts = np.unique(stored_values[same], return_counts=True)[1]
    if len(counts) < _MIN_SHARED:
        return False
    return bool(counts.sum() - counts.max() + 1 >= 2 * (~same).sum())


def is_already_stored(new: Series, stored: Series) -> bool:
    """Return whether the record already has every one of these values, but for rounding."""
    _, new_values, stored_values = shared_values(new, stored)
    return len(stored_values) == new.count and bool(
        equal_within_rounding(new_values, stored_values, stored).all()
    )


def contradiction(new: Series, stored: Series, read_in: str) -> JoinConflict | None:
    """Object to shared values that differ by more than a revision would.

    `new` is in the stored unit, having been taken to be in the unit `read_in`.
    """
    times, new_values, stored_values = shared_values(new, stored)
    nonzero = (new_values != 0) | (stored_values != 0)
    times = times[nonzero]
    new_values = new_values[nonzero]
    stored_values = stored_values[nonzero]
    if not len(times):
        return None
    differences = _differences(new_values, stored_values, stored)
    if not _is_beyond_revision(differences, new_values, stored_values, stored):
        return None
    unit, explanation = _explaining_unit(new_values, stored_values, stored, read_in)
    # A shower or two that were missed at first say nothing against a rain gauge.
    if stored.quantity is Quantity.PRECIPITATION and len(times) < _MIN_SHARED and not explanation:
        return None
    differing = np.flatnonzero(differences >= np.median(differences))
    examples = [
        f"{measurement_text(new_values[row])} for {measurement_text(stored_values[row])} "
        f"on {time_text(times[row])}"
        for row in differing[-3:]
    ]
    text = (
        f"It contradicts the stored record at {int((differences > 0.1).sum()):,} of "
        f"{counted(len(times), 'shared time')}: it has {listed(examples)}."
    )
    return JoinConflict(
        ConflictCode.CONTRADICTION,
        f"{text} {explanation or 'It may be from another station.'}",
        unit=unit,
    )


def _differences(new_values: Floats, stored_values: Floats, stored: Series) -> Floats:
    values = stored.values[stored.valid]
    if stored.quantity in INTERVAL_SCALED:
        low, high = np.percentile(values, [1, 99])
        scale = np.full(len(stored_values), max(0.4 * (high - low), 0.02 * abs(high), 1e-9))
    else:
        # Beside the usual values, a trickle or a drizzle may be revised by any factor.
        typical = np.median(abs(values[values != 0])) if values.any() else 0
        share = 0.1 if stored.quantity is Quantity.PRECIPITATION else 0.01
        scale = np.maximum(abs(new_values), abs(stored_values)) + share * typical
    differences: Floats = abs(new_values - stored_values) / scale
    return differences


def _is_beyond_revision(
    differences: Floats, new_values: Floats, stored_values: Floats, stored: Series
) -> bool:
    if len(differences) < _MIN_SHARED:
        return bool(differences.min() > _MAX_REVISION_OF_FEW)
    typical = np.median(differences)
    gross = int((differences > _GROSS_DIFFERENCE).sum())
    if typical > _MAX_REVISION or gross >= max(5, len(differences) / 4):
        return True
    if len(differences) < _MIN_SHARED_FOR_RANKS or typical < 0.1:
        return False
    # A new rating keeps the order of the values. Another river of the same size does not.
    varies = (
        np.median(
            _differences(
                np.full(len(stored_values), np.median(stored_values)), stored_values, stored
            )
        )
        > 0.05
    )
    ranks = [
        np.searchsorted(np.sort(values), values).astype(float)
        for values in (new_values, stored_values)
    ]
    is_unrelated = not correlation(ranks[0], ranks[1]) > 0.7
    return bool(varies and is_unrelated)


def _explaining_unit(
    new_values: Floats, stored_values: Floats, stored: Series, read_in: str
) -> tuple[str, str]:
    """Return the unit that the export's numbers seem to be in, and a sentence that says so."""
    stored_unit = stored.unit
    if not convertible(stored_unit):
        return "", _explaining_factor(new_values, stored_values, stored)
    numbers = convert(new_values, stored_unit, read_in)
    misfits = {
        unit: float(
            np.median(_differences(convert(numbers, unit, stored_unit), stored_values, stored))
        )
        for unit in convertible(stored_unit)
        if unit != read_in
    }
    unit = min(misfits, key=misfits.__getitem__, default="")
    # One of the many units would fit a stranger's values roughly, so they must fit in shape too.
    if (
        not unit
        or misfits[unit] > _MAX_UNIT_MISFIT
        or not _is_proportional(new_values, stored_values, stored)
    ):
        return "", ""
    name = "inches" if unit == "in" else unit
    sentence = f"The values agree if they are in {name}, not {read_in}"
    if stored.quantity is Quantity.TEMPERATURE:
        return unit, f"{sentence}."
    factor = convert(1.0, read_in, unit)
    return unit, f"{sentence}: a factor of {max(factor, 1 / factor):,.4g}."


def _is_proportional(new_values: Floats, stored_values: Floats, stored: Series) -> bool:
    if stored.quantity is Quantity.TEMPERATURE:
        return True
    both = (new_values != 0) & (stored_values != 0)
    if not both.any():
        return False
    ratios = new_values[both] / stored_values[both]
    return bool(np.median(abs(ratios - np.median(ratios))) <= 0.05 * abs(np.median(ratios)))


def _explaining_factor(new_values: Floats, stored_values: Floats, stored: Series) -> str:
    """Return a sentence on the ratio of the values, for a record whose unit is not known."""
    if not stored_values.all() or not _is_proportional(new_values, stored_values, stored):
        return ""
    ratio = float(np.median(new_values / stored_values))
    for one in stored.quantity.units:
        for other in convertible(one):
            factor = convert(1.0, one, other)
            if abs(ratio - factor) < 0.05 * factor:
                return f"They differ by a factor of {factor:,.4g}, as {other} does from {one}."
    return f"Its values are {ratio:,.4g} times the stored ones."


def unit_jump(new: Series, stored: Series, read_in: str, is_stated: bool) -> JoinConflict | None:
    """Object to a flow that begins with a larger jump than the river has ever made.

    It is for exports with no overlap. A record flood must pass, so a unit that the file states is
    suspected only after a long record, and only if the jump is both far beyond any other and equal
    to another unit's factor.
    """
    if stored.quantity is not Quantity.DISCHARGE or not new.count or stored.count < 100:
        return None
    stored_values = stored.values[stored.valid]
    new_values = new.values[new.valid]
    gap = (new.times[new.valid][0] - stored.times[stored.valid][-1]).astype(np.int64)
    if not 0 < gap <= 3 * stored.step.seconds or min(stored_values.min(), new_values.min()) <= 0:
        return None
    largest = abs(np.diff(np.log(stored_values))).max()
    min_jump = max(np.log(_MIN_JUMP), 2 * largest if is_stated else largest)
    if len(new_values) < 2 or abs(np.log(new_values[:3] / stored_values[-1])).min() <= min_jump:
        return None
    unit, explanation = _explaining_unit(new_values[:1], stored_values[-1:], stored, read_in)
    if is_stated and not (unit and stored.count * stored.step.seconds >= _LONG_RECORD):
        return None
    text = (
        f"It begins at {measurement_text(new_values[0])} "
        f"where the stored record ends at {measurement_text(stored_values[-1])}, "
        f"and the river has never changed so fast. {explanation}"
    )
    return JoinConflict(ConflictCode.UNIT_JUMP, text.strip(), unit=unit)

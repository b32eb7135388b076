"""The functions with which an exported Python file makes its rows of inputs from time series.

They follow `series/lagged_table.py` and `series/derived.py`. A file has only those that it uses.
"""

from hydrofuzzy.model_export.exported import Lags
from hydrofuzzy.series.derived import HALF_LIVES, MAX_RISE_STEPS, STORMS, Derived
from hydrofuzzy.series.lagged_table import Input

_INPUT_ROWS = '''\
def input_rows(times, series):
    """Return a row of INPUTS for each of the times, taken as the issue time t.

    `times` are ascending dates or datetimes, at a step of {step}. `series` maps the name of each
    series to its values at those times, as a dict or a DataFrame does. A gap is NaN or is left out,
    and a row that lacks an input has NaN. A missing-value marker such as -999 must first become
    NaN, or it is taken as a measurement.
    """
    times = np.asarray(times, dtype="datetime64[s]")
{keys}
    if (np.diff(keys) <= 0).any():
        raise ValueError("The times must ascend, with at most one in each step.")

    def lagged(name, lag, feature=None, *arguments):
        values = np.array(series[name], dtype=float)
        known = np.isfinite(values)
        if feature and known.any():
            gaps = np.diff(keys[known], prepend=keys[known][0] - {count}) / {count}
            values[known] = feature(values[known], gaps, *arguments)
        wanted = keys - lag * {count}
        rows = np.searchsorted(keys, wanted)
        return np.where(keys[rows] == wanted, values[rows], np.nan)

{season}    return np.column_stack([
{columns}
    ])
'''
_KEYS = '    keys = times.astype("datetime64[{unit}]").astype(np.int64)'
_TIMES = '    predicted = (keys + {ahead}).astype("datetime64[{unit}]")\n'
_DEKAD_KEYS = """\
    months = times.astype("datetime64[M]")
    day = (times.astype("datetime64[D]") - months).astype(np.int64)
    keys = 3 * months.astype(np.int64) + np.minimum(day // 10, 2)"""
_DEKAD_TIMES = """\
    month, third = np.divmod(keys + {ahead}, 3)
    predicted = month.astype("datetime64[M]").astype("datetime64[D]") + 10 * third
"""
_SEASON = """\
    day = predicted.astype("datetime64[D]") - predicted.astype("datetime64[Y]")
    season = 2 * np.pi * day.astype(float) / 365.25
"""
_RISE = f'''\
def rise(values, gaps, is_relative):
    """Return the change per step since the last value, or 0 after a long gap."""
    previous = np.append(values[:1], values[:-1])
    change = np.where(gaps <= {MAX_RISE_STEPS}, (values - previous) / np.maximum(gaps, 1), 0)
    size = (np.abs(values) + np.abs(previous)) / 2 if is_relative else np.ones(len(values))
    return np.divide(change, size, out=np.zeros(len(values)), where=size > 0)
'''
_MEAN = '''\
def exponential_mean(values, gaps, half_life):
    """Return the mean of the values so far, whose weights halve in `half_life` steps."""
    means, total, weight = [], 0.0, 0.0
    for value, decay in zip(values, 0.5 ** (gaps / half_life)):
        total, weight = decay * total + value, decay * weight + 1
        means.append(total / weight)
    return means
'''
_STORM = '''\
def storm_flow(values, gaps, half_life):
    """Return the flow above a base flow, which falls with the river and rises slowly."""
    excesses, base = [], values[0]
    for value, decay in zip(values, 0.5 ** (gaps / half_life)):
        base = value - decay * max(value - base, 0.0)
        excesses.append(value - base)
    return excesses
'''


def input_functions(lags: Lags) -> str:
    """Return the source of `input_rows`, and of the features that it needs."""
    step = lags.step
    keys, times = (_DEKAD_KEYS, _DEKAD_TIMES) if step.unit == "T" else (_KEYS, _TIMES)
    season = times.format(ahead=lags.lead * step.count, unit=step.unit) + _SEASON
    columns = [_column(item, step.seconds) for item in lags.inputs]
    rows = _INPUT_ROWS.format(
        step=step.describe(),
        keys=keys.format(unit=step.unit),
        count=step.count,
        season="" if all(item.series for item in lags.inputs) else season,
        columns="\n".join(f"        {call}," for call, _ in columns),
    )
    return "\n\n".join([rows, *dict.fromkeys(source for _, source in columns if source)])


def _column(item: Input, step_seconds: int) -> tuple[str, str]:
    """Return the call that gives an input, and the source of the feature that it names."""
    if not item.series:
        return f"np.{'sin' if item.derived is Derived.SINE else 'cos'}(season)", ""
    call = f"lagged({item.series!r}, {item.lag}"
    if item.derived is None:
        return f"{call})", ""
    if item.derived not in HALF_LIVES:
        return f"{call}, rise, {item.derived is Derived.RELATIVE_RISE})", _RISE
    name, source = ("storm_flow", _STORM) if item.derived in STORMS else ("exponential_mean", _MEAN)
    return f"{call}, {name}, {86_400 * HALF_LIVES[item.derived] / step_seconds!r})", source

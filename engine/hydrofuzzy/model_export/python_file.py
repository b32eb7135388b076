"""An exported model as one Python file that needs only NumPy.

The user's text enters it only as string literals and as an escaped docstring.
"""

import ast
import math
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence

from hydrofuzzy.model_export.calculation import INPUTS, Calculation, Constant, Step
from hydrofuzzy.model_export.exported import ExportedModel, ModelInput, one_line
from hydrofuzzy.model_export.python_inputs import input_functions

_WIDTH = 100
_FUNCTIONS = {
    "ABS": "np.abs",
    "EXP": "np.exp",
    "LN": "np.log",
    "SQRT": "np.sqrt",
    "TANH": "np.tanh",
    "IF": "np.where",
    "MAX": "np.maximum",
    "MIN": "np.minimum",
    "CLIP": "np.clip",
    "ISNUMBER": "np.isfinite",
    "NEAREST": "nearest",
    "ROWS": "rows_at",
}
_ALONG_AXIS = {
    "SUM": "np.sum",
    "PRODUCT": "np.prod",
    "LARGEST": "np.max",
    "SMALLEST": "np.min",
    "SORT": "np.sort",
}
_OPERATORS = {"AND": ast.BitAnd, "OR": ast.BitOr}

_PREDICT = '''\
def predict(x):
    """Return the predictions, with shape (n_rows,), for rows of INPUTS.

    `x` has shape (n_rows, {count}). A row that lacks an input gives NaN. The columns of a DataFrame
    or a dict are taken by name if they have the names of INPUTS, and otherwise in order.
    """
    return {value}
'''
_PREDICT_FUZZY = '''\
def predict_fuzzy(x):
    """Return the predicted fuzzy numbers, with a column for each of POSITIONS."""
    return evaluate(x)
'''
_EVALUATE = '''\
def outside_range(x):
    """Return whether each row has an input outside its fitted range, and so is extrapolated."""
    x = as_rows(x)
    low, high = np.array(FITTED_RANGES).T
    return ((x < low) | (x > high)).any(axis=1)


def as_rows(x):
    names = list(x.keys()) if hasattr(x, "keys") else []
    if all(name in names for name in INPUTS):
        x = np.column_stack([x[name] for name in INPUTS])
    elif any(name in INPUTS and INPUTS.index(name) != place for place, name in enumerate(names)):
        raise ValueError(f"x lacks the inputs {{[name for name in INPUTS if name not in names]}}.")
    x = np.asarray(x, dtype=float)
    if x.ndim < 2:
        x = x.reshape((-1, 1) if len(INPUTS) == 1 else (1, -1))
    if x.ndim != 2 or x.shape[1] != len(INPUTS):
        raise ValueError(f"Each row needs the inputs {{INPUTS}}, but x has the shape {{x.shape}}.")
    return x


def evaluate(x):
    """Run `calculate` on the complete rows, a thousand at a time to save memory."""
    x = as_rows(x)
    values = np.full({shape}, np.nan)
    complete = np.flatnonzero(np.isfinite({required}).all(axis=1))
    # np.where evaluates both of its branches, and the one that is not taken may be undefined.
    with np.errstate(all="ignore"):
        for start in range(0, len(complete), 1000):
            rows = complete[start : start + 1000]
            values[rows] = calculate(x[rows].T).T
    return values
'''
_NEAREST = '''\
def nearest(distances, count):
    """Return the positions of the least distances."""
    return np.argsort(distances, axis=0)[:count]


def rows_at(values, positions):
    """Return the parameters of the rules at these positions."""
    return np.moveaxis(values[..., 0][positions], 1, -1)
'''
_PARAMETERS = '''\
def parameters(values):
    """Return an array with a last axis of length 1, so that it applies to every row."""
    return np.array(values)[..., None]
'''
_LAYOUT = """\
# In the calculation, the rows of data lie along the last axis of every array. So x[0] is the first
# input, and axis -2 runs over the inputs, the terms or the rules.
"""


def python_file(model: ExportedModel) -> bytes:
    """Return a Python module with `INPUTS` and `predict(x)`."""
    main = model.calculation
    calculations = [main, *main.parts]
    constants = [c for calculation in calculations for c in calculation.constants.values()]
    formulas = [step.formula for calculation in calculations for step in calculation.steps]
    sections = [
        f"{_docstring(model)}\nimport numpy as np\n\n{_declarations(model)}",
        *_interface(model),
        _LAYOUT,
        *map(_function, calculations),
        _NEAREST if any("NEAREST" in formula for formula in formulas) else "",
        input_functions(model.lags) if model.lags else "",
        _PARAMETERS if any(constant.values.ndim for constant in constants) else "",
        *map(_constants, calculations),
    ]
    return "\n\n".join(filter(None, sections)).encode()


def _docstring(model: ExportedModel) -> str:
    def wrapped(text: str, indent: str = "") -> str:
        return textwrap.fill(
            one_line(text), _WIDTH - 3, subsequent_indent=indent, break_on_hyphens=False
        )

    usage = (
        "It needs only NumPy. predict(x) takes rows of INPUTS, in that order and in INPUT_UNITS, "
        f"and returns {model.target_label} for each row."
    )
    if model.positions:
        usage += " That is the kernel of the fuzzy number that predict_fuzzy(x) returns."
    if model.lags:
        usage += " input_rows(times, series) makes such rows from time series."
    facts = "\n".join(wrapped(f"{name}: {fact}", "    ") for name, fact in model.facts.items())
    paragraphs = [wrapped(model.title), facts, wrapped(usage), *map(wrapped, model.notes)]
    text = "\n\n".join(filter(None, paragraphs))
    return '"""' + text.replace("\\", "\\\\").replace('"', '\\"') + '\n"""\n'


def _declarations(model: ExportedModel) -> str:
    def listing(name: str, items: Iterable[str]) -> str:
        return "".join([f"{name} = [\n", *(f"    {item},\n" for item in items), "]\n"])

    def limits(item: ModelInput) -> str:
        if math.isfinite(item.low):
            return f"({item.low!r}, {item.high!r})"
        return "(-np.inf, np.inf)"

    return "".join(
        [
            f"TARGET = {model.target!r}\nTARGET_UNIT = {model.unit!r}\n",
            listing("INPUTS", (repr(item.name) for item in model.inputs)),
            listing("INPUT_UNITS", (repr(item.unit) for item in model.inputs)),
            listing("FITTED_RANGES", map(limits, model.inputs)),
            listing("POSITIONS", map(repr, model.positions)) if model.positions else "",
        ]
    )


def _interface(model: ExportedModel) -> list[str]:
    count, positions = len(model.inputs), len(model.positions)
    required = [column for column, item in enumerate(model.inputs) if not item.is_optional]
    value = f"predict_fuzzy(x)[:, {positions // 2}]" if positions else "evaluate(x)"
    return [
        _PREDICT.format(count=count, value=value),
        _PREDICT_FUZZY if positions else "",
        _EVALUATE.format(
            shape=f"(len(x), {positions})" if positions else "len(x)",
            required="x" if len(required) == count else f"x[:, {required}]",
        ),
    ]


def _global_names(calculation: Calculation) -> dict[str, str]:
    """Return the name of each constant in the file, which for a member ends in its number."""
    _, separator, number = calculation.name.partition("_")
    return {name: f"{name.upper()}{separator}{number}" for name in calculation.constants}


def _function(calculation: Calculation) -> str:
    names = _global_names(calculation) | {p.name: f"{p.name}({INPUTS})" for p in calculation.parts}
    lines = [f"def {calculation.name}({INPUTS}):", f'    """Return {calculation.meaning}."""']
    for step in calculation.steps:
        lines += [f"    # {step.meaning}.", *_assignment(step, names)]
    return "\n".join([*lines, f"    return {calculation.result}\n"])


def _assignment(step: Step, names: Mapping[str, str]) -> list[str]:
    """Return a step's lines. A vector, or a long call, has an element or an argument on each."""
    tree = _ToNumpy(names).visit(step.parsed())
    items: Sequence[ast.AST]
    if isinstance(tree, ast.List):
        opening, items, closing = "np.array([", tree.elts, "])"
    elif len(line := f"    {step.name} = {ast.unparse(tree)}") <= _WIDTH:
        return [line]
    elif isinstance(tree, ast.Call):
        opening, items, closing = f"{ast.unparse(tree.func)}(", [*tree.args, *tree.keywords], ")"
    else:
        return [f"    {step.name} = (", *_wrapped(ast.unparse(tree), 8, 8), "    )"]
    body = (line for item in items for line in _wrapped(f"{ast.unparse(item)},", 8, 12))
    return [f"    {step.name} = {opening}", *body, f"    {closing}"]


def _wrapped(code: str, first_indent: int, indent: int) -> list[str]:
    """Wrap code that stands inside brackets and has no string, keeping each product on a line."""
    for operator in ("*", "/", "**"):
        code = code.replace(f" {operator} ", f"~{operator}~")
    lines = textwrap.wrap(
        code.replace(" + ", " +~").replace(" - ", " -~"),
        _WIDTH,
        initial_indent=" " * first_indent,
        subsequent_indent=" " * indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace("~", " ") for line in lines]


class _ToNumpy(ast.NodeTransformer):
    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Name(self._names.get(node.id, node.id))

    def visit_Call(self, node: ast.Call) -> ast.expr:
        function = ast.unparse(node.func)
        arguments = [self.visit(argument) for argument in node.args]
        if function in _OPERATORS:
            return ast.BinOp(arguments[0], _OPERATORS[function](), arguments[1])
        if function in _ALONG_AXIS:
            axis = ast.keyword("axis", ast.Constant(-2))
            return ast.Call(ast.Name(_ALONG_AXIS[function]), arguments, [axis])
        return ast.Call(ast.Name(_FUNCTIONS[function]), arguments, [])


def _constants(calculation: Calculation) -> str:
    if not calculation.constants:
        return ""
    lines = [f"# The parameters of {calculation.name}.", ""]
    for name, global_name in _global_names(calculation).items():
        lines += _constant(global_name, calculation.constants[name])
    return "\n".join(lines) + "\n"


def _constant(name: str, constant: Constant) -> Iterator[str]:
    values = constant.values
    if values.ndim < 2:
        yield f"# {constant.meaning}."
    else:
        yield f"# {constant.meaning}, by rule and input."
    if not values.ndim:
        yield f"{name} = {values.item()!r}"
    elif len(line := f"{name} = parameters({values.tolist()})") <= _WIDTH:
        yield line
    else:
        yield f"{name} = parameters(["
        if values.ndim == 1:
            yield from _wrapped(f"{str(values.tolist())[1:-1]},", 4, 4)
        else:
            yield from (line for row in values.tolist() for line in _wrapped(f"{row},", 4, 5))
        yield "])"

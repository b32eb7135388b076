"""The keys of a study file, which are declared once, as the fields of a study.

Each field of a study's dataclass is a key with the field's name and type, and a tuple is written as
a list. A key that the file omits keeps the value of the kind's default study. A field that needs
more than this is annotated with a `Key`::

    years: YearName = "water"
    station: Annotated[str, Key(read=lambda text, _: text.strip(), omit_default=True)] = ""
"""

import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, Field, dataclass, field, fields, make_dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.series.series import Series, find
from hydrofuzzy.series.units import Quantity

S = TypeVar("S")
KeyValues = Mapping[str, Any]
"""The keys that a study file gives, by name. Their types have been checked."""
OTHER_TARGETS = "other_targets"
"""Among a target's keys, the names of the study's other targets. No file gives it."""


@dataclass(frozen=True)
class KeyContext:
    """What the conversion of a key may depend on."""

    study: Any
    """The default study while a file is read, and the study itself while one is written."""
    data: Sequence[Series]
    folder: Path = Path()
    """The folder to which the file names in keys are relative."""


Conversion = Callable[[Any, KeyContext], Any]


def _lists_as_tuples(value: Any, _: KeyContext) -> Any:
    return tuple(value) if isinstance(value, list) else value


@dataclass(frozen=True, kw_only=True)
class Key:
    """How a field of a study appears in a study file.

    Attributes
    ----------
    name : str
        The name of the key, if it is not that of the field.
    file_type : type
        The type that the file's value must have, if it is not that of the field.
    read, write : callable or None
        They convert the file's value to the field's and back. None leaves that direction to the
        kind, as is needed for a key that depends on other keys.
    omit_default : bool
        Whether the key is left out of a written file while the field has its default value.
    quantity : Quantity or None
        For a key that names a series, the quantity that the series is thereby declared to have.
    names_files : bool
        Whether the value is a list of file names.
    in_file : bool
        False for a field that only a project keeps, and that has no key.
    """

    name: str = ""
    file_type: Any = None
    read: Conversion | None = _lists_as_tuples
    write: Conversion | None = lambda value, _: value
    omit_default: bool = False
    quantity: Quantity | None = None
    names_files: bool = False
    in_file: bool = True


def read_series_names(names: Sequence[str], context: KeyContext) -> tuple[str, ...]:
    """Return the names as the data spells them, and refuse any that it lacks."""
    return tuple(find(context.data, name).name for name in names)


def read_season(days: Sequence[str], key: str, example_end: str) -> tuple[str, str]:
    """Return the first and last day of a season, and refuse a list of another length."""
    if len(days) != 2:
        raise Refusal(
            f'“{key}” must be a first and a last day, such as ["06-01", "{example_end}"].'
        )
    return days[0], days[1]


def _field_keys(study_class: Any) -> dict[Field[Any], Key]:
    """Return the key of each field, with its name and type filled in.

    The field `kind` is left out, because it is read first and decides the class of the study.
    """
    types = typing.get_type_hints(study_class)
    annotated = typing.get_type_hints(study_class, include_extras=True)
    keys = {}
    for study_field in fields(study_class):
        name = study_field.name
        (key,) = getattr(annotated[name], "__metadata__", [Key()])
        file_type = key.file_type or types[name]
        if typing.get_origin(file_type) is tuple:
            file_type = list[typing.get_args(file_type)[0]]  # type: ignore[misc]
        if name != "kind" and key.in_file:
            keys[study_field] = replace(key, name=key.name or name, file_type=file_type)
    return keys


def _all_keys(study_class: Any) -> list[Key]:
    return [*_field_keys(study_class).values(), *study_class.shorthand_keys]


def key_schema(study_class: type) -> type:
    """Return a dataclass against which to check a file's keys. An omitted key is None in it.

    It lacks `target`, which may name several targets and so is read before the study's own keys.
    """
    schema_fields: list[Any] = [
        (key.name, key.file_type | None, field(default=None))
        for key in _all_keys(study_class)
        if key.name != "target"
    ]
    return make_dataclass("Keys", schema_fields, frozen=True, kw_only=True)


def declared_quantities(study_class: type, values: KeyValues) -> dict[str, Quantity]:
    """Return, by series, the quantities that follow from the keys that name those series."""
    keys = _all_keys(study_class)
    return {values[key.name]: key.quantity for key in keys if key.quantity and values.get(key.name)}


def named_files(study_class: type, values: KeyValues) -> list[str]:
    """Return the names of the files that the keys refer to."""
    keys = _all_keys(study_class)
    return [name for key in keys if key.names_files for name in values.get(key.name, ())]


def read_keys(default: S, values: KeyValues, data: Sequence[Series], folder: Path) -> S:
    """Return the default study with the choices that a study file makes."""
    context = KeyContext(default, data, folder)
    choices = {
        study_field.name: key.read(values[key.name], context)
        for study_field, key in _field_keys(type(context.study)).items()
        if key.read and key.name in values
    }
    return typing.cast(S, replace(context.study, **choices))


def write_keys(study: Any, data: Sequence[Series]) -> dict[str, Any]:
    """Return the keys that give this study on this data. One that is None is not to be written."""
    context = KeyContext(study, data)
    values = {}
    for study_field, key in _field_keys(type(study)).items():
        value = getattr(study, study_field.name)
        is_omitted = value is None or (key.omit_default and value == _default_of(study_field))
        values[key.name] = key.write(value, context) if key.write and not is_omitted else None
    return values


def _default_of(study_field: Field[Any]) -> Any:
    factory = study_field.default_factory
    return study_field.default if factory is MISSING else factory()

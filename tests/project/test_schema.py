"""What a project file can hold. Run as a script, this writes the snapshot of it."""

import enum
import importlib
import json
import pkgutil
import types
import typing
from abc import ABC
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Generic, Literal, Protocol, TypeVar

import numpy as np
import pytest

import hydrofuzzy
from hydrofuzzy.core.arrays import Floats
from hydrofuzzy.core.saved import CLASS_OF_TAG, TAG_OF_CLASS, saved
from hydrofuzzy.project.file.schema import (
    alternatives,
    from_plain,
    is_array,
    is_object,
    saved_fields,
    to_plain,
)
from hydrofuzzy.project.project import Project

SNAPSHOT = Path(__file__).with_name("schema.txt")
ADVICE = """What is saved has changed. Give older files the change in project/file/migrations.py
(in a new FORMAT, if the present one was released), and then renew the snapshot with:
    python tests/project/test_schema.py"""


def schema_lines():
    """A line for each saved value. It names no class, so a class can be renamed or moved."""
    for module in pkgutil.walk_packages(hydrofuzzy.__path__, "hydrofuzzy."):
        # The estimators save nothing, and need the optional scikit-learn.
        if not module.name.startswith("hydrofuzzy.estimators"):
            importlib.import_module(module.name)
    lines = list(field_lines("project", Project))
    for tag, cls in CLASS_OF_TAG.items():
        if cls.__module__.startswith("hydrofuzzy."):
            lines += [f"@{tag}", *field_lines(f"@{tag}", cls)]
    return sorted(lines)


def field_lines(path, cls):
    for name, hint in saved_fields(cls).items():
        yield from value_lines(f"{path}.{name}", hint)


def value_lines(path, hint):
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if is_array(hint):
        yield f"{path}: array"
    elif origin in (typing.Union, types.UnionType):
        for argument in arguments:
            yield from value_lines(path, argument)
    elif is_object(hint):
        (cls,) = alternatives(hint)
        if cls in TAG_OF_CLASS:
            yield f"{path}: @{TAG_OF_CLASS[cls]}"
        elif is_dataclass(cls):
            yield from field_lines(path, cls)
        else:
            yield f"{path}: tagged"
    elif origin is Literal:
        yield f"{path}: one of {', '.join(sorted(map(str, arguments)))}"
    elif origin:
        for index, argument in enumerate(arguments):
            if argument is not Ellipsis:
                yield from value_lines(f"{path}[{index or ''}]", argument)
    elif issubclass(hint, enum.Enum):
        yield f"{path}: one of {', '.join(sorted(str(member.value) for member in hint))}"
    else:
        yield f"{path}: {hint.__name__}"


def test_the_schema_has_not_changed_unnoticed():
    changed = set(schema_lines()) ^ set(SNAPSHOT.read_text(encoding="utf-8").splitlines())
    assert not changed, "\n".join([ADVICE, *sorted(changed)])


class Shape(ABC):  # noqa: B024
    pass


class HasSide(Protocol):
    side: float


@saved("test-square")
@dataclass(frozen=True)
class Square(Shape):
    side: float


@saved("test-tile")
@dataclass(frozen=True)
class Tile(Square):
    pass


@saved("test-line")
@dataclass(frozen=True)
class Line:
    side: float
    points: Floats | None = None


class Untagged(Square):
    pass


S = TypeVar("S", bound=Shape)


@dataclass(frozen=True)
class Drawing(Generic[S]):
    by_base: Shape
    by_concrete_base: Square
    by_protocol: dict[int, HasSide]
    by_union: tuple[Square | Line | None, ...]
    by_variable: S
    drawn: np.datetime64


def drawing(shape):
    return Drawing(
        by_base=shape,
        by_concrete_base=shape,
        by_protocol={1: shape, 2: Line(2)},
        by_union=(shape, Line(3), None),
        by_variable=shape,
        drawn=np.datetime64("2020-01-01T06:00:00"),
    )


def test_a_class_is_read_back_by_the_tag_that_it_declares():
    text = json.dumps(to_plain(drawing(Tile(1.5)), store_array=None))
    assert "Tile" not in text
    assert from_plain(json.loads(text), Drawing, load_array=None) == drawing(Tile(1.5))


def test_a_subclass_without_a_tag_is_not_saved_as_its_base():
    with pytest.raises(TypeError, match=r"Untagged.* needs a tag"):
        to_plain(drawing(Untagged(1)), store_array=None)


def test_a_tag_is_not_read_where_its_class_cannot_stand():
    plain = to_plain(drawing(Square(1)), store_array=None)
    plain["by_base"] = plain["by_union"][1]
    with pytest.raises(ValueError, match="cannot stand for"):
        from_plain(plain, Drawing, load_array=None)


def test_a_tag_belongs_to_one_class():
    with pytest.raises(ValueError, match="already"):
        saved("test-square")(Untagged)


if __name__ == "__main__":
    SNAPSHOT.write_text("\n".join(schema_lines()) + "\n", encoding="utf-8")

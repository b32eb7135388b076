"""Variants: named models with their own settings, beside the methods of a study."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.wording import quoted
from hydrofuzzy.models.settings import Value
from hydrofuzzy.models.transformation import TUNED_TRANSFORMATIONS, Transformation
from hydrofuzzy.study.keys import Key, KeyContext

_MAX_NAME_LENGTH = 40


class ModelKey(NamedTuple):
    """What identifies one trained model in a run."""

    model: str
    """The name of a method or of a variant."""
    scenario: str
    lead: int


@dataclass(frozen=True)
class Variant:
    """A method with some of its choices fixed. Those that it does not give are tuned.

    Attributes
    ----------
    model : str
        The name of the method.
    settings : dict
        The settings that are fixed. It does not inherit those that the study fixes for the method.
    scenario : str or None
        The one scenario on which it is trained, or None for all of them.
    transformation : Transformation or None
        None tunes among the study's transformations.
    """

    model: str
    settings: dict[str, Value] = field(default_factory=dict)
    scenario: str | None = None
    transformation: Transformation | None = None


def check_variant_name(name: str, methods: Mapping[str, Any]) -> None:
    """Refuse a name that is empty, very long or unprintable, or that a method has."""
    if not name.strip() or len(name) > _MAX_NAME_LENGTH or not name.isprintable():
        raise Refusal(f"A variant needs a name of 1 to {_MAX_NAME_LENGTH} printable characters.")
    if name.lower() in methods:
        raise Refusal(f"“{name}” is the name of a method. Give the variant another name.")


def _read_variant(name: str, table: Any) -> Variant:
    where = f"The variant “{name}”"
    if not isinstance(table, dict) or not isinstance(table.get("model"), str):
        raise Refusal(f'{where} must name its method, as in model = "denfis".')
    settings = dict(table)
    model = settings.pop("model")
    scenario = settings.pop("scenario", None)
    if scenario is not None and not isinstance(scenario, str):
        raise Refusal(f"{where} must give the name of its scenario in quotes.")
    transformation = settings.pop("transformation", None)
    if transformation is not None:
        if str(transformation).lower() not in TUNED_TRANSFORMATIONS:
            raise Refusal(
                f"{where} takes one of {quoted(TUNED_TRANSFORMATIONS)} as transformation."
            )
        transformation = Transformation(transformation.lower())
    return Variant(model.lower(), settings, scenario, transformation)


def _write_variants(variants: Mapping[str, Variant], _: KeyContext) -> dict[str, Any]:
    tables = {}
    for name, variant in variants.items():
        transformation = variant.transformation and variant.transformation.value
        keys = {"model": variant.model, "scenario": variant.scenario}
        keys["transformation"] = transformation
        tables[name] = {key: value for key, value in keys.items() if value} | variant.settings
    return tables


VARIANTS_KEY = Key(
    file_type=dict[str, Any],
    read=lambda tables, _: {name: _read_variant(name, table) for name, table in tables.items()},
    write=_write_variants,
    omit_default=True,
)

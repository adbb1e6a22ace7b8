"""The installed models, and building a model from its class with validated parameters."""

import inspect
import json
import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from numbers import Real
from typing import Any
from weakref import WeakKeyDictionary

import cloudpickle
from pydantic import TypeAdapter, ValidationError

from cdabench import plugins
from cdabench.dataset.inputs import NAME
from cdabench.errors import InputError
from cdabench.models.contract import Model, Published, Range
from cdabench.validation import explain, resolve_name

NAME_PATTERN = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
ORIGINS: WeakKeyDictionary[type[Model], str] = WeakKeyDictionary()
"""The file that each class came from, as it was typed."""


def _are_inputs(value: Any, _model: Any) -> bool:
    return isinstance(value, tuple | list) and all(
        isinstance(name, str) and re.fullmatch(NAME, name) for name in value
    )


def _are_published(value: Any, _model: Any) -> bool:
    return isinstance(value, tuple | list) and all(
        isinstance(paper, Published)
        and isinstance(paper.metrics, Mapping)
        and all(isinstance(x, Real) and math.isfinite(x) for x in paper.metrics.values())
        for paper in value
    )


def _by_parameter(kind: Any) -> Callable[[Any, Any], bool]:
    return lambda value, model: (
        isinstance(value, Mapping)
        and all(key in model.model_fields and isinstance(item, kind) for key, item in value.items())
    )


_INPUTS = 'a tuple of names in lower case, such as ("semantics",)', _are_inputs
_DECLARATIONS: dict[str, tuple[str, Callable[[Any, Any], bool]]] = {
    "inputs": _INPUTS,
    "optional_inputs": _INPUTS,
    "published": (
        'figures such as {"auc": 0.97}, or a tuple of cdabench.Published',
        _are_published,
    ),
    "search_space": (
        "a Range or list for each parameter",
        _by_parameter(Range | list | tuple | range),
    ),
    "quick": ("values of its parameters", _by_parameter(object)),
    "version": ("a whole number", lambda value, _: isinstance(value, int | None)),
    "control": ("True or False", lambda value, _: isinstance(value, bool)),
    **dict.fromkeys(("citation", "fidelity"), ("text", lambda value, _: isinstance(value, str))),
}


def checked_name(model: Any) -> str:
    """Return the name of a model class, or raise if the class is malformed."""
    if not (isinstance(model, type) and issubclass(model, Model)):
        raise InputError(f"{model!r} is not a subclass of cdabench.Model.")
    name = getattr(model, "name", "")
    if not (isinstance(name, str) and NAME_PATTERN.fullmatch(name)):
        raise InputError(
            f"{model.__name__} needs a `name` of lower-case letters, digits and hyphens, "
            f"not {name!r}."
        )
    if inspect.isabstract(model):
        raise InputError(f"{name} has no `score` method.")
    for attribute, (shape, is_right) in _DECLARATIONS.items():
        if not is_right(value := getattr(model, attribute), model):
            raise InputError(f"{name} declares {attribute} = {value!r:.80}, which must be {shape}.")
    return name


@cache
def registered_models() -> Mapping[str, type[Model]]:
    """Return every installed model class by name."""
    return plugins.collect("register_models", checked_name)


def is_in_shipped_plugins(dotted_name: str) -> bool:
    """Whether a module, or a class with its module, belongs to the plugins of cdabench itself."""
    return dotted_name.partition(".")[0] == "cdabench_plugins"


def build_model(model: Model | type[Model], params: Mapping[str, Any]) -> Model:
    """Build a model from a class, or copy an instance, with ``params`` changed."""
    if isinstance(model, Model):
        if not params:
            return model
        kind = type(model)
        values = {name: getattr(model, name) for name in model.model_fields_set}
    else:
        kind = model
        values = {}
    for key, value in params.items():
        name = resolve_name(key, kind.model_fields, f"{kind.name} parameter")
        values[name] = _typed(value, kind.model_fields[name].annotation)
    try:
        built = kind(**values)
    except ValidationError as error:
        raise InputError(f"Bad parameters for {kind.name}: {explain(error)}.") from None
    if isinstance(model, Model) and model.__pydantic_private__:
        _carry_over(model, built)
    return built


def _carry_over(source: Model, target: Model) -> None:
    """Copy the private attributes that were set by hand, not those derived from parameters."""
    untouched = type(source)(**{name: getattr(source, name) for name in source.model_fields_set})
    for name, value in (source.__pydantic_private__ or {}).items():
        if cloudpickle.dumps(value) != cloudpickle.dumps(getattr(untouched, name, None)):
            setattr(target, name, value)


def _typed(value: Any, annotation: Any) -> Any:
    """Read text as JSON where the parameter takes no text, as for a list or null."""
    if isinstance(value, str):
        try:
            TypeAdapter(annotation).validate_python(value)
        except ValidationError:
            with suppress(ValueError):
                return json.loads(value)
    return value


def missing_inputs(model: Model, available: tuple[str, ...]) -> list[str]:
    """Return the inputs that ``model`` needs and a dataset lacks."""
    needed = (name for name in model.used_inputs() if name not in model.optional_inputs)
    return [name for name in needed if name not in available]

"""Finding models by name and building them with validated parameters."""

import inspect
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any, TypeAlias, get_args

import cloudpickle
from pydantic import TypeAdapter, ValidationError

from cdabench import plugins
from cdabench.data.side import Input
from cdabench.errors import InputError
from cdabench.lookup import resolve_name
from cdabench.models.contract import Model
from cdabench.validation import explain

ModelLike: TypeAlias = str | Model | type[Model]
NAME_PATTERN = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")


def checked_name(model: Any) -> str:
    """Return the name of a model class, or raise if the class is malformed."""
    if not (isinstance(model, type) and issubclass(model, Model)):
        raise InputError(f"{model!r} is not a subclass of cdabench.Model.")
    name = getattr(model, "name", "")
    if not NAME_PATTERN.fullmatch(name):
        raise InputError(
            f"{model.__name__} needs a `name` of lower-case letters, digits and hyphens, "
            f"not {name!r}."
        )
    if inspect.isabstract(model):
        raise InputError(f"{name} has no `score` method.")
    for each in (*model.inputs, *model.optional_inputs):
        if each not in get_args(Input):
            raise InputError(f"{name} declares {each!r}; inputs are {', '.join(get_args(Input))}.")
    return name


@cache
def registered_models() -> Mapping[str, type[Model]]:
    """Return every installed model class by name."""
    return plugins.collect("register_models", checked_name)


def model_class(model: ModelLike) -> type[Model]:
    """Return the class of a model that is given as a name, a class or an instance."""
    if isinstance(model, str):
        models = registered_models()
        return models[resolve_name(model, models, "model", "`cdabench models` lists them all.")]
    found = type(model) if isinstance(model, Model) else model
    checked_name(found)
    return found


def get_model(model: ModelLike, /, **params: Any) -> Model:
    """Build a model from a name, class or instance, with ``params`` changed."""
    kind = model_class(model)
    values = {}
    if isinstance(model, Model):
        if not params:
            return model
        values = {name: getattr(model, name) for name in model.model_fields_set}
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
    needed = (each for each in model.used_inputs() if each not in model.optional_inputs)
    return [each for each in needed if each not in available]

"""Finding models by name and building them with validated parameters."""

import inspect
import json
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import cloudpickle
from pydantic import TypeAdapter, ValidationError

from cdabench import plugins
from cdabench.dataset.inputs import NAME
from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.models.contract import Model, Published, Range
from cdabench.validation import explain, resolve_name

ModelLike: TypeAlias = PathLike | Model | type[Model]
_FILE = re.compile(r"(.+\.(?:py|toml))(?::([\w-]+))?", re.IGNORECASE)
NAME_PATTERN = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
ORIGINS: WeakKeyDictionary[type[Model], str] = WeakKeyDictionary()
"""The file that each class came from, as it was typed."""


def _are_inputs(value: Any, _model: Any) -> bool:
    return isinstance(value, tuple | list) and all(
        isinstance(each, str) and re.fullmatch(NAME, each) for each in value
    )


def _are_published(value: Any, _model: Any) -> bool:
    return isinstance(value, tuple | list) and all(
        isinstance(each, Published)
        and isinstance(each.metrics, Mapping)
        and all(isinstance(x, Real) and math.isfinite(x) for x in each.metrics.values())
        for each in value
    )


def _by_parameter(kind: Any) -> Callable[[Any, Any], bool]:
    return lambda value, model: (
        isinstance(value, Mapping)
        and all(key in model.model_fields and isinstance(each, kind) for key, each in value.items())
    )


_INPUTS = 'a tuple of names in lower case, such as ("semantics",)', _are_inputs
_DECLARATIONS: dict[str, tuple[str, Callable[[Any, Any], bool]]] = {
    "inputs": _INPUTS,
    "optional_inputs": _INPUTS,
    "published": ("a tuple of cdabench.Published, with numbers as figures", _are_published),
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


def model_file(model: ModelLike) -> tuple[Path, str] | None:
    """Return the file that a model is given as, and the class that ``FILE.py:CLASS`` names."""
    found = isinstance(model, str | os.PathLike) and _FILE.fullmatch(str(model).strip())
    return (Path(found[1]).expanduser(), found[2] or "") if found else None


def model_class(model: ModelLike) -> type[Model]:
    """Return the class of a model that is given as a name, a file, a class or an instance."""
    if file := model_file(model):
        path, choice = file
        if not path.is_file():
            raise InputError(f"There is no file {path}.")
        from cdabench.models.external import program, script

        is_script, typed = path.suffix.casefold() == ".py", str(model).strip()
        model = script.script_class(path, choice) if is_script else program.program_class(path)
        ORIGINS[model] = typed
    elif isinstance(model, str | os.PathLike):
        models = registered_models()
        hint = "`cdabench models` lists them all. A file's name ends in .py or .toml."
        return models[resolve_name(str(model), models, "model", hint)]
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


def configure(model: ModelLike | Iterable[ModelLike], params: Mapping[str, Any]) -> list[Model]:
    """Build models, giving each the parameters that it has. One that none has is refused."""
    if isinstance(model, str) and not (model_file(model) and Path(model).is_file()):
        wanted: list[ModelLike] = [name for name in model.split(",") if name.strip()]
    else:
        wanted = [model] if isinstance(model, Model | type | str | os.PathLike) else list(model)
    if not wanted:
        raise InputError("Name at least one model; `cdabench models` lists them.")
    kinds = list(map(model_class, wanted))
    values: dict[type[Model], dict[str, Any]] = {kind: {} for kind in kinds}
    # Values for a single model come last, so that they override the general ones.
    for key, value in sorted(params.items(), key=lambda item: "." in item[0]):
        owner, _, field = key.rpartition(".")
        name = owner and resolve_name(owner, [kind.name for kind in kinds], "model in --param")
        owners = [kind for kind in values if name in ("", kind.name)]
        known = {field for kind in owners for field in kind.model_fields}
        field = resolve_name(field, known, f"parameter of {' or '.join(k.name for k in owners)}")
        for kind in owners:
            if field in kind.model_fields:
                values[kind][field] = value
    given = zip(wanted, kinds, strict=True)
    return [get_model(x if isinstance(x, Model) else kind, **values[kind]) for x, kind in given]

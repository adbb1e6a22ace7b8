"""Finding a model that is given as a name, a file, a class or an instance."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.models.contract import Model
from cdabench.models.registry import ORIGINS, build_model, checked_name, registered_models
from cdabench.validation import resolve_name

type ModelLike = PathLike | Model | type[Model]
_FILE = re.compile(r"(.+\.(?:py|toml))(?::([\w-]+))?", re.IGNORECASE)


def model_file(model: ModelLike) -> tuple[Path, str] | None:
    """Return the file that a model is given as, and the class that ``FILE.py:CLASS`` names."""
    found = isinstance(model, str | os.PathLike) and _FILE.fullmatch(str(model).strip())
    return (Path(found[1]).expanduser(), found[2] or "") if found else None


def model_class(model: ModelLike) -> type[Model]:
    """Return the class of a model that is given as a name, a file, a class or an instance."""
    if file := model_file(model):
        found = _class_in(*file)
        ORIGINS[found] = str(model).strip()
    elif isinstance(model, str | os.PathLike):
        models = registered_models()
        hint = "`cdabench models` lists them all. A file's name ends in .py or .toml."
        return models[resolve_name(str(model), models, "model", hint)]
    else:
        found = type(model) if isinstance(model, Model) else model
    checked_name(found)
    return found


def _class_in(path: Path, choice: str) -> type[Model]:
    # These load the readers of tables, which a command that lists models does not need.
    from cdabench.model_files.program import program_class
    from cdabench.model_files.script import script_class

    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    return script_class(path, choice) if path.suffix.casefold() == ".py" else program_class(path)


def get_model(model: ModelLike, /, **params: Any) -> Model:
    """Build a model from a name, class or instance, with ``params`` changed."""
    kind = model_class(model)
    return build_model(model if isinstance(model, Model) else kind, params)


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
    return [
        build_model(given if isinstance(given, Model) else kind, values[kind])
        for given, kind in zip(wanted, kinds, strict=True)
    ]

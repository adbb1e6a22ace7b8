"""A model as a record describes it."""

from collections.abc import Set
from contextlib import suppress
from typing import Any

from cdabench.arrays import fingerprint
from cdabench.models.contract import Model
from cdabench.models.external.program import Program
from cdabench.models.registry import ORIGINS, get_model, registered_models
from cdabench.protocols.splits import Split
from cdabench.records.schema import ModelPart
from cdabench.workers.digest import digest
from cdabench.workers.usage import data_files


def model_label(model: Model, trials: int) -> str:
    """Return the label that a run of this model gets."""
    return ModelPart(name=model.name, code="", changed=_changed(model, trials), trials=trials).label


def model_part(model: Model, split: Split, trials: int, code: str) -> ModelPart:
    """Describe a model that runs on ``split``."""
    same_data = [each for each in model.published if split.dataset.is_registered_as(each.dataset)]
    published, changed = [*same_data, *model.published], _changed(model, trials)
    side = split.inputs.side
    inputs = tuple(name for name in model.used_inputs() if name in side)
    supplied = {name: side[name].fingerprint for name in inputs if split.inputs.is_supplied(name)}
    arguments = [split.inputs.arguments.get(name) for name in supplied]
    return ModelPart(
        name=model.name,
        params={name: _shown(model, name) for name in type(model).model_fields},
        changed=changed,
        code=fingerprint(code, supplied) if supplied else code,
        inputs=inputs,
        control=model.control,
        fidelity=model.fidelity,
        published=dict(published[0].metrics) if published else {},
        published_on_this_data=bool(same_data),
        published_as_5fold=bool(published) and published[0].as_5fold,
        caveat=model.caveat,
        reduced=model.reduced,
        trials=trials,
        kind=f"{type(model).__module__}.{type(model).__qualname__}",
        version=model.version,
        installed=_is_installed(model, changed) and None not in arguments,
        file=ORIGINS.get(type(model)),
        arguments=tuple(word for each in arguments for word in each or ()),
        supplied=supplied,
        own_files=data_files(model.files) if isinstance(model, Program) else (),
        unwatched=isinstance(model, Program),
    )


def _changed(model: Model, trials: int) -> dict[str, Any]:
    """Return the parameters that set a run apart from the model's defaults."""
    # Setting a parameter to its default matters only when it is thereby kept from tuning.
    default, pinned = model.model_construct(), model.search_space if trials else ()
    given = (name for name in type(model).model_fields if name in model.model_fields_set)
    shown = {name: _shown(model, name) for name in given}
    return {
        k: v
        for k, v in shown.items()
        if k in pinned or k not in vars(default) or v != _shown(default, k)
    }


def _shown(model: Model, name: str) -> Any:
    """Return a parameter as JSON. One that has no such form, or is excluded, stands as a hash."""
    value = getattr(model, name)
    with suppress(ValueError, KeyError):
        plain = model.model_dump(mode="json", include={name}, warnings=False)[name]
        return sorted(plain, key=repr) if isinstance(value, Set) else plain
    with suppress(Exception):
        return f"<{type(value).__name__} {digest(value)[:6]}>"
    return f"<{type(value).__name__}>"


def _is_installed(model: Model, changed: dict[str, Any]) -> bool:
    with suppress(Exception):
        if type(model) in ORIGINS or registered_models()[model.name] is type(model):
            built = get_model(type(model), **changed)
            return (vars(built), built.__pydantic_private__) == (
                vars(model),
                model.__pydantic_private__,
            )
    return False

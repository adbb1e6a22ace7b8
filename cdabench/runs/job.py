"""A job: one model on one split, which ends as one record."""

from collections.abc import Iterable, Set
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import metadata
from typing import Any

from cdabench.arrays import fingerprint
from cdabench.dataset.side import BUILT_IN
from cdabench.errors import InputError
from cdabench.metrics.resamples import clusterings
from cdabench.models.contract import ExternalProgram, Model
from cdabench.models.registry import (
    ORIGINS,
    build_model,
    is_in_shipped_plugins,
    missing_inputs,
    registered_models,
)
from cdabench.protocols.fold import Fold
from cdabench.protocols.mistakes import Mistakes
from cdabench.protocols.splits import Split
from cdabench.records.schema import ModelPart
from cdabench.runs.digest import digest
from cdabench.runs.execution import Execution
from cdabench.runs.model_bundle import ModelBundle
from cdabench.runs.observation import data_files
from cdabench.runs.sources import is_as_released
from cdabench.runs.task import Fit, Task
from cdabench.runs.tuning import open_space
from cdabench.runs.worker import HARNESS

NUMERIC_LIBRARIES = ("numpy", "optuna", "pandas", "scikit-learn", "scipy", "torch")
"""The libraries that can move the scores of a shipped model."""


@dataclass(frozen=True, eq=False)
class Job:
    """``trials`` is the tuning budget of each fold. ``left_out`` is a reason not to run at all."""

    model: Model
    split: Split
    trials: int = 0
    mistakes: Mistakes | None = None
    left_out: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.trials, int) or self.trials < 0 or self.trials == 1:
            raise InputError(f"Tuning needs at least 2 trials, not {self.trials!r}.")

    def __str__(self) -> str:
        where = f"{self.split.dataset.name}, {self.split.options.protocol}"
        return f"{self.part.label} on {where}" + (f", {self.mistakes}" if self.mistakes else "")

    @cached_property
    def bundle(self) -> ModelBundle:
        """The model and its code, as they were when this was first asked for."""
        return ModelBundle.pack(self.model)

    @cached_property
    def part(self) -> ModelPart:
        """The model as the record describes it."""
        return model_part(self.model, self.split, self.trials, self.bundle.code)

    @cached_property
    def is_shipped(self) -> bool:
        """Whether the model and all of its modules come with cdabench, and are not edited."""
        return is_shipped(self.model, self.bundle)

    def key(self, device: str) -> str:
        """Return the cache key: a hash of all that is known of the run before it starts."""
        options = self.split.options
        return fingerprint(
            [self.bundle.identity, self.part.label, self.part.file],
            [self.part.supplied, self.part.arguments],
            [self.split.dataset.snapshot, self.split.fingerprint],
            # Another file with the same data gets its own record, which names that file.
            [options.dataset.casefold(), options.read_options],
            self.mistakes.identity if self.mistakes else None,
            [HARNESS, device, *map(_installed_version, NUMERIC_LIBRARIES)],
        )

    def reason_to_skip(self) -> str | None:
        """Say why the model cannot run on this split, if it cannot."""
        dataset = self.split.dataset
        if missing := missing_inputs(self.model, self.split.inputs.side.available):
            hint = "".join(f" Give --input {x}=FILE." for x in missing if x not in BUILT_IN)
            return f"It needs the input {' and '.join(missing)}, which {dataset.name} lacks.{hint}"
        if self.trials and not open_space(self.model):
            return "It has no parameter left to tune."
        return self.left_out or self.model.unavailable()

    def fit(self, fold: Fold, execution: Execution) -> Fit:
        """Pack the fit of one fold for a worker. Only declared inputs go with it."""
        return Fit(
            bundle=self.bundle,
            fold=fold,
            side=self.split.inputs.side.select(self.part.inputs),
            device=execution.device,
            timeout=execution.timeout,
            mistakes=self.mistakes,
            trials=self.trials,
            space=open_space(self.model) if self.trials else {},
        )

    def task(self, fold: Fold, execution: Execution) -> Task:
        """Pack the fit of one fold together with the computation of its metrics."""
        return Task(self.fit(fold, execution), clusterings(self.split), not self.split.pooled)


def is_shipped(model: Model, bundle: ModelBundle) -> bool:
    """Whether a model and all the modules of its bundle come with cdabench, and are not edited."""
    modules = [type(model).__module__, *bundle.sources]
    if not all(map(is_in_shipped_plugins, modules)):
        return False
    return all(map(is_as_released, bundle.sources.values()))


@cache
def _installed_version(library: str) -> str | None:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return None


def control_jobs(split: Split) -> list[Job]:
    """Return a job for each control that can run on a split."""
    controls = (kind for kind in registered_models().values() if kind.control)
    jobs = (Job(build_model(kind, {}), split) for kind in controls)
    return [job for job in jobs if not job.reason_to_skip()]


def with_controls(jobs: Iterable[Job]) -> list[Job]:
    """Add the controls of each split. Repeated jobs are dropped."""
    jobs = list(jobs)
    for split in dict.fromkeys(job.split for job in jobs):
        jobs += control_jobs(split)
    unique: dict[str, Job] = {}
    for job in jobs:
        unique.setdefault(job.key(""), job)
    return list(unique.values())


def model_label(model: Model, trials: int) -> str:
    """Return the label that a run of this model gets."""
    return ModelPart(name=model.name, code="", changed=_changed(model, trials), trials=trials).label


def class_name(model: Model) -> str:
    """Return a model's class with its module, as a record has it."""
    return f"{type(model).__module__}.{type(model).__qualname__}"


def shown_params(model: Model) -> dict[str, Any]:
    """Return all parameters of a model, as a record has them."""
    return {name: _shown(model, name) for name in type(model).model_fields}


def model_part(model: Model, split: Split, trials: int, code: str) -> ModelPart:
    """Describe a model that runs on ``split``, for its record."""
    same_data = [
        paper for paper in model.published if split.dataset.is_registered_as(paper.dataset)
    ]
    published = [*same_data, *model.published]
    changed = _changed(model, trials)
    side = split.inputs.side
    inputs = tuple(name for name in model.used_inputs() if name in side)
    supplied = {name: side[name].fingerprint for name in inputs if split.inputs.is_supplied(name)}
    arguments = [split.inputs.arguments.get(name) for name in supplied]
    # One file is one input on every dataset, so the model keeps its name from board to board.
    sources = {name: split.inputs.checksums.get(name, own) for name, own in supplied.items()}
    return ModelPart(
        name=model.name,
        params=shown_params(model),
        changed=changed,
        code=fingerprint(code, sources) if supplied else code,
        inputs=inputs,
        control=model.control,
        fidelity=model.fidelity,
        published=dict(published[0].metrics) if published else {},
        published_on_this_data=bool(same_data),
        published_as_5fold=bool(published) and published[0].as_5fold,
        caveat=model.caveat,
        reduced=model.reduced,
        trials=trials,
        kind=class_name(model),
        version=model.version,
        installed=_is_installed(model, changed) and None not in arguments,
        file=ORIGINS.get(type(model)),
        arguments=tuple(word for words in arguments for word in words or ()),
        supplied=supplied,
        unverified_inputs=split.inputs.unverified(inputs),
        allowed_inputs=tuple(name for name in inputs if name in split.inputs.allowed),
        own_files=data_files(model.files) if isinstance(model, ExternalProgram) else (),
        unwatched=isinstance(model, ExternalProgram),
    )


def _changed(model: Model, trials: int) -> dict[str, Any]:
    """Return the parameters that set a run apart from the model's defaults."""
    default = model.model_construct()
    changed = {}
    for name in type(model).model_fields:
        if name in model.model_fields_set:
            value = _shown(model, name)
            # Setting a parameter to its default matters if that keeps it from being tuned.
            held_fixed = trials and name in model.search_space
            if held_fixed or name not in vars(default) or value != _shown(default, name):
                changed[name] = value
    return changed


def _shown(model: Model, name: str) -> Any:
    """Return a parameter as JSON. One that has no such form, or is excluded, is shown as a hash."""
    value = getattr(model, name)
    with suppress(ValueError, KeyError):
        plain = model.model_dump(mode="json", include={name}, warnings=False)[name]
        return sorted(plain, key=repr) if isinstance(value, Set) else plain
    if hashed := digest(value):
        return f"<{type(value).__name__} {hashed[:6]}>"
    return f"<{type(value).__name__}>"


def _is_installed(model: Model, changed: dict[str, Any]) -> bool:
    """Whether a command line can build the same model from its name or file, and parameters."""
    with suppress(Exception):
        if type(model) in ORIGINS or registered_models()[model.name] is type(model):
            built = build_model(type(model), changed)
            same_private = built.__pydantic_private__ == model.__pydantic_private__
            return same_private and vars(built) == vars(model)
    return False

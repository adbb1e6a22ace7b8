"""A job: one model on one setting, which ends as one record."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cdabench.audits.mistakes import Mistakes
from cdabench.data.dataset import Dataset
from cdabench.data.registry import dataset_sources
from cdabench.models.contract import Model
from cdabench.models.registry import get_model, missing_inputs, registered_models
from cdabench.protocols.fold import Fold
from cdabench.runs.code import code_fingerprint
from cdabench.runs.record import ModelPart, Record, Status
from cdabench.runs.recording import new_record, run_key
from cdabench.runs.setting import Setting
from cdabench.runs.task import Task
from cdabench.runs.tuning import open_space


@dataclass(frozen=True, eq=False)
class Job:
    """``trials`` is the tuning budget of each fold. ``left_out`` is a reason not to run at all."""

    model: Model
    setting: Setting
    trials: int = 0
    mistakes: Mistakes | None = None
    left_out: str | None = None

    def __str__(self) -> str:
        where = f"{self.setting.dataset.name}, {self.setting.split.protocol}"
        return f"{self.part.label} on {where}" + (f", {self.mistakes}" if self.mistakes else "")

    @cached_property
    def part(self) -> ModelPart:
        """The model as the record describes it."""
        model, dataset = self.model, self.setting.dataset
        same_data = [each for each in model.published if _is_registered(dataset, each.dataset)]
        published = [*same_data, *model.published]
        return ModelPart(
            name=model.name,
            params=_dumped(model),
            changed=changed_params(model, self.trials),
            code=code_fingerprint(type(model), model.__pydantic_private__),
            inputs=tuple(each for each in model.used_inputs() if each in dataset.side.available),
            control=model.control,
            fidelity=model.fidelity,
            published=dict(published[0].metrics) if published else {},
            published_on_this_data=bool(same_data),
            published_as_5fold=bool(published) and published[0].as_5fold,
            trials=self.trials,
        )

    @cached_property
    def key(self) -> str:
        """Equal for jobs that do the same work."""
        return run_key(self.part, self.setting, self.mistakes and self.mistakes.identity)

    def done_in(self, finished: Mapping[tuple[str, str], Record]) -> Record | None:
        """Return the record that did this work, from :func:`index_finished`."""
        return finished.get((self.key, self.setting.dataset.name))

    def reason_to_skip(self) -> str | None:
        """Say why the model cannot run in this setting, if it cannot."""
        dataset = self.setting.dataset
        if missing := missing_inputs(self.model, dataset.side.available):
            return f"It needs the input {' and '.join(missing)}, which {dataset.name} lacks."
        if self.trials and not open_space(self.model):
            return "It has no parameter left to tune."
        return self.left_out or self.model.unavailable()

    def task(self, fold: Fold, device: str) -> Task:
        """Pack one fold for a worker."""
        side = self.setting.dataset.side.select(self.part.inputs)
        clusters, keep = self.setting.clusters, not self.setting.pooled
        return Task(self.model, fold, side, clusters, device, self.trials, self.mistakes, keep)

    def record(self, status: Status, **fields: Any) -> Record:
        """Make the job's record."""
        mistake = str(self.mistakes) if self.mistakes else None
        return new_record(self.key, self.part, self.setting, status, mistake=mistake, **fields)


def index_finished(records: Iterable[Record]) -> dict[tuple[str, str], Record]:
    """Index finished runs for reuse. The same data under another name gets its own record."""
    return {(each.key, each.dataset.name): each for each in records if each.status == "finished"}


def changed_params(model: Model, trials: int) -> dict[str, Any]:
    """Return the parameters that set a run apart from the model's defaults."""
    # Setting a parameter to its default matters only when it is thereby kept from tuning.
    pinned = model.model_fields_set & set(model.search_space) if trials else set()
    return _dumped(model, exclude_defaults=True) | _dumped(model, include=pinned)


def _dumped(model: Model, **options: Any) -> dict[str, Any]:
    """Return parameters as JSON values, with sets in an order that every process agrees on."""
    return {
        name: sorted(value, key=repr) if isinstance(getattr(model, name), Set) else value
        for name, value in model.model_dump(mode="json", **options).items()
    }


def _is_registered(dataset: Dataset, name: str | None) -> bool:
    """Whether this is the registered dataset, and not a user's file that has its name."""
    source = dataset_sources().get(dataset.name) if dataset.name == name else None
    return source is not None and source.counts == dataset.counts


def control_jobs(setting: Setting) -> list[Job]:
    """Return a job for each control that can run in a setting."""
    jobs = (Job(get_model(each), setting) for each in registered_models().values() if each.control)
    return [job for job in jobs if not job.reason_to_skip()]


def with_controls(jobs: Iterable[Job]) -> list[Job]:
    """Add the controls of each setting. Repeated jobs are dropped."""
    jobs = list(jobs)
    for setting in dict.fromkeys(job.setting for job in jobs):
        jobs += control_jobs(setting)
    unique: dict[str, Job] = {}
    for job in jobs:
        unique.setdefault(job.key, job)
    return list(unique.values())

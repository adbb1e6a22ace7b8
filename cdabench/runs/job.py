"""A job: one model on one split, which ends as one record."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from cdabench.arrays import fingerprint
from cdabench.dataset.side import BUILT_IN
from cdabench.errors import InputError
from cdabench.metrics.resamples import clusterings
from cdabench.models.contract import Model
from cdabench.models.external.program import Program
from cdabench.models.registry import get_model, missing_inputs, registered_models
from cdabench.protocols.fold import Fold
from cdabench.protocols.mistakes import Mistakes
from cdabench.protocols.splits import Split
from cdabench.records.schema import ModelPart
from cdabench.runs.description import model_part
from cdabench.runs.task import Fit, Task
from cdabench.runs.tuning import open_space
from cdabench.workers.execution import Execution
from cdabench.workers.libraries import core_fingerprint
from cdabench.workers.parcel import Parcel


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
    def parcel(self) -> Parcel:
        """The model and its code, as they were when the job was first looked at."""
        return Parcel.pack(self.model)

    @cached_property
    def part(self) -> ModelPart:
        """The model as the record describes it."""
        return model_part(self.model, self.split, self.trials, self.parcel.code)

    def key(self, device: str) -> str:
        """Hash all that is known of the run before it starts. Its usage is the rest."""
        dataset, mistakes = self.split.dataset, self.mistakes and self.mistakes.identity
        return fingerprint(
            [self.parcel.identity, self.part.label, core_fingerprint(), device, mistakes],
            [self.part.supplied, self.part.arguments, self.part.file],
            [dataset.snapshot, self.split.fingerprint],
            # Another file with the same data gets its own record, which names it.
            [self.split.options.dataset.casefold(), self.split.options.read_options],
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
        side = self.split.inputs.side.select(self.part.inputs)
        tuning = self.trials, dict(open_space(self.model)) if self.trials else {}
        known = isinstance(self.model, Program) and self.model.declares_files
        return Fit(
            self.parcel,
            fold,
            side,
            execution.device,
            execution.timeout,
            self.mistakes,
            *tuning,
            known,
        )

    def task(self, fold: Fold, execution: Execution) -> Task:
        """Pack the fit of one fold, and its measuring."""
        return Task(self.fit(fold, execution), clusterings(self.split), not self.split.pooled)


def control_jobs(split: Split) -> list[Job]:
    """Return a job for each control that can run on a split."""
    jobs = (Job(get_model(each), split) for each in registered_models().values() if each.control)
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

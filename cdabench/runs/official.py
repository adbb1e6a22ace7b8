"""The shipped records that may stand in for the runs of a suite."""

from collections import defaultdict
from functools import cached_property

from cdabench.metrics.values import METRICS_VERSION
from cdabench.models.contract import Model
from cdabench.models.registry import build_model, registered_models
from cdabench.protocols.options import SplitOptions
from cdabench.records.schema import Record
from cdabench.records.store import shipped_records, shipped_suites
from cdabench.runs.job import Job, class_name, is_shipped, model_label, shown_params
from cdabench.runs.model_bundle import ModelBundle


class OfficialRuns:
    """The current records of all shipped suites. They are read when they are first needed."""

    @cached_property
    def _by_split(self) -> dict[SplitOptions, list[Record]]:
        found = defaultdict(list)
        for suite in shipped_suites():
            for record in shipped_records(suite):
                if record.metrics_version == METRICS_VERSION and record.status != "failed":
                    found[_comparable(record.split.options)].append(record)
        return found

    def models(self, options: SplitOptions) -> list[Model]:
        """Return the models, controls too, that have a record on a split at their defaults."""
        names = {
            record.model.name
            for record in self._on(options)
            if not (record.model.changed or record.model.trials)
        }
        built = (build_model(kind, {}) for k, kind in registered_models().items() if k in names)
        return [model for model in built if self.of_model(model, 0, options)]

    def of_model(self, model: Model, trials: int, options: SplitOptions) -> Record | None:
        """Return the record of a run with no input of the user's, without loading any data."""
        return _preferred(self._candidates(model, trials, options))

    def of_job(self, job: Job) -> Record | None:
        """Return the record of a job, if one was made from the very same data, folds and inputs."""
        if job.left_out or job.mistakes:
            return None
        table = (job.split.dataset.fingerprint, job.split.fingerprint, METRICS_VERSION)
        inputs = {"inputs", "supplied", "unverified_inputs", "allowed_inputs"}
        return _preferred(
            [
                record
                for record in self._candidates(job.model, job.trials, job.split.options)
                if record.table == table
                and record.model.model_dump(include=inputs) == job.part.model_dump(include=inputs)
            ]
        )

    def _on(self, options: SplitOptions) -> list[Record]:
        return self._by_split.get(_comparable(options), [])

    def _candidates(self, model: Model, trials: int, options: SplitOptions) -> list[Record]:
        if model.version is None:
            return []
        wanted = (class_name(model), model.version, model_label(model, trials))
        found = [
            record
            for record in self._on(options)
            if (record.model.kind, record.model.version, record.label) == wanted
            and record.model.params == shown_params(model)
        ]
        return found if found and is_shipped(model, ModelBundle.pack(model)) else []


def _comparable(options: SplitOptions) -> SplitOptions:
    return options.model_copy(update={"dataset": options.dataset.casefold()})


def _preferred(records: list[Record]) -> Record | None:
    """A finished run comes before one that was left out, and then the newest."""
    return max(records, key=lambda x: (x.status == "finished", x.created), default=None)

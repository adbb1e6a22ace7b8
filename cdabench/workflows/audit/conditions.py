"""Running a model safely, then under each mistake."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from cdabench.arrays import generator
from cdabench.dataset.rewiring import rewire
from cdabench.errors import InputError
from cdabench.files import PathLike, workspace_path
from cdabench.importing.supply import Inputs, given_sources, screenings
from cdabench.models.registry import ModelLike, get_model
from cdabench.protocols.mistakes import CONDITIONS, USUAL, Mistake, Mistakes
from cdabench.protocols.options import DEFAULT_SEED, DatasetLike
from cdabench.protocols.splits import Split, make_split, split
from cdabench.records.schema import Record
from cdabench.reports.audits import reaches
from cdabench.runs.execute import execute
from cdabench.runs.job import Job, supplied, with_controls
from cdabench.validation import applied_to, public
from cdabench.workers.execution import Execution

if TYPE_CHECKING:
    import pandas as pd

SHOWN = ("auc", "aupr", "f1", "mcc", "auc_all", "matched_auc")


@dataclass(frozen=True)
class Audit:
    """The runs of an audit. ``leaky`` has one for each of ``CONDITIONS``, in order.

    ``smallest`` holds the runs that reach the published figure with the fewest mistakes. ``leaks``
    has the evidence against each input that leaks. Its rows are shuffled in every run but one
    more, which comes first in ``leaky``.
    """

    safe: Record
    leaky: tuple[Record, ...]
    rewired: Record
    controls: tuple[Record, ...]
    smallest: tuple[Record, ...]
    leaks: Mapping[str, str]

    @property
    def word(self) -> str:
        """What to call the run without mistakes. Only one whose inputs are all known is safe."""
        if self.safe.model.own_files:
            return "with its own files"
        if self.leaks:
            return "leaking inputs shuffled"
        return "on its folder" if self.safe.model.unwatched else "safe"

    def rows(self) -> list[dict[str, Any]]:
        """Return a row for each condition, each control and the published figures."""
        runs = [
            ("unscreened" if self.safe.model.own_files else "safe", self.word, self.safe),
            *(("mistake", str(record.mistake), record) for record in self.leaky),
            *(
                ("mistake", str(r.mistake), r)
                for r in self.smallest
                if r not in (self.safe, *self.leaky)
            ),
            ("rewired", f"{self.word}, on rewired links", self.rewired),
            *(("control", record.label, record) for record in self.controls),
        ]
        rows = [
            {"kind": kind, "condition": condition, "status": record.status, "error": record.error}
            | {metric: record.mean(metric) for metric in SHOWN}
            for kind, condition, record in runs
        ]
        if published := self.safe.model.published:
            where = "" if self.safe.model.published_on_this_data else ", on other data"
            rows.append(
                {
                    "kind": "published",
                    "condition": f"published{where}",
                    "status": None,
                    "error": None,
                }
                | {metric: published.get(metric) for metric in SHOWN}
            )
        return rows


@public
def audit_records(
    model: ModelLike,
    dataset: DatasetLike,
    *,
    params: Mapping[str, Any] | None = None,
    inputs: Inputs | None = None,
    seed: int = DEFAULT_SEED,
    read_options: Mapping[str, Any] | None = None,
    workspace: PathLike | None = None,
    jobs: int | None = None,
    device: str = "cpu",
    timeout: float | None = None,
    scheduler: str | None = None,
    rerun: bool = False,
) -> Audit:
    """Run every condition of :func:`audit`."""
    options, model = (
        Execution(jobs, device, timeout, scheduler, rerun),
        get_model(model, **(params or {})),
    )
    given, read_options = given_sources(inputs, read_options, dataset, workspace=workspace)
    as_given = split(dataset, seed=seed, read_options=read_options, workspace=workspace)
    as_given = supplied(as_given, [model], given, refuse_leaks=False)
    folds, leaks = _without_leaks(as_given, model.used_inputs())
    safe, *controls = with_controls([Job(model, folds)])
    if reason := safe.reason_to_skip():
        raise InputError(f"{model.name} cannot be audited. {reason}")
    data = folds.dataset
    rows, columns = (
        np.arange(size) if places is None else np.argsort(places, kind="stable")
        for size, places in zip(data.shape, (data.file_rows, data.file_columns), strict=True)
    )
    folder = workspace_path(workspace) / "audits"

    def leaky(sets: Iterable[tuple[Mistake, ...]]) -> list[Job]:
        return [
            Job(
                model,
                as_given if Mistake.LEAKING_INPUT in made else folds,
                mistakes=Mistakes(made, (rows, columns)),
            )
            for made in sets
        ]

    rewired = Job(model, make_split(folds.options, rewire(data, seed)))
    more = (Mistake.LEAKING_INPUT,) * bool(leaks)
    conditions = [*[more] * bool(leaks), *CONDITIONS]
    first, second, *rest = execute([safe, rewired, *leaky(conditions), *controls], folder, options)
    tried = dict(zip([(), *conditions], [first, *rest], strict=False))
    smallest = _smallest(tried, USUAL + more, lambda sets: execute(leaky(sets), folder, options))
    count = len(conditions)
    return Audit(first, tuple(rest[:count]), second, tuple(rest[count:]), smallest, leaks)


def _without_leaks(folds: Split, used: Collection[str]) -> tuple[Split, dict[str, str]]:
    """Deal the rows of each leaking input at random, and return the evidence against it."""
    data, rng = folds.dataset, generator(folds.options.seed, "inputs")
    leaks = {name: x.evidence for name, x in screenings(data, used).items() if x.evidence}
    side = data.side
    dealt = side.take(*map(rng.permutation, data.shape))
    own = {name: getattr(dealt, name) for name in leaks.keys() - side.more.keys()}
    more = {name: (dealt if name in leaks else side).more[name] for name in side.more}
    return replace(folds, dataset=replace(data, side=replace(side, **own, more=more))), leaks


def _smallest(
    tried: dict[tuple[Mistake, ...], Record],
    mistakes: tuple[Mistake, ...],
    run: Callable[[list[tuple[Mistake, ...]]], list[Record]],
) -> tuple[Record, ...]:
    """Given a set of mistakes that reaches the published figure, try all smaller ones by size."""
    known = min((len(made) for made, record in tried.items() if reaches(record)), default=-1)
    for size in range(known + 1):
        sets = list(combinations(mistakes, size))
        if size < known and (new := [made for made in sets if made not in tried]):
            tried = tried | dict(zip(new, run(new), strict=True))
        if found := tuple(tried[made] for made in sets if made in tried and reaches(tried[made])):
            return found
    return ()


@applied_to(audit_records)
def audit(result: Audit) -> pd.DataFrame:
    """Audit a model under ``5fold``: a row for each condition, with the summary in ``attrs``.

    The records go to ``audits/`` in the workspace, which neither leaderboards nor MLflow read.
    """
    import pandas as pd

    from cdabench.workflows.audit.summary import summary

    frame = pd.DataFrame(result.rows())
    frame.attrs["summary"] = summary(result)
    return frame

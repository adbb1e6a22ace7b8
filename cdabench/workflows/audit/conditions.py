"""Running a model safely, then under each mistake."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from cdabench.data.rewiring import rewire
from cdabench.errors import InputError
from cdabench.files import PathLike, workspace_path
from cdabench.models.registry import ModelLike, get_model
from cdabench.protocols.mistakes import CONDITIONS, Mistake, Mistakes
from cdabench.protocols.options import DEFAULT_SEED, DatasetLike
from cdabench.protocols.splits import make_split, split
from cdabench.records.schema import Record
from cdabench.runs.execute import execute
from cdabench.runs.job import Job, with_controls
from cdabench.signatures import applied_to, public
from cdabench.workers.execution import Execution

if TYPE_CHECKING:
    import pandas as pd

SHOWN = ("auc", "aupr", "f1", "mcc", "auc_all", "matched_auc")
NOTABLE = 0.02
"""The smallest change of AUC that is worth a mention, about the noise of five folds."""


@dataclass(frozen=True)
class Audit:
    """The runs of an audit. ``leaky`` has one for each of ``CONDITIONS``, in order.

    ``smallest`` holds the runs that reach the published figure with the fewest mistakes.
    """

    safe: Record
    leaky: tuple[Record, ...]
    rewired: Record
    controls: tuple[Record, ...]
    smallest: tuple[Record, ...]

    def rows(self) -> list[dict[str, Any]]:
        """Return a row for each condition, each control and the published figures."""
        runs = [
            ("safe", "safe", self.safe),
            *(("mistake", str(record.mistake), record) for record in self.leaky),
            *(
                ("mistake", str(r.mistake), r)
                for r in self.smallest
                if r not in (self.safe, *self.leaky)
            ),
            ("rewired", "safe, on rewired links", self.rewired),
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
    seed: int = DEFAULT_SEED,
    read_options: Mapping[str, Any] | None = None,
    workspace: PathLike | None = None,
    jobs: int | None = None,
    device: str = "cpu",
    timeout: float | None = None,
    scheduler: str | None = None,
    rerun: bool = False,
) -> Audit:
    """Audit a model under ``5fold``.

    The records go to ``audits/`` in the workspace, which neither leaderboards nor MLflow read.
    """
    options, model = (
        Execution(jobs, device, timeout, scheduler, rerun),
        get_model(model, **(params or {})),
    )
    folds = split(dataset, seed=seed, read_options=read_options, workspace=workspace)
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
        return [Job(model, folds, mistakes=Mistakes(made, (rows, columns))) for made in sets]

    rewired = Job(model, make_split(folds.options, rewire(data, seed)))
    first, second, *rest = execute([safe, rewired, *leaky(CONDITIONS), *controls], folder, options)
    tried = dict(zip([(), *CONDITIONS], [first, *rest], strict=False))
    smallest = _smallest(tried, lambda sets: execute(leaky(sets), folder, options))
    count = len(CONDITIONS)
    return Audit(first, tuple(rest[:count]), second, tuple(rest[count:]), smallest)


def target_metric(record: Record) -> str | None:
    """Name the published figure that an audit tries to reach."""
    return next(
        (each for each in ("auc", "auc_all", "mcc") if each in record.model.published), None
    )


def _smallest(
    tried: dict[tuple[Mistake, ...], Record],
    run: Callable[[list[tuple[Mistake, ...]]], list[Record]],
) -> tuple[Record, ...]:
    """Given a set of mistakes that reaches the published figure, try all smaller ones by size."""

    def reaches(record: Record) -> bool:
        metric = target_metric(record)
        return bool(
            metric and (record.mean(metric) or 0) >= record.model.published[metric] - NOTABLE
        )

    known = min((len(made) for made, record in tried.items() if reaches(record)), default=-1)
    for size in range(known + 1):
        sets = list(combinations(Mistake, size))
        if size < known and (new := [made for made in sets if made not in tried]):
            tried = tried | dict(zip(new, run(new), strict=True))
        if found := tuple(tried[made] for made in sets if made in tried and reaches(tried[made])):
            return found
    return ()


@applied_to(audit_records)
def audit(result: Audit) -> pd.DataFrame:
    """Return a row for each condition, with the summary in ``attrs``. See :func:`audit_records`."""
    import pandas as pd

    from cdabench.workflows.audit.summary import summary

    frame = pd.DataFrame(result.rows())
    frame.attrs["summary"] = summary(result)
    return frame

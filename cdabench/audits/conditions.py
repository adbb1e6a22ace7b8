"""Running a model safely, then under each mistake."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from cdabench.audits.mistakes import CONDITIONS, Mistakes
from cdabench.audits.rewiring import rewire
from cdabench.errors import InputError
from cdabench.files import PathLike, workspace_path
from cdabench.models.registry import ModelLike, get_model
from cdabench.protocols.registry import DEFAULT_SEED, split
from cdabench.runs.execute import execute
from cdabench.runs.job import Job, with_controls
from cdabench.runs.options import Execution
from cdabench.runs.record import Record
from cdabench.runs.setting import DatasetLike, make_setting

if TYPE_CHECKING:
    import pandas as pd

SHOWN = ("auc", "aupr", "f1", "mcc", "auc_all", "matched_auc")


@dataclass(frozen=True)
class Audit:
    """The runs of an audit. ``leaky`` has one for each of ``CONDITIONS``, in order."""

    safe: Record
    leaky: tuple[Record, ...]
    rewired: Record
    controls: tuple[Record, ...]

    def rows(self) -> list[dict[str, Any]]:
        """Return a row for each condition, each control and the published figures."""
        runs = [
            ("safe", "safe", self.safe),
            *(("mistake", str(record.mistake), record) for record in self.leaky),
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


def audit_records(
    model: ModelLike,
    dataset: DatasetLike,
    *,
    params: Mapping[str, Any] | None = None,
    seed: int = DEFAULT_SEED,
    read_options: Mapping[str, Any] | None = None,
    workspace: PathLike | None = None,
    **execution: Any,
) -> Audit:
    """Audit a model under ``5fold``.

    The records go to ``audits/`` in the workspace, which neither leaderboards nor MLflow read.
    """
    options, model = Execution(**execution), get_model(model, **(params or {}))
    setting = make_setting(dataset, seed=seed, read_options=read_options, workspace=workspace)
    safe, *controls = with_controls([Job(model, setting)])
    if reason := safe.reason_to_skip():
        raise InputError(f"{model.name} cannot be audited. {reason}")
    data = setting.dataset
    rows, columns = (
        np.arange(size) if places is None else np.argsort(places, kind="stable")
        for size, places in zip(data.shape, (data.file_rows, data.file_columns), strict=True)
    )
    leaky = [Job(model, setting, mistakes=Mistakes(made, (rows, columns))) for made in CONDITIONS]
    rewired = Job(model, replace(setting, split=split(rewire(data, seed), "5fold", seed=seed)))
    first, second, *rest = execute(
        [safe, rewired, *leaky, *controls], workspace_path(workspace) / "audits", options
    )
    return Audit(first, tuple(rest[: len(leaky)]), second, tuple(rest[len(leaky) :]))


def audit(model: ModelLike, dataset: DatasetLike, **options: Any) -> pd.DataFrame:
    """Return a row for each condition, with the summary in ``attrs``. See :func:`audit_records`."""
    import pandas as pd

    from cdabench.audits.summary import summary

    result = audit_records(model, dataset, **options)
    frame = pd.DataFrame(result.rows())
    frame.attrs["summary"] = summary(result)
    return frame

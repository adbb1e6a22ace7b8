"""``audit``: running a model correctly, then with each common mistake, and saying what they add."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from cdabench.arrays import generator
from cdabench.dataset.rewiring import rewire
from cdabench.dataset.side import RunInputs
from cdabench.dataset.snapshots import store_snapshot
from cdabench.errors import InputError
from cdabench.files import PathLike, workspace_path
from cdabench.importing.loading import prepare_split, with_inputs
from cdabench.importing.supply import Inputs, screenings
from cdabench.model_files.loading import ModelLike, get_model
from cdabench.protocols.mistakes import CONDITIONS, USUAL, Condition, Mistake, Mistakes
from cdabench.protocols.options import DEFAULT_SEED, DatasetLike
from cdabench.protocols.splits import Split, make_split
from cdabench.records.schema import Record
from cdabench.reports.audits import NOTABLE, against_the_paper, reaches
from cdabench.runs.execute import execute
from cdabench.runs.execution import Execution
from cdabench.runs.job import Job, with_controls
from cdabench.stats import ALPHA, CHANCE, estimate
from cdabench.validation import applied_to, public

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
        """What to call the run without mistakes. It is safe only if cdabench made its inputs."""
        if self.safe.model.own_files:
            return "with its own files"
        if self.leaks:
            return "leaking inputs shuffled"
        if self.safe.model.unwatched:
            return "on its folder"
        return "with unverified inputs" if self.safe.model.unverified else "safe"

    def rows(self) -> list[dict[str, Any]]:
        """Return a row for each condition, each control and the published figures."""
        first = "safe"
        if self.safe.model.own_files:
            first = "unscreened"
        elif self.safe.model.unverified:
            first = "unverified"
        runs = [
            (first, self.word, self.safe),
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
    reuse: bool = False,
) -> Audit:
    """Run every condition of :func:`audit`."""
    execution = Execution(jobs, device, timeout, scheduler, rerun, reuse)
    model = get_model(model, **(params or {}))
    arguments = {
        "dataset": dataset,
        "protocol": "5fold",
        "seed": seed,
        "read_options": read_options,
    }
    as_given, sources = prepare_split(arguments, workspace, inputs)
    as_given = with_inputs(as_given, [model], sources, refuse_leaks=False)
    split, leaks = _without_leaks(as_given, model.used_inputs())
    safe, *controls = with_controls([Job(model, split)])
    if reason := safe.reason_to_skip():
        raise InputError(f"{model.name} cannot be audited. {reason}")
    data = split.dataset
    rows, columns = (
        np.arange(size) if places is None else np.argsort(places, kind="stable")
        for size, places in zip(data.shape, (data.file_rows, data.file_columns), strict=True)
    )
    rewired = replace(make_split(split.options, rewire(data, seed)), inputs=split.inputs)
    store_snapshot(data, workspace)
    store_snapshot(rewired.dataset, workspace)

    def leaky(conditions: Iterable[Condition]) -> list[Job]:
        return [
            Job(
                model,
                as_given if Mistake.LEAKING_INPUT in made else split,
                mistakes=Mistakes(made, (rows, columns)),
            )
            for made in conditions
        ]

    def run(work: list[Job]) -> list[Record]:
        return execute(work, workspace_path(workspace) / "audits", execution)

    conditions = [(Mistake.LEAKING_INPUT,), *CONDITIONS] if leaks else CONDITIONS
    first, second, *rest = run([safe, Job(model, rewired), *leaky(conditions), *controls])
    tried = dict(zip([(), *conditions], [first, *rest], strict=False))
    possible = tuple(Mistake) if leaks else USUAL
    smallest = _smallest(tried, possible, lambda sets: run(leaky(sets)))
    count = len(conditions)
    return Audit(first, tuple(rest[:count]), second, tuple(rest[count:]), smallest, leaks)


def _without_leaks(split: Split, used: Collection[str]) -> tuple[Split, dict[str, str]]:
    """Shuffle the rows of each leaking input, and return the evidence against it."""
    found = screenings(split.dataset, split.inputs, used)
    leaks = {name: screening.evidence for name, screening in found.items() if screening.evidence}
    rng = generator(split.options.seed, "inputs")
    side = split.inputs.side
    shuffled = side.select(leaks).take(*map(rng.permutation, split.dataset.shape))
    inputs = RunInputs(side.updated(shuffled), {**split.inputs.arguments, **dict.fromkeys(leaks)})
    return replace(split, inputs=inputs), leaks


def _smallest(
    tried: dict[Condition, Record],
    mistakes: Condition,
    run: Callable[[list[Condition]], list[Record]],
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

    frame = pd.DataFrame(result.rows())
    frame.attrs["summary"] = summary(result)
    return frame


def summary(audit: Audit) -> str:
    """Say what the model scores with no mistake, which ones inflate it, and how it compares."""
    safe = audit.safe.mean("auc")
    if safe is None:
        return f"{audit.safe.label} failed with no mistake made. {audit.safe.error}"
    parts = [
        _opening(audit, safe),
        _skill(audit),
        _controls(audit, safe),
        _inflation(audit, safe),
        *against_the_paper(audit.safe, audit.smallest),
    ]
    return " ".join(filter(None, parts))


def _opening(audit: Audit, auc: float) -> str:
    model, figure = audit.safe.model, f"{audit.safe.label} has an AUC of {auc:.3f}."
    leaks = "".join(f"The input {name} leaks: {why}. " for name, why in audit.leaks.items())
    if model.own_files:
        return (
            f"{leaks}{figure} It opens data files of its own ({', '.join(model.own_files)}), which "
            "may restate the links, so no figure here is free of leaks. Give them with --input."
        )
    caveat = " cdabench cannot see whether a program opens other files." if model.unwatched else ""
    if passed := [name for name in model.unverified_inputs or () if name not in audit.leaks]:
        caveat += f" It is unverified, as the screen can miss a leak in {' or '.join(passed)}."
    if leaks:
        return f"{leaks}With the rows of such inputs shuffled, {figure}{caveat}"
    if model.unwatched:
        return f"Given only its fold's folder, {figure}{caveat}"
    if model.unverified:
        return f"With no mistake made, {figure}{caveat}"
    return f"Evaluated safely, {figure}"


def _skill(audit: Audit) -> str:
    found = estimate(audit.safe)
    if found is None:
        return ""
    side = "above" if found.value > CHANCE else "below"
    verdict = f"is {side} chance" if found.p < ALPHA else "cannot be told from chance"
    return f"Its matched AUC, {found.value:.3f} ({found.low:.3f} to {found.high:.3f}), {verdict}."


def _controls(audit: Audit, safe: float) -> str:
    text = ""
    if controls := [(auc, r.label) for r in audit.controls if (auc := r.mean("auc")) is not None]:
        text = "The best control, {1}, has an AUC of {0:.3f}. ".format(*max(controls))
    if (rewired := audit.rewired.mean("auc")) is not None:
        lesson = (
            ", so its AUC owes nothing to which links are real" if rewired > safe - NOTABLE else ""
        )
        text += f"On rewired links the model has {rewired:.3f}{lesson}."
    return text.strip()


def _inflation(audit: Audit, safe: float) -> str:
    values = [(r.mean("auc") or 0, r.mistake) for r in audit.leaky[:-1]]
    raised = [f"{name} ({auc:.3f})" for auc, name in sorted(values)[::-1] if auc > safe + NOTABLE]
    if not raised:
        return f"No single mistake raises its AUC by more than {NOTABLE}."
    return f"These mistakes inflate its AUC: {'; '.join(raised)}."

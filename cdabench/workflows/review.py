"""Measuring what a paper's files give away, with no model of the paper's."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from scipy.ndimage import convolve1d

from cdabench.arrays import Floats, incidence
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.leak_checks import votes
from cdabench.dataset.side import InputSource
from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.importing.loading import prepare_split
from cdabench.importing.supply import load_input
from cdabench.metrics.evaluation import ceiling, evaluate_fold
from cdabench.metrics.values import METRICS, Undefined
from cdabench.models.contract import Model, checked_scores
from cdabench.protocols.fold import Fold
from cdabench.protocols.options import DEFAULT_SEED, DatasetLike
from cdabench.protocols.splits import Split, make_split
from cdabench.runs.job import control_jobs
from cdabench.screening import LIMIT, screen_input
from cdabench.validation import public, resolve_name
from cdabench.workflows.referee_text import referee_paragraph

_MAX_REPEATS, _CELLS = 100, 10_000_000
"""The ceiling takes as many repeats as make about this many cells."""
_REACH = 10


@public
def review(
    dataset: DatasetLike,
    files: Iterable[PathLike] = (),
    *,
    claimed: Mapping[str, float | str] | None = None,
    seed: int = DEFAULT_SEED,
    read_options: Mapping[str, Any] | None = None,
    workspace: PathLike | None = None,
) -> dict[str, Any]:
    """Judge a claim from a matrix and its similarity or feature files. Nothing is recorded.

    Returns what ``cdabench review --json`` prints. Figures are means under ``5fold``. In
    ``read_options``, the files are ``file1``, ``file2`` and so on.
    """
    claims = dict(map(_claim, (claimed or {}).items()))
    listed = [files] if isinstance(files, str | Path) else files
    named = {f"file{number}": Path(file) for number, file in enumerate(listed, 1)}
    arguments = {
        "dataset": dataset,
        "protocol": "5fold",
        "seed": seed,
        "read_options": read_options,
    }
    folds, sources = prepare_split(arguments, workspace, named)
    data, shown = folds.dataset, list(dict.fromkeys(["auc", "aupr", "matched_auc", *claims]))

    def measured(score: Callable[[Fold], Floats]) -> dict[str, float | None]:
        found = [evaluate_fold(score(fold), fold).metrics for fold in folds.folds]
        defined = ([x for f in found if not isinstance(x := f[k], Undefined)] for k in shown)
        return {
            k: fmean(values) if values else None for k, values in zip(shown, defined, strict=True)
        }

    def file_row(source: InputSource, name: str) -> dict[str, Any]:
        table = load_input(source, data)
        found = screen_input(table, data)
        return {
            "file": name,
            "holds": f"{table.side} {table.shape}".replace("circrna", data.kind.label),
            "leaks": bool(found.evidence),
            "evidence": found.evidence,
            "tests": found.figures,
            "probe": asdict(found.probe) if found.probe else None,
            "alone": measured(lambda fold: votes(table, _training(fold))),
        }

    row_order = measured(lambda fold: _by_row_order(data, fold))
    short = len({path.name for path in named.values()}) == len(named)
    result = {
        "dataset": data.name,
        "rna": data.rna,
        "counts": data.counts,
        "claimed": claims,
        "files": [file_row(sources[k], x.name if short else str(x)) for k, x in named.items()],
        "controls": {
            job.model.name: measured(_scorer(job.model, data)) for job in control_jobs(folds)
        },
        "row_order": row_order,
        "row_order_leaks": (row_order["matched_auc"] or 0) > LIMIT,
        "ceiling": _ceiling(folds, claims.get("auc", claims.get("auc_all"))),
    }
    return result | {"paragraph": referee_paragraph(result)}


def _claim(item: tuple[str, float | str]) -> tuple[str, float]:
    name = resolve_name(item[0], METRICS, "metric")
    try:
        if 0 <= (value := float(item[1])) <= 1:
            return name, value
    except ValueError:
        pass
    raise InputError(f"The claimed {name} must be a number from 0 to 1, not {item[1]!r}.")


def _training(fold: Fold) -> Floats:
    return np.asarray(incidence(fold.train.links, fold.shape).toarray())


def _scorer(model: Model, data: Dataset) -> Callable[[Fold], Floats]:
    return lambda fold: fold.restore(
        checked_scores(model, fold.view(data.side, model.used_inputs()), fold.rng())
    )


def _by_row_order(data: Dataset, fold: Fold) -> Floats:
    """The nearest rows of the file vote for their diseases, the nearer the more."""
    places = np.arange(data.shape[0]) if data.file_rows is None else data.file_rows
    places = np.argsort(np.argsort(places))
    weights = 0.5 ** np.abs(np.arange(-_REACH, _REACH + 1))
    weights[_REACH] = 0
    in_file = convolve1d(_training(fold)[np.argsort(places)], weights, axis=0, mode="constant")
    return np.asarray(in_file[places])


def _ceiling(folds: Split, claim: float | None) -> dict[str, Any]:
    repeats = int(np.clip(_CELLS // np.prod(folds.dataset.shape), 2, _MAX_REPEATS))
    many = make_split(folds.options.model_copy(update={"repeats": repeats}), folds.dataset).folds
    found = ceiling(many)
    return {
        "auc": found.auc,
        "sd": float(found.runs.std(ddof=1)),
        "auc_80_20": ceiling(many[:50], validation_visible=True).auc,
        "repeats": repeats,
        "repeats_at_claim": None if claim is None else int((found.runs >= claim).sum()),
    }

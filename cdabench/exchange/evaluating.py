"""Measuring and recording scores that were computed elsewhere."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from cdabench.arrays import fingerprint
from cdabench.errors import DataError, InputError
from cdabench.exchange.layout import MANIFEST, Manifest
from cdabench.exchange.reading import read_scores
from cdabench.files import PathLike
from cdabench.reports.frames import runs_frame
from cdabench.runs.api import run_jobs
from cdabench.runs.job import control_jobs
from cdabench.runs.options import Execution
from cdabench.runs.record import FoldPart, ModelPart, Record
from cdabench.runs.recording import new_record, run_key, summarise
from cdabench.runs.scores import fold_name, pack_scores
from cdabench.runs.setting import DatasetLike, Setting, make_setting
from cdabench.runs.store import records_folder, write_record
from cdabench.runs.task import FoldResult, measure
from cdabench.validation import explain

if TYPE_CHECKING:
    import pandas as pd

MAX_NAME = 100


def evaluate_records(
    folder: PathLike,
    name: str,
    *,
    dataset: DatasetLike | None = None,
    workspace: PathLike | None = None,
) -> list[Record]:
    """Score the ``scores.csv`` in each fold's folder, and return its record and the controls'.

    ``dataset`` replaces the one that the folder names, for a file that has moved since.
    """
    folder, name = Path(folder), " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME:
        raise InputError(f"--name must have from 1 to {MAX_NAME} characters.")
    manifest = _manifest(folder)
    setting = _setting(manifest, dataset, workspace)
    folds = {fold_name(fold.repeat, fold.number): fold for fold in setting.split.folds}
    if extra := sorted({path.parent.name for path in folder.glob("*/scores.*")} - set(folds)):
        raise DataError(
            f"{folder} has scores for {', '.join(extra)}, which the split does not have."
        )
    paths = {each: _scores_file(folder / each) for each in folds}
    results, packed, hashes = [], {}, []
    for each, fold in folds.items():
        scores = read_scores(paths[each], fold)
        cost = FoldPart(repeat=fold.repeat, number=fold.number)
        results.append(FoldResult(cost, *measure(scores, fold, setting.clusters)))
        packed[each] = pack_scores(scores)
        hashes.append(fingerprint(scores))

    model = ModelPart(name=name, code=fingerprint(*hashes), inputs=manifest.inputs, elsewhere=True)
    fields = summarise(results, setting)
    record = new_record(run_key(model, setting), model, setting, "finished", **fields)
    beside = records_folder(workspace) / record.id
    beside.mkdir(parents=True)
    for each, content in packed.items():
        (beside / f"{each}.npz").write_bytes(content)
    write_record(record, beside.parent)
    return [record, *run_jobs(control_jobs(setting), workspace, Execution(), also=[record])]


def evaluate(folder: PathLike, name: str, **options: Any) -> pd.DataFrame:
    """Return a row for the scores and for each control. See :func:`evaluate_records`."""
    return runs_frame(evaluate_records(folder, name, **options))


def _manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise DataError(
            f"{folder} has no {MANIFEST}. Give the folder that `cdabench splits` wrote."
        )
    try:
        return Manifest.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise DataError(f"{path} is damaged: {explain(error)}.") from None


def _setting(
    manifest: Manifest, dataset: DatasetLike | None, workspace: PathLike | None
) -> Setting:
    options = manifest.model_dump(
        include={"seed", "repeats", "test_dataset", "cutoff", "read_options"}
    )
    source = manifest.dataset if dataset is None else dataset
    setting = make_setting(source, manifest.protocol, workspace=workspace, **options)
    found = setting.dataset.fingerprint, setting.split.fingerprint
    if found != (manifest.dataset_fingerprint, manifest.split_fingerprint):
        raise DataError(
            f"These folds are not the split that {MANIFEST} describes: it was edited, or "
            f"{setting.dataset.name} has changed. Run `cdabench splits` again."
        )
    return setting


def _scores_file(folder: Path) -> Path:
    found = sorted(path for path in folder.glob("*") if path.stem.casefold() == "scores")
    if len(found) != 1:
        has = " and ".join(path.name for path in found) or "none"
        raise DataError(f"{folder} needs one file of scores, such as scores.csv; it has {has}.")
    return found[0]

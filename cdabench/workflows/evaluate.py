"""Measuring and recording scores that were computed elsewhere."""

from __future__ import annotations

import logging
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from cdabench.arrays import fingerprint, renumber
from cdabench.dataset.side import BUILT_IN
from cdabench.errors import DataError, InputError
from cdabench.files import PathLike, write_whole
from cdabench.importing.loading import stored_splits
from cdabench.metrics.resamples import clusterings
from cdabench.model_files.score_files import read_scores, scores_file
from cdabench.protocols.options import DatasetLike
from cdabench.protocols.splits import Split
from cdabench.records.naming import as_on_the_board
from cdabench.records.record_files import write_record
from cdabench.records.schema import FoldPart, ModelPart, Record
from cdabench.records.scores import fold_name, pack_scores
from cdabench.records.store import records_folder
from cdabench.reports.frames import runs_frame
from cdabench.runs.execution import Execution
from cdabench.runs.job import control_jobs
from cdabench.runs.summary import new_record
from cdabench.runs.task import FoldResult, measure
from cdabench.validation import applied_to, explain, public
from cdabench.workflows.run import run_jobs
from cdabench.workflows.split_folders import SPLIT_FILE, SplitFile, labels_of

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)
MAX_NAME = 100


@public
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
    made = _split(manifest, dataset, workspace)
    folds = {fold_name(fold.repeat, fold.number): fold for fold in made.folds}
    if extra := sorted({path.parent.name for path in folder.glob("*/scores.*")} - set(folds)):
        raise DataError(
            f"{folder} has scores for {', '.join(extra)}, which the split does not have."
        )
    paths = {label: scores_file(folder / label) for label in folds}
    results, hashes = [], []
    with tempfile.TemporaryDirectory() as scratch:  # One fold at a time is held in memory.
        for label, fold in folds.items():
            training = renumber(fold.fitted.links, *fold.shuffle())
            scores = fold.restore(read_scores(paths[label], labels_of(fold), training))
            cost = FoldPart(repeat=fold.repeat, number=fold.number)
            results.append(FoldResult(cost, *measure(scores, fold, clusterings(made))))
            write_whole(Path(scratch, "scores", f"{label}.npz"), pack_scores(scores))
            hashes.append(fingerprint(scores))
            del scores
        logger.info("%s: the scores of %d fold(s) of %s.", folder, len(folds), made.dataset.name)
        code = fingerprint(*hashes)
        model = ModelPart(name=name, code=code, inputs=manifest.inputs, elsewhere=True)
        key = fingerprint(name, model.code, made.dataset.fingerprint, made.fingerprint)
        record = new_record(key, model, made, "finished", results)
        records_folder(workspace).mkdir(parents=True, exist_ok=True)
        shutil.move(Path(scratch, "scores"), records_folder(workspace) / record.id)
    write_record(record, records_folder(workspace))
    controls = run_jobs(control_jobs(made), workspace, Execution(), also=[record])
    return as_on_the_board([record, *controls], workspace)


@applied_to(evaluate_records)
def evaluate(records: list[Record]) -> pd.DataFrame:
    """Return a row for the scores and for each control. See :func:`evaluate_records`."""
    return runs_frame(records)


def _manifest(folder: Path) -> SplitFile:
    path = folder / SPLIT_FILE
    if not path.is_file():
        raise DataError(
            f"{folder} has no {SPLIT_FILE}. Give the folder that `cdabench splits` wrote."
        )
    try:
        return SplitFile.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise DataError(f"{path} is damaged: {explain(error)}.") from None


def _split(manifest: SplitFile, dataset: DatasetLike | None, workspace: PathLike | None) -> Split:
    same_links = False
    recorded = manifest.dataset_fingerprint
    for made in stored_splits(
        manifest, manifest.format, recorded, manifest.snapshot, workspace, dataset
    ):
        if made.folds_fingerprint != manifest.split_fingerprint:
            continue
        same_links = True
        # Side inputs matter only if the folders hold some, and MeSH may have been out of reach.
        data = made.dataset
        without_mesh = replace(data, side=replace(data.side, semantics=None))
        if {*BUILT_IN}.isdisjoint(manifest.inputs) or recorded in (
            data.fingerprint,
            without_mesh.fingerprint,
        ):
            return made
    if same_links:
        raise DataError(
            f"{manifest.dataset} has the same links as when the folds were written, but other side "
            "inputs. If MeSH is out of reach, try again later; else run `cdabench splits` again."
        )
    raise DataError(
        f"These folds are not the split that {SPLIT_FILE} describes: it was edited, or the "
        f"links of {manifest.dataset} have changed. Run `cdabench splits` again."
    )

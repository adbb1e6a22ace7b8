"""What is wrong with a submission: in its files alone, and beside a rerun."""

import math
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from cdabench.protocols.mistakes import CONDITIONS
from cdabench.records.schema import Record
from cdabench.records.submissions import Submission
from cdabench.workflows.submission.trial import required_boards, run_name
from cdabench.workflows.verify import figure_gaps

_FROM_THE_RERUN: Any = {"model": {"code"}, "dataset": {"snapshot"}}
"""A new comment or library may change these hashes, so they are not compared."""


def file_problems(submission: Submission) -> Iterator[str]:
    """Yield what shows without loading a model or a dataset."""
    manifest = submission.manifest
    boards = required_boards()
    counts = Counter(record.table for record in submission.records)
    for table, name in boards.items():
        if counts[table] != 1:
            yield f"It has {counts[table]} records of this release's {name}, and needs one."
    if counts.keys() - boards.keys():
        yield "It has a record that is not of a required task."
    if not {(), *CONDITIONS} <= {record.mistakes for record in submission.audit}:
        yield "Its audit is not complete."
    for record in (*submission.records, *submission.audit):
        if record.label != manifest.model or record.status != "finished":
            yield f"{run_name(record)} is not a finished run of {manifest.model} with its defaults."
        if set(record.model.inputs) != manifest.inputs.keys():
            yield f"{run_name(record)} has other inputs than the manifest."
        for name, metric in record.metrics.items():
            folds = [value for value in metric.folds if value is not None]
            mean = statistics.mean(folds) if folds else 0
            if not math.isclose(metric.mean or 0, mean, abs_tol=1e-9):
                yield f"{run_name(record)} has a {name} that is not the mean of its folds."


def rerun_problems(
    claimed: Sequence[Record], rerun: Sequence[Record], tolerance: float
) -> Iterator[str]:
    """Yield each way in which some records of a submission differ from their rerun."""
    theirs = {run_name(record): record for record in claimed}
    if sorted(map(run_name, claimed)) != sorted(map(run_name, rerun)):
        yield "The rerun has other runs than the submission."
        return
    for ours in rerun:
        run = run_name(ours)
        for place, said, found in differences(_facts(theirs[run]), _facts(ours)):
            yield f"{run} has {place} = {said!r:.80}, but the rerun has {found!r:.80}."
        gaps = figure_gaps(theirs[run], ours)
        if wrong := [f"{name} by {gap:.4f}" for name, gap in gaps.items() if gap > tolerance]:
            yield f"{run} differs from the rerun in {', '.join(wrong)}."


def _facts(record: Record) -> dict[str, Any]:
    parts = {"model", "dataset", "split", "metrics_version"}
    return record.model_dump(mode="json", include=parts, exclude=_FROM_THE_RERUN)


def differences(said: Any, found: Any, place: str = "") -> Iterator[tuple[str, Any, Any]]:
    """Yield the place and both values wherever two JSON objects differ."""
    if isinstance(said, dict) and isinstance(found, dict) and said.keys() == found.keys():
        for key in found:
            yield from differences(said[key], found[key], f"{place}.{key}".lstrip("."))
    elif isinstance(said, float) and isinstance(found, float) and math.isclose(said, found):
        return
    elif said != found:
        yield place, said, found

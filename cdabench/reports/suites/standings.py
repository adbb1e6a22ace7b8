"""Where each test link stands in its disease's list, from the scores that a workspace keeps."""

from dataclasses import dataclass

import numpy as np

from cdabench.arrays import Floats, Ints
from cdabench.files import PathLike
from cdabench.metrics.ties import Tolerance
from cdabench.protocols.splits import Split
from cdabench.records.schema import Record
from cdabench.records.scores import load_scores


@dataclass(frozen=True, eq=False)
class Standing:
    """For each test link of a fold: its disease, and that disease's unknown pairs.

    Of those ``rivals``, ``above`` score higher than the link and ``tied`` the same.
    """

    diseases: Ints
    rivals: Ints
    above: Ints
    tied: Ints


def standings(record: Record, split: Split, workspace: PathLike | None) -> list[Standing]:
    """Return a run's standing in each fold, under the tie rule of the metrics."""
    found = []
    for fold in split.folds:
        scores = load_scores(record.id, fold.number, repeat=fold.repeat, workspace=workspace)
        candidates, (rows, diseases) = fold.candidates(), fold.test.links.T
        own = scores[rows, diseases]
        tolerance = Tolerance.suiting(np.sort(np.concatenate([scores[candidates], own])))
        above, tied = np.zeros((2, len(own)), dtype=np.int64)
        for disease in np.unique(diseases):
            links, rivals = diseases == disease, scores[candidates[:, disease], disease]
            above[links], tied[links] = tolerance.standing(own[links], np.sort(rivals))
        found.append(Standing(diseases, candidates.sum(axis=0)[diseases], above, tied))
    return found


def recall_at(cutoffs: Ints, folds: list[Standing]) -> Floats:
    """Return ``recall_at_k`` for each k: the mean over the folds, with ties as expected."""
    shares = [
        np.clip((cutoffs[:, None] - fold.above) / (fold.tied + 1), 0, 1).mean(axis=1)
        for fold in folds
    ]
    recalls: Floats = np.mean(shares, axis=0)
    return recalls


def auc_by_disease(diseases: Ints, folds: list[Standing]) -> Floats:
    """Return, for each disease, the share of its unknown pairs that its test links outscore."""
    owners = np.concatenate([fold.diseases for fold in folds])
    lost = np.concatenate(
        [(x.above + x.tied / 2) / np.where(x.rivals, x.rivals, np.nan) for x in folds]
    )
    return np.array([1 - lost[owners == disease].mean() for disease in diseases])

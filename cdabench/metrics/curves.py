"""AUC and average precision, from where each link stands among its rivals."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from cdabench.arrays import Floats, Ints
from cdabench.metrics.ties import Tolerance
from cdabench.metrics.values import Undefined, Values

CURVE_POINTS = 51


def auc_from_standing(above: Ints | Floats, tied: Ints | Floats, rivals: int) -> float:
    """The share of (link, rival) pairs that the link wins; a tie counts one half."""
    return float(1 - (above.sum() + tied.sum() / 2) / (len(above) * rivals))


def precisions(links: Floats, rivals_at_least: Ints | Floats, tolerance: Tolerance) -> Floats:
    """The precision at each link's score. Their mean is scikit-learn's average precision."""
    above, tied = tolerance.standing(links, np.sort(links))
    shares: Floats = (above + tied) / (above + tied + rivals_at_least)
    return shares


def auc_and_aupr(links: Floats, ordered: Floats, tolerance: Tolerance) -> tuple[float, float]:
    """Compare the scores of links with the sorted scores of their rivals."""
    above, tied = tolerance.standing(links, ordered)
    aupr = precisions(links, above + tied, tolerance).mean()
    return auc_from_standing(above, tied, len(ordered)), float(aupr)


def auc(labels: ArrayLike, scores: ArrayLike) -> float:
    """The AUC of scores against 0/1 labels of both kinds, under the harness's tie rule."""
    is_link, values = np.asarray(labels, dtype=bool), np.asarray(scores, dtype=np.float64)
    above, tied = Tolerance.suiting(np.sort(values)).standing(
        values[is_link], np.sort(values[~is_link])
    )
    return auc_from_standing(above, tied, int(np.count_nonzero(~is_link)))


def curves(links: Floats, ordered: Floats, tolerance: Tolerance) -> dict[str, list[float]]:
    """Sample the ROC curve at even false-positive rates, and the PR curve at even recalls."""
    grid = np.linspace(0, 1, CURVE_POINTS)
    falling = np.sort(links)[::-1]
    above, tied = tolerance.standing(falling, ordered)
    passed = grid[:, None] * len(ordered) - above
    found = np.where(tied > 0, np.clip(passed / np.maximum(tied, 1), 0, 1), passed >= 0)
    precision = precisions(falling, above + tied, tolerance)
    at_recall = np.maximum(np.ceil(grid * len(links) - 1e-9).astype(int) - 1, 0)
    return {"roc": found.mean(axis=1).tolist(), "pr": precision[at_recall].tolist()}


CALLED = 0.25
"""The share of pairs that are called links, where no validation pairs are held back."""


def top_share_threshold(ordered: Floats, tolerance: Tolerance) -> float:
    """Return the threshold that calls the top quarter of sorted scores, less any tie across it."""
    edge = ordered[int((1 - CALLED) * (len(ordered) - 1))]
    return float(np.nextafter(tolerance.bounds(np.array(edge))[1], np.inf))


def best_threshold(links: Floats, negatives: Floats, tolerance: Tolerance) -> float:
    """Return the highest threshold that maximises F1; scores from it upwards are called links."""
    falling = np.sort(links)[::-1]
    true = np.add(*tolerance.standing(falling, falling[::-1]))
    false = np.add(*tolerance.standing(falling, np.sort(negatives)))
    f1 = 2 * true / (true + false + len(links))
    return float(tolerance.bounds(falling)[0][f1.argmax()])


class Confusion(NamedTuple):
    """Counts of true and false positives and negatives."""

    tp: int
    fp: int
    fn: int
    tn: int

    @classmethod
    def at(cls, threshold: float, links: Floats, negatives: Floats) -> Self:
        """Count the calls at ``threshold``."""
        tp, fp = int((links >= threshold).sum()), int((negatives >= threshold).sum())
        return cls(tp, fp, len(links) - tp, len(negatives) - fp)

    def metrics(self) -> Values:
        """Return F1, precision, recall, accuracy and the Matthews correlation."""
        tp, fp, fn, tn = self
        spread = math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
        same_call = Undefined("every test pair is on one side of the threshold")
        return {
            "f1": 2 * tp / (2 * tp + fp + fn),
            "precision": tp / (tp + fp) if tp + fp else Undefined("no test pair is called a link"),
            "recall": tp / (tp + fn),
            "accuracy": (tp + tn) / sum(self),
            "mcc": (tp * tn - fp * fn) / spread if spread else same_call,
        }

"""Metrics of yes-or-no calls, at a threshold that no test label has a part in."""

import math
from typing import NamedTuple, Self

import numpy as np

from cdabench.arrays import Floats
from cdabench.metrics.ties import Tolerance
from cdabench.metrics.values import Undefined, Values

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

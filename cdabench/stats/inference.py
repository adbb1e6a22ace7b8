"""Intervals and tests, from the resamples that records carry."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from cdabench.metrics.matched import TOP
from cdabench.metrics.values import RANKING_METRIC
from cdabench.records.schema import Record

CHANCE = 0.5
ALPHA = 0.05
MIN_CLUSTERS = 3
MIN_LINKS = 30
"""Fewer warm or cold links in a match get no interval."""
UNSEEN_HITS = 2
"""A sparse scorer owes its variance to rare hits, which resampling misses if none happened.
So the variance of this many is added, as in the Agresti-Coull interval. Each is worth 0.5 divided
by the number of test links."""
SHARED_EVIDENCE = 1.5
"""Under cross-validation a chance likeness of two papers counts twice, once with each in the test
fold, while resampling test links sees it once. So a matched metric's variance is multiplied by
this. The most that it could need is 2; null data needed 1.3."""


@dataclass(frozen=True)
class Estimate:
    """A value, its 95% interval, and the two-sided p-value of its null hypothesis.

    ``unit`` names the clusters that gave the widest interval.
    """

    value: float
    low: float
    high: float
    p: float
    unit: str


def estimate(record: Record, metric: str = RANKING_METRIC) -> Estimate | None:
    """Estimate a run's metric and test it against chance; ``None`` if that is impossible."""
    return _estimate(record, None, metric)


def paired(first: Record, second: Record, metric: str = RANKING_METRIC) -> Estimate | None:
    """Estimate ``first`` minus ``second``, which share a split, and test it against 0."""
    return _estimate(first, second, metric)


def chance(record: Record, metric: str) -> float:
    """What random scores get on the run's split."""
    others = {"matched_top_tenth": TOP, "aupr": 1 / (1 + record.split.options.negatives)}
    return others.get(metric, CHANCE)


def _estimate(first: Record, second: Record | None, metric: str) -> Estimate | None:
    value = first.mean(metric)
    other = chance(first, metric) if second is None else second.mean(metric)
    if value is None or other is None or not first.resampled(metric):
        return None
    gap, theirs = value - other, second.resampled(metric) if second else {}
    every = sum(first.split.facts["test_links"].values())
    crossed = first.metrics_version > 1 and len(first.folds) > first.split.repeats
    widening = SHARED_EVIDENCE if crossed and metric.startswith("matched") else 1
    found = []
    for unit, resamples in first.resampled(metric).items():
        too_few = resamples.links is not None and resamples.links < MIN_LINKS
        if too_few or resamples.clusters < MIN_CLUSTERS or (second and unit not in theirs):
            return None
        values = resamples.values - (theirs[unit].values if second else 0)
        links = resamples.links or every
        unseen, freedom = UNSEEN_HITS * (0.5 / links) ** 2, min(resamples.clusters, links) - 1
        # A bootstrap of n clusters understates the variance by (n - 1) / n.
        variance = widening * float(values.var(ddof=1)) * (freedom + 1) / freedom
        error = (variance + unseen) ** 0.5 if variance else 0.0
        p = 2 * stdtr(freedom, -abs(gap) / error) if error else float(abs(gap) < 1e-4)
        found.append((float(stdtrit(freedom, 1 - ALPHA / 2)) * error, float(p), unit))
    margin, _, unit = max(found)
    p = max(each[1] for each in found)
    if second is None:
        return Estimate(value, max(value - margin, 0.0), min(value + margin, 1.0), p, unit)
    return Estimate(gap, gap - margin, gap + margin, p, unit)


def holm(p_values: Sequence[float], family: int | None = None) -> list[float]:
    """Correct p-values by Holm's method, as some of ``family`` tests (default: all of them)."""
    order = np.argsort(p_values, kind="stable")
    remaining = (family or len(order)) - np.arange(len(order))
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.asarray(p_values)[order] * remaining)
    return [min(float(each), 1.0) for each in corrected]


def against_first(ranked: Sequence[Record], models: int) -> dict[str, float]:
    """Return the p-value of each run against the first, by id.

    The first is picked by the same figures, so the correction counts every pair of the ``models``.
    """
    tests = {r.id: test.p for r in ranked[1:] if (test := paired(ranked[0], r))}
    return dict(zip(tests, holm(list(tests.values()), models * (models - 1) // 2), strict=True))


def tiers(ranked: Sequence[Record]) -> dict[str, int]:
    """Number runs, best first, by tier. One reaches from its best run to the last that ties it."""
    found: dict[str, int] = {}
    tier = 0
    while rest := ranked[len(found) :]:
        tier, p = tier + 1, against_first(rest, len(ranked))
        last = max(place for place, run in enumerate(rest) if p.get(run.id, 1) >= ALPHA)
        found |= {run.id: tier for run in rest[: last + 1]}
    return found

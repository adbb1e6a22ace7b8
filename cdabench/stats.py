"""Intervals, tests, tiers and mean ranks, from the bootstrap resamples that records carry."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from scipy.special import stdtr, stdtrit

from cdabench.arrays import mid_ranks
from cdabench.metrics.matched import TOP
from cdabench.metrics.values import RANKING_METRIC
from cdabench.protocols.splitters import PROTOCOLS
from cdabench.records.schema import Record

CHANCE = 0.5
ALPHA = 0.05
MIN_CLUSTERS = 3
MIN_LINKS = 30
"""Fewer warm or cold links in a match get no interval."""
UNSEEN_HITS = 2
"""A model that ties most pairs wins few matches, and resampling cannot see the wins that it might
have had. So we add the variance of this many wins, as the Agresti-Coull interval does. One win is
worth 0.5 divided by the number of test links."""
SHARED_EVIDENCE = 1.5
"""In cross-validation a paper is test data in one fold and training data in the others, so the
bootstrap underestimates the variance of a matched metric. We multiply the variance by this. The
most that it could need is 2, and null data needed 1.3."""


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
    gap = value - other
    theirs = second.resampled(metric) if second else {}
    every = sum(first.split.facts["test_links"].values())
    crossed = first.metrics_version > 1 and len(first.folds) > first.split.repeats
    widening = SHARED_EVIDENCE if crossed and metric.startswith("matched") else 1
    of_seeds = _variance_of_seeds(first, second, metric)
    found = []
    for unit, resamples in first.resampled(metric).items():
        too_few = resamples.links is not None and resamples.links < MIN_LINKS
        if too_few or resamples.clusters < MIN_CLUSTERS or (second and unit not in theirs):
            return None
        values = resamples.values - (theirs[unit].values if second else 0)
        links = resamples.links or every
        unseen = UNSEEN_HITS * (0.5 / links) ** 2
        freedom = min(resamples.clusters, links) - 1
        # A bootstrap of n clusters understates the variance by (n - 1) / n.
        variance = widening * float(values.var(ddof=1)) * (freedom + 1) / freedom
        if of_seeds:  # The degrees of freedom of a sum of two variances, by Welch's formula.
            parts = variance**2 / freedom + of_seeds**2 / (len(first.folds) - 1)
            variance += of_seeds
            freedom = variance**2 / parts
        error = (variance + unseen) ** 0.5 if variance else 0.0
        p = 2 * stdtr(freedom, -abs(gap) / error) if error else float(abs(gap) < 1e-4)
        found.append((float(stdtrit(freedom, 1 - ALPHA / 2)) * error, float(p), unit))
    margin, _, unit = max(found)
    p = max(p for _, p, _ in found)
    if second is None:
        return Estimate(value, max(value - margin, 0.0), min(value + margin, 1.0), p, unit)
    return Estimate(gap, gap - margin, gap + margin, p, unit)


def covers_seeds(record: Record) -> bool:
    """Whether the run's repeats test the same links with other seeds, and its interval says so."""
    protocol = PROTOCOLS.get(record.split.protocol)
    same_links = protocol is not None and protocol.same_test_links
    return same_links and record.split.repeats > 1 and record.metrics_version >= 3


def _variance_of_seeds(first: Record, second: Record | None, metric: str) -> float:
    """Return the variance that the seeds add to the mean over repeats."""
    if not covers_seeds(first):
        return 0.0
    values = np.array(first.metrics[metric].folds, dtype=float)
    if second:
        values -= np.array(second.metrics[metric].folds, dtype=float)
    values = values[~np.isnan(values)]
    return float(values.var(ddof=1)) / len(values) if len(values) > 1 else 0.0


def holm(p_values: Sequence[float], tests: int | None = None) -> list[float]:
    """Correct p-values by Holm's method, for this number of ``tests`` (default: those given)."""
    order = np.argsort(p_values, kind="stable")
    remaining = (tests or len(order)) - np.arange(len(order))
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.asarray(p_values)[order] * remaining)
    return [min(float(p), 1.0) for p in corrected]


def tiers(ranked: Sequence[Record]) -> tuple[dict[str, int], dict[str, float]]:
    """Return each run's tier and its p-value against the leader, by id. The best run comes first.

    A tier reaches from its best run to the last one that is not significantly worse. The same
    figures pick that best run, so the correction counts every pair of runs.
    """
    pairs = len(ranked) * (len(ranked) - 1) // 2
    found: dict[str, int] = {}
    rounds: list[dict[str, float]] = []
    while rest := ranked[len(found) :]:
        raw = {run.id: test.p for run in rest[1:] if (test := paired(rest[0], run))}
        corrected = dict(zip(raw, holm(list(raw.values()), pairs), strict=True))
        rounds.append(corrected)
        last = max(place for place, run in enumerate(rest) if corrected.get(run.id, 1) >= ALPHA)
        found |= {run.id: len(rounds) for run in rest[: last + 1]}
    return found, rounds[0] if rounds else {}


@dataclass(frozen=True)
class MeanRanks:
    """Models by rising mean rank. A gap below ``critical_difference`` may be luck.

    ``blocks`` counts the independent groups among the ``datasets``.
    """

    ranks: dict[str, float]
    datasets: tuple[str, ...]
    blocks: int
    critical_difference: float


def mean_ranks(results: Sequence[tuple[str, str, Mapping[str, float]]]) -> MeanRanks | None:
    """Rank the models that all datasets have, given each one's (name, family, values by model).

    A dataset with under half as many models as the fullest is left out, or it would empty the
    comparison. The critical difference is Dunn's, corrected for all pairs of models.
    """
    fullest = max((len(values) for _, _, values in results), default=0)
    results = [result for result in results if 2 * len(result[2]) >= fullest]
    if len(results) < 2:
        return None
    models = sorted(set.intersection(*(set(values) for _, _, values in results)))
    if len(models) < 2:
        return None
    blocks = defaultdict(list)
    for name, family, by_model in results:
        falling = -np.array([by_model[model] for model in models])
        blocks[family or name].append(mid_ranks(falling) + 0.5)
    means = np.mean([np.mean(block, axis=0) for block in blocks.values()], axis=0)
    count = len(models)
    z = NormalDist().inv_cdf(1 - ALPHA / (count * (count - 1)))
    return MeanRanks(
        ranks=dict(sorted(zip(models, means.tolist(), strict=True), key=lambda item: item[1])),
        datasets=tuple(name for name, _, _ in results),
        blocks=len(blocks),
        critical_difference=z * (count * (count + 1) / (6 * len(blocks))) ** 0.5,
    )

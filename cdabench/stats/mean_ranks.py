"""Mean ranks across datasets, where datasets that share most of their links count as one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from cdabench.stats.inference import ALPHA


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
    results = [each for each in results if 2 * len(each[2]) >= fullest]
    if len(results) < 2:
        return None
    models = sorted(set.intersection(*(set(values) for _, _, values in results)))
    if len(models) < 2:
        return None
    blocks = defaultdict(list)
    for name, family, by_model in results:
        falling = -np.array([by_model[model] for model in models])
        ordered = np.sort(falling)
        places = ordered.searchsorted(falling, "left") + ordered.searchsorted(falling, "right")
        blocks[family or name].append((places + 1) / 2)
    means = np.mean([np.mean(block, axis=0) for block in blocks.values()], axis=0)
    count = len(models)
    z = NormalDist().inv_cdf(1 - ALPHA / (count * (count - 1)))
    return MeanRanks(
        ranks=dict(sorted(zip(models, means.tolist(), strict=True), key=lambda item: item[1])),
        datasets=tuple(name for name, _, _ in results),
        blocks=len(blocks),
        critical_difference=z * (count * (count + 1) / (6 * len(blocks))) ** 0.5,
    )

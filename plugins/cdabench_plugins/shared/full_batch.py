"""Full-batch training of a network that scores all pairs at once."""

from typing import Any

import torch
from torch import Tensor

from cdabench import Floats, TrainingView
from cdabench_plugins.shared.adam import Adam
from cdabench_plugins.shared.training import Watch, keep_embeddings, train


def fit_and_score(
    network: Any, view: TrainingView, steps: int, rate: float, decay: float
) -> Floats:
    """Take ``steps`` steps of Adam on ``network.loss()``, and return ``network()``.

    The vectors of ``network.embed()`` are kept.
    """
    optimiser = Adam(network.parameters(), rate, decay)
    watch = Watch.of_matrix(view, network)
    train(network, lambda _: [(optimiser, network.loss())], steps, watch)
    with torch.no_grad():
        keep_embeddings(view, *network.embed())
        scores: Floats = network().cpu().numpy()
    return scores


def cost_sensitive_weights(targets: Tensor, positive_weight: float, counts: Tensor) -> Tensor:
    """Return each pair's weight in a mean loss, where a link counts ``positive_weight`` times.

    Row i of ``targets`` stands for ``counts[i]`` identical rows.
    """
    return (1 + (positive_weight - 1) * targets) * counts / (counts.sum() * targets.shape[1])

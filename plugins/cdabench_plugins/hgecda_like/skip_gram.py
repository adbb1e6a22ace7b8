"""Skip-gram with negative sampling on the walks."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from cdabench import TrainingView
from cdabench_plugins.hgecda_like.parameters import Parameters
from cdabench_plugins.hgecda_like.walks import ENDED, context_pairs, draw_walks, node_count
from cdabench_plugins.shared.adam import Adam
from cdabench_plugins.shared.training import Step, Watch, train

NOISE_POWER = 0.75


class SkipGram(nn.Module):
    """Gives the loss of centres that should be near their contexts and far from noise nodes."""

    def __init__(self, nodes: int, width: int) -> None:
        super().__init__()
        self.centres = nn.Parameter(torch.randn(nodes, width) / width)
        self.contexts = nn.Parameter(torch.randn(nodes, width) / width)

    def forward(self, centres: Tensor, contexts: Tensor, noise: Tensor) -> Tensor:
        vectors = self.centres.index_select(0, centres)
        near = (vectors * self.contexts.index_select(0, contexts)).sum(1)
        far = (vectors * self.contexts.index_select(0, noise)).sum(1)
        return (functional.softplus(-near) + functional.softplus(far)).mean()


def embed(model: Parameters, view: TrainingView, rng: Generator, device: torch.device) -> Tensor:
    """Return a vector for each node: zeros for one that no walk visits."""
    walks = draw_walks(view, model.walks, rng)
    visits = np.bincount(walks[walks != ENDED], minlength=node_count(view))
    odds = visits**NOISE_POWER
    network = SkipGram(len(visits), model.width).to(device)
    optimiser = Adam(network.parameters(), model.embedding_rate, model.embedding_decay)
    starts = range(0, len(walks), model.embedding_batch)

    def steps(epoch: int) -> Iterator[Step]:
        order = rng.permutation(len(walks))
        for step, start in enumerate(starts):
            phase = math.pi * (epoch + step / len(starts))
            optimiser.param_groups[0]["lr"] = model.embedding_rate * (1 + math.cos(phase)) / 2
            pairs = context_pairs(walks[order[start : start + model.embedding_batch]])
            noise = rng.choice(len(odds), pairs.shape[1], p=odds / odds.sum())
            yield optimiser, network(*torch.tensor(np.vstack([pairs, noise]), device=device))

    train(network, steps, model.embedding_epochs, Watch(view, prefix="embedding_"))
    return network.centres.detach() * torch.tensor(visits[:, None] > 0, device=device)

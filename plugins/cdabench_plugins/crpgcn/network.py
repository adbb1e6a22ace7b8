"""CRPGCN's one convolution and bilinear decoder."""

import math

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from cdabench import Floats, Ints, TrainingView
from cdabench_plugins.crpgcn.features import component_count, convolved_features
from cdabench_plugins.crpgcn.parameters import Parameters
from cdabench_plugins.shared.convolution import glorot, uniform
from cdabench_plugins.shared.dense import times
from cdabench_plugins.shared.full_batch import fit_and_score
from cdabench_plugins.shared.sparse import Groups, constant
from cdabench_plugins.shared.training import seeded


class Network(nn.Module):
    """The embedding of every node, and the loss on links and freshly drawn unknown pairs."""

    def __init__(
        self, model: Parameters, view: TrainingView, rng: Generator, device: torch.device
    ) -> None:
        super().__init__()
        self.shape, self.rng = view.shape, rng
        self.features = constant(convolved_features(model, view), device)
        disease_groups = len(view.circrnas.counts) + view.diseases.group
        self.groups = Groups(np.concatenate([view.circrnas.group, disease_groups]), device)
        self.links, self.unknown = np.flatnonzero(view.links), np.flatnonzero(view.links == 0)
        self.draws = min(model.negatives * len(self.links), len(self.unknown))
        self.targets = constant(np.repeat([1, 0], [len(self.links), self.draws]), device)

        # Components beyond the rank are zero. They are left out, but count in Glorot's rule.
        bound = math.sqrt(6 / (2 * component_count(model, view) + model.hidden))
        self.weight = uniform(bound, self.features.shape[1], model.hidden)
        self.offsets = glorot(sum(view.shape), model.hidden)
        self.bilinear = glorot(model.hidden, model.hidden)

    def draw_cells(self) -> Ints:
        """Return the flat positions of the links, then of distinct unknown pairs."""
        drawn = self.rng.choice(self.unknown, self.draws, replace=False, shuffle=False)
        return np.concatenate([self.links, drawn])

    def loss(self) -> Tensor:
        """Return the root of the squared error on a draw of cells, averaged over all pairs."""
        scores = self()
        cells = torch.from_numpy(self.draw_cells()).to(scores.device)
        errors = scores.flatten().index_select(0, cells) - self.targets
        loss: Tensor = torch.linalg.vector_norm(errors) / math.sqrt(scores.numel())
        return loss

    def embed(self) -> tuple[Tensor, Tensor]:
        """Return the vectors of the circRNAs and of the diseases."""
        hidden = (self.groups.spread(times(self.features, self.weight)) + self.offsets).relu_()
        circrnas, diseases = hidden.split(self.shape)
        return circrnas, diseases

    def forward(self) -> Tensor:
        circrnas, diseases = self.embed()
        return times(circrnas, self.bilinear @ diseases.T)


def fit(model: Parameters, view: TrainingView, rng: Generator) -> Floats:
    """Train the network and score every pair."""
    with seeded(view, rng) as device:
        network = Network(model, view, rng, device).to(device)
        return fit_and_score(network, view, model.epochs, model.learning_rate, model.weight_decay)

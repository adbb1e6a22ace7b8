"""CDA-SKAG's attention-enhancing graph autoencoders.

circRNAs of one group have the same row in the fused graph, so every convolution gives them the
same output. Only dropout tells them apart, and the next convolution sees just its sum over the
group. All layers therefore work on one row per group.
"""

from itertools import pairwise

import numpy as np
import torch
from numpy.random import Generator
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, leaky_relu

from cdabench import Axis, Floats, Ints, TrainingView
from cdabench_plugins.cda_skag.graphs import fused_similarity
from cdabench_plugins.cda_skag.parameters import Parameters
from cdabench_plugins.shared.attention import NEGATIVE_SLOPE, Edges, edge_softmax
from cdabench_plugins.shared.convolution import Dropout, GraphConvolution, glorot
from cdabench_plugins.shared.dense import times
from cdabench_plugins.shared.full_batch import cost_sensitive_weights, fit_and_score
from cdabench_plugins.shared.propagation import symmetric
from cdabench_plugins.shared.sparse import Groups, Sparse, constant, is_sparse
from cdabench_plugins.shared.training import seeded


class Enhancer(nn.Module):
    """The attention layer, which moves each embedding towards those of its neighbours."""

    def __init__(
        self, model: Parameters, similarity: Floats, counts: Ints, device: torch.device
    ) -> None:
        super().__init__()
        self.updates = model.attention_rounds - 1
        self.share = model.neighbour_weight / (model.own_weight + model.neighbour_weight)
        self.projection = glorot(model.hidden, model.hidden)
        self.ends = glorot(model.hidden, 2)
        # A node is its own neighbour, even where the rest of its group is not.
        neighbours = np.maximum((similarity > 0) * counts, np.eye(len(counts)))
        self.log_neighbours = constant(neighbours, device).log()
        self.edges = Edges(csr_array(neighbours)) if is_sparse(neighbours) else None

    def forward(self, embedding: Tensor) -> Tensor:
        ends = [self.projection @ end for end in self.ends.T.contiguous()]
        enhanced = embedding
        for _ in range(self.updates):
            own, other = (enhanced @ end for end in ends)
            enhanced = embedding.lerp(self._attend(own, other, enhanced), self.share)
        return enhanced

    def _attend(self, own: Tensor, other: Tensor, values: Tensor) -> Tensor:
        if self.edges is None:
            logits = leaky_relu(own[:, None] + other, NEGATIVE_SLOPE) + self.log_neighbours
            return times(logits.softmax(1), values)
        targets, sources = self.edges.targets, self.edges.sources
        logits = leaky_relu(
            own.index_select(0, targets) + other.index_select(0, sources), NEGATIVE_SLOPE
        )
        shares = edge_softmax(logits + self.edges.entries.log(), targets, len(values))
        return self.edges.total(values, shares)


class Autoencoder(nn.Module):
    """One side's autoencoder, whose loss has weight ``share`` in the whole."""

    def __init__(
        self, model: Parameters, axis: Axis, share: float, dropout: Dropout, device: torch.device
    ) -> None:
        super().__init__()
        similarity = fused_similarity(model, axis)
        self.dropout = dropout
        self.groups = Groups(axis.group, device)
        graph = symmetric(similarity, axis.counts)
        self.graph = Sparse.of(graph, device) if is_sparse(graph) else constant(graph, device)
        self.targets = constant(axis.links.toarray(), device)
        self.weights = share * cost_sensitive_weights(
            self.targets, model.positive_weight, self.groups.counts
        )
        # Each link keeps an entry of its own, to be dropped alone, in the row of its group.
        links = axis.links[axis.group].tocoo()
        self.links = Sparse(axis.group[links.row], links.col, axis.links.shape, device)

        width = axis.links.shape[1]
        widths = [width, *[model.hidden] * (2 * model.layers - 1), width]
        self.layers = nn.ModuleList(GraphConvolution(*pair) for pair in pairwise(widths))
        enhances = model.attention and model.attention_rounds > 1
        self.enhancer = (
            Enhancer(model, similarity, axis.counts, device) if enhances else nn.Identity()
        )

    def forward(self, *, code: bool = False) -> Tensor:
        """Return the logits of each group, or its ``code`` between encoder and decoder."""
        first, *others = self.layers
        outputs: Tensor = first(self.graph, self.dropout.entries(self.links))
        for number, layer in enumerate(others, start=1):
            outputs = outputs.tanh_()
            if 2 * number == len(self.layers):
                outputs = self.enhancer(outputs)
                if code:
                    break
            outputs = layer(self.graph, self.dropout.totals(outputs, self.groups))
        return outputs

    def loss(self) -> Tensor:
        """Return the cost-sensitive cross-entropy."""
        return binary_cross_entropy_with_logits(self(), self.targets, self.weights, reduction="sum")


class Network(nn.Module):
    """An autoencoder for the circRNAs and one for the diseases."""

    def __init__(
        self, model: Parameters, view: TrainingView, rng: Generator, device: torch.device
    ) -> None:
        super().__init__()
        dropout = Dropout(model.dropout, rng)
        self.delta = model.delta
        self.circrnas = Autoencoder(model, view.circrnas, model.delta, dropout, device)
        self.diseases = Autoencoder(model, view.diseases, 1 - model.delta, dropout, device)

    def embed(self) -> tuple[Tensor, Tensor]:
        """Return the codes of the groups and of the diseases."""
        return self.circrnas(code=True), self.diseases.groups.spread(self.diseases(code=True))

    def loss(self) -> Tensor:
        """Return the whole loss."""
        return self.circrnas.loss() + self.diseases.loss()

    def forward(self) -> Tensor:
        rows = self.circrnas.groups.spread(self.circrnas().sigmoid())
        scores: Tensor = self.delta * rows + (1 - self.delta) * self.diseases().sigmoid().T
        return scores


def fit(model: Parameters, view: TrainingView, rng: Generator) -> Floats:
    """Train the network and score every pair."""
    with seeded(view, rng) as device:
        network = Network(model, view, rng, device).to(device)
        return fit_and_score(network, view, model.epochs, model.learning_rate, model.weight_decay)

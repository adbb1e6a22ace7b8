"""GAMCLDA's graph autoencoder.

circRNAs of one group have the same features and the same neighbours, and there is no dropout, so
each group is one node.
"""

import math

import numpy as np
import torch
from numpy.random import Generator
from scipy.sparse import block_array, eye_array
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy

from cdabench import Floats, TrainingView
from cdabench_plugins.gamclda.parameters import Parameters
from cdabench_plugins.shared.convolution import GraphConvolution, uniform
from cdabench_plugins.shared.dense import times
from cdabench_plugins.shared.full_batch import cost_sensitive_weights, fit_and_score
from cdabench_plugins.shared.options import richest_kind
from cdabench_plugins.shared.sparse import Groups, Sparse, constant
from cdabench_plugins.shared.training import seeded


def link_graph(view: TrainingView, device: torch.device) -> Sparse:
    """Normalise the graph of links and self-loops, on the circRNA groups and then the diseases."""
    circrnas = view.circrnas
    degrees = np.concatenate([circrnas.degree[circrnas.first], view.diseases.degree]) + 1
    graph = block_array([[None, circrnas.links], [circrnas.links.T * circrnas.counts, None]])
    edges = (graph + eye_array(len(degrees))).tocoo()
    values = edges.data / np.sqrt(degrees[edges.row] * degrees[edges.col])
    return Sparse(edges.row, edges.col, (len(degrees), len(degrees)), device, values)


class Network(nn.Module):
    """A dense layer for each side, two convolutions, and an inner-product decoder."""

    def __init__(self, model: Parameters, view: TrainingView, device: torch.device) -> None:
        super().__init__()
        self.graph = link_graph(view, device)
        self.groups = Groups(view.circrnas.group, device)
        self.circrna_features = constant(view.circrnas.group_similarity("gip"), device)
        self.disease_features = constant(view.diseases.similarity(richest_kind(view)), device)
        self.targets = constant(view.circrnas.links.toarray(), device)
        self.weights = cost_sensitive_weights(
            self.targets, model.positive_weight, self.groups.counts
        )

        bound = math.sqrt(6 / model.projection)
        self.circrna_projection = uniform(bound, view.shape[0], model.projection)
        self.disease_projection = uniform(bound, view.shape[1], model.projection)
        self.first = GraphConvolution(model.projection, model.hidden, math.sqrt(6 / model.hidden))
        self.second = GraphConvolution(
            model.hidden, model.embedding, math.sqrt(6 / model.embedding)
        )

    def embed(self) -> tuple[Tensor, Tensor]:
        """Return the vectors of the groups and of the diseases."""
        circrnas = times(self.circrna_features, self.groups.total(self.circrna_projection))
        nodes = torch.cat([circrnas, times(self.disease_features, self.disease_projection)]).relu_()
        embedded: Tensor = self.second(self.graph, self.first(self.graph, nodes).relu_())
        rows, columns = embedded.split(list(self.targets.shape))
        return rows, columns

    def logits(self) -> Tensor:
        """Return the group x disease logits."""
        rows, columns = self.embed()
        return times(rows, columns.T)

    def loss(self) -> Tensor:
        """Return the cost-sensitive cross-entropy.

        It is taken after the sigmoid, as in the authors' program, so a score that rounds to 1 has
        no gradient. Most scores start there, so a loss on the logits would train differently.
        """
        scores = self.logits().sigmoid()
        return binary_cross_entropy(scores, self.targets, self.weights, reduction="sum")

    def forward(self) -> Tensor:
        return self.groups.spread(self.logits().sigmoid())


def fit(model: Parameters, view: TrainingView, rng: Generator) -> Floats:
    """Train the network and score every pair."""
    with seeded(view, rng) as device:
        network = Network(model, view, device).to(device)
        # The authors keep the scores of the last forward pass, so its step changes nothing.
        steps = model.epochs - 1
        return fit_and_score(network, view, steps, model.learning_rate, model.weight_decay)

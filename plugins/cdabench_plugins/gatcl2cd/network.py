"""GATCL2CD's network and its training."""

from collections.abc import Iterable, Iterator
from typing import Any

import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from cdabench import Axis, Floats, Pairs, TrainingView
from cdabench_plugins.gatcl2cd.attention import Gatv2
from cdabench_plugins.gatcl2cd.graph import Graph, scoring_graph, similarities, training_graph
from cdabench_plugins.gatcl2cd.parameters import FILTER_WIDTHS, FILTERS, Parameters
from cdabench_plugins.shared.adam import Adam
from cdabench_plugins.shared.attention import Edges
from cdabench_plugins.shared.convolution import Dropout
from cdabench_plugins.shared.dense import times
from cdabench_plugins.shared.pairs import classifier_steps, dense_layers, linear, score_all_pairs
from cdabench_plugins.shared.sampling import Sampler
from cdabench_plugins.shared.sparse import Groups, constant
from cdabench_plugins.shared.training import Step, Watch, keep_embeddings, seeded, train


class Projection(nn.Module):
    """A node x node similarity times a weight matrix, with one row of the result per group."""

    def __init__(self, axis: Axis, similarity: Floats, width: int, device: torch.device) -> None:
        super().__init__()
        self.similarity = constant(similarity, device)
        self.groups = Groups(axis.group, device)
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(len(axis), width), 1.414))

    def forward(self) -> Tensor:
        return times(self.similarity, self.groups.total(self.weight))


def convolve(images: Tensor, filters: Iterable[Any]) -> Tensor:
    """Return the outputs of ``nn.Conv1d`` filters side by side, as one product.

    The banded matrix is mostly zeros, but convolutions of so few channels are far slower.
    """
    width, bands, biases = images.shape[2], [], []
    for layer in filters:
        places = width - layer.kernel_size[0] + 1
        padded = functional.pad(layer.weight, (places - 1, places - 1))
        shifted = padded.unfold(2, width, 1).flip(2)  # Filter, head, place, column.
        bands.append(shifted.transpose(1, 2).flatten(2).flatten(0, 1))
        biases.append(layer.bias.repeat_interleave(places))
    return times(images.flatten(1), torch.cat(bands).T).add_(torch.cat(biases))


class Network(nn.Module):
    """Gives the logits of training pairs when called, and of all pairs from ``all_pairs``."""

    def __init__(
        self, model: Parameters, view: TrainingView, rng: Generator, device: torch.device
    ) -> None:
        super().__init__()
        dropout = Dropout(model.dropout, rng)
        self.projections = nn.ModuleList(
            Projection(axis, similarity, model.width, device)
            for axis, similarity in zip(
                (view.circrnas, view.diseases), similarities(view), strict=True
            )
        )
        self.attention = Gatv2(model.width, model.heads, model.negative_slope, dropout)
        filters = [nn.Conv1d(model.heads, FILTERS, width) for width in FILTER_WIDTHS]
        for layer in filters:
            nn.init.uniform_(layer.weight)
        self.filters = nn.ModuleList(filters)
        widths = [model.features // share for share in (1, 2, 4, 6)]
        self.perceptron = nn.Sequential(
            *dense_layers(widths, nn.init.xavier_uniform_, nn.LeakyReLU(), dropout),
            linear(widths[-1], 1, nn.init.xavier_uniform_, bias=False),
        )
        self.to(device)

        graph, place = training_graph(view, model.threshold)
        self._training_graph = _on_device(graph, device)
        self._scoring_graph = _on_device(scoring_graph(view, model.threshold), device)
        self._place = torch.tensor(place, device=device).split(list(view.shape))
        self._circrna_group = view.circrnas.group

    def forward(self, rows: Tensor, columns: Tensor) -> Tensor:
        """Score pairs whose circRNAs have a training link."""
        nodes = self._embed(*self._training_graph)
        circrnas, diseases = self._place[0][rows], self._place[1][columns]
        return self._join(nodes.index_select(0, circrnas), nodes.index_select(0, diseases))

    @torch.no_grad()
    def all_pairs(self) -> Floats:
        """Score every pair. The network must be in evaluation mode."""
        return score_all_pairs(self._join, *self.vectors())[self._circrna_group]

    @torch.no_grad()
    def vectors(self) -> tuple[Tensor, ...]:
        """Return the vectors of the groups and of the diseases, in the graph for scoring."""
        return self._embed(*self._scoring_graph).tensor_split([-len(self._place[1])])

    def some_pairs(self, pairs: Pairs) -> Tensor:
        """Score any pairs, as ``all_pairs`` would."""
        circrnas, diseases = self.vectors()
        rows, columns = self._circrna_group[pairs[:, 0]].tolist(), pairs[:, 1].tolist()
        return self._join(circrnas[rows], diseases[columns])

    def _embed(self, edges: Edges, group: Tensor) -> Tensor:
        features = torch.cat([projection() for projection in self.projections])
        heads = self.attention(edges, features.index_select(0, group))
        return convolve(heads, self.filters).relu_()

    def _join(self, circrnas: Tensor, diseases: Tensor) -> Tensor:
        logits: Tensor = self.perceptron(circrnas * diseases)
        return logits.squeeze(-1)


def fit_and_score(model: Parameters, view: TrainingView, rng: Generator) -> Floats:
    """Train a network on ``view``, and return its logits for all pairs."""
    sampler = Sampler(view.sparse_links())
    with seeded(view, rng) as device:
        network = Network(model, view, rng, device)
        optimiser = Adam(network.parameters(), model.learning_rate, model.weight_decay)

        def steps(_: int) -> Iterator[Step]:
            negatives = sampler.negatives(view.positives, model.negatives, rng)
            return classifier_steps(network, optimiser, view.positives, negatives, rng)

        watch = Watch(view, lambda: network.some_pairs(view.validation_pairs))
        train(network, steps, model.epochs, watch)
        keep_embeddings(view, *network.vectors())
        return network.all_pairs()


def _on_device(graph: Graph, device: torch.device) -> tuple[Edges, Tensor]:
    return Edges(graph.edges).to(device), torch.tensor(graph.group, device=device)

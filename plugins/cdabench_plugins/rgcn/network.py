"""The R-GCN network, from DGL's layers, and its training."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from cdabench import Floats, Pairs, TrainingView, import_dgl
from cdabench_plugins.rgcn.parameters import Parameters
from cdabench_plugins.shared.adam import Adam
from cdabench_plugins.shared.training import (
    Selection,
    Step,
    Watch,
    keep_embeddings,
    seeded,
    train,
    with_chosen_epochs,
)

dgl = import_dgl()


class Layer(nn.Module):
    """Equation 2 of the paper, before its activation."""

    def __init__(self, relations: list[str], width: int) -> None:
        super().__init__()
        self.neighbours = dgl.nn.HeteroGraphConv(
            {
                name: dgl.nn.GraphConv(width, width, "right", bias=False, allow_zero_in_degree=True)
                for name in relations
            }
        )
        self.own = nn.Linear(width, width)

    def forward(self, graph: Any, nodes: dict[str, Tensor]) -> dict[str, Tensor]:
        messages = self.neighbours(graph, nodes)
        return {kind: self.own(rows) + messages[kind] for kind, rows in nodes.items()}


class Network(nn.Module):
    """Embeds circRNAs and diseases so that the dot product of two is their DistMult logit."""

    def __init__(self, graph: Any, model: Parameters) -> None:
        super().__init__()
        width = model.hidden
        self.embeddings = nn.ParameterDict(
            {kind: torch.randn(graph.num_nodes(kind), width) / width**0.5 for kind in graph.ntypes}
        )
        self.layers = nn.ModuleList(Layer(graph.etypes, width) for _ in range(model.layers))
        self.relation = nn.Parameter(torch.ones(width))

    def forward(self, graph: Any) -> tuple[Tensor, Tensor]:
        first, *others = self.layers
        nodes = first(graph, dict(self.embeddings))
        for layer in others:
            nodes = layer(graph, {kind: rows.relu() for kind, rows in nodes.items()})
        return nodes["circrna"] * self.relation, nodes["disease"]

    def logits(self, graph: Any, *parts: Pairs) -> Tensor:
        """Score the pairs of all ``parts``, one after the other."""
        circrnas, diseases = self(graph)
        rows, columns = torch.cat([torch.tensor(pairs, dtype=torch.int64) for pairs in parts]).T
        return torch.sum(circrnas.index_select(0, rows) * diseases.index_select(0, columns), 1)


def fit_and_score(model: Parameters, view: TrainingView, rng: Generator) -> Floats:
    """Train, and score on the whole graph."""
    with seeded(replace(view, device="cpu"), rng):
        network = with_chosen_epochs(view, model.epochs, partial(_fit, model, rng))
        with torch.no_grad():
            circrnas, diseases = network(view.to_dgl())
    keep_embeddings(view, circrnas, diseases)
    scores: Floats = (circrnas @ diseases.T).numpy()
    return scores


def _fit(model: Parameters, rng: Generator, view: TrainingView, epochs: int) -> tuple[Network, int]:
    """Train with a fresh share of the links hidden in each epoch."""
    graph = view.to_dgl()
    hidden_count = math.ceil(model.edge_dropout * len(view.positives))

    def steps(epoch: int) -> Iterator[Step]:
        links = rng.permutation(view.positives)
        hidden, shown = links[:hidden_count], links[hidden_count:]
        negatives = rng.permutation(view.negatives)[:hidden_count]
        logits = network.logits(replace(view, positives=shown).to_dgl(), hidden, negatives)
        labels = (torch.arange(len(logits)) < len(hidden)).float()
        yield optimiser, functional.binary_cross_entropy_with_logits(logits, labels)

    network = Network(graph, model)
    optimiser = Adam(network.parameters(), model.learning_rate, model.l2)
    watch = Watch(view, lambda: network.logits(graph, view.validation_pairs))
    return network, train(network, steps, epochs, watch, Selection(model.validate_every))

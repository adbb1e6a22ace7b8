"""The R-GCN network and its training."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from cdabench import Floats, Ints, Pairs, TrainingView
from cdabench_plugins.rgcn.parameters import Parameters
from cdabench_plugins.shared.adam import Adam
from cdabench_plugins.shared.sparse import Sparse
from cdabench_plugins.shared.training import (
    Selection,
    Step,
    Watch,
    keep_embeddings,
    seeded,
    train,
    with_chosen_epochs,
)

type Graph = dict[tuple[str, str], Sparse]
"""For each relation from one type of node to another, the mean over each target's neighbours."""


def node_counts(view: TrainingView) -> dict[str, int]:
    """Return the number of nodes of each type, in alphabetical order."""
    counts = {"circrna": view.shape[0], "disease": view.shape[1]}
    if lncrnas := view.side.lncrnas:
        counts["lncrna"] = lncrnas.count
    if mirnas := view.side.mirnas:
        counts["mirna"] = mirnas.count
    return counts


def relation(
    left: str, right: str, pairs: Pairs, counts: dict[str, int], device: torch.device
) -> Graph:
    """Return the two directions of one kind of link."""

    def means(source: str, target: str, sources: Ints, targets: Ints) -> Sparse:
        weights = 1 / np.bincount(targets)[targets]
        return Sparse(targets, sources, (counts[target], counts[source]), device, weights)

    return {
        (left, right): means(left, right, pairs[:, 0], pairs[:, 1]),
        (right, left): means(right, left, pairs[:, 1], pairs[:, 0]),
    }


def graph_of(view: TrainingView, device: torch.device) -> Graph:
    """Return the training links, and the side links that the view has."""
    links = {("circrna", "disease"): np.column_stack(view.sparse_links().nonzero())}
    if mirnas := view.side.mirnas:
        links["circrna", "mirna"] = mirnas.circrna_mirna
        links["mirna", "disease"] = mirnas.mirna_disease
    if lncrnas := view.side.lncrnas:
        links["lncrna", "disease"] = lncrnas.lncrna_disease
        if mirnas:
            links["mirna", "lncrna"] = lncrnas.mirna_lncrna
    graph: Graph = {}
    for (left, right), pairs in links.items():
        graph |= relation(left, right, pairs, node_counts(view), device)
    return graph


class Layer(nn.Module):
    """Equation 2 of the paper, before its activation."""

    def __init__(self, graph: Graph, width: int) -> None:
        super().__init__()
        self.weights = nn.ParameterDict(
            {
                "-".join(ends): nn.init.xavier_uniform_(torch.empty(width, width))
                for ends in sorted(graph)
            }
        )
        self.own = nn.Linear(width, width)

    def forward(self, graph: Graph, nodes: dict[str, Tensor]) -> dict[str, Tensor]:
        sums = {kind: self.own(rows) for kind, rows in nodes.items()}
        for (source, target), means in graph.items():
            weights = self.weights[f"{source}-{target}"]
            sums[target] = sums[target] + (means @ nodes[source]) @ weights
        return sums


class Network(nn.Module):
    """Embeds circRNAs and diseases so that the dot product of two is their DistMult logit."""

    def __init__(self, graph: Graph, counts: dict[str, int], model: Parameters) -> None:
        super().__init__()
        width = model.hidden
        self.embeddings = nn.ParameterDict(
            {kind: torch.randn(count, width) / width**0.5 for kind, count in counts.items()}
        )
        self.layers = nn.ModuleList(Layer(graph, width) for _ in range(model.layers))
        self.relation = nn.Parameter(torch.ones(width))

    def forward(self, graph: Graph) -> tuple[Tensor, Tensor]:
        first, *others = self.layers
        nodes = first(graph, dict(self.embeddings))
        for layer in others:
            nodes = layer(graph, {kind: rows.relu() for kind, rows in nodes.items()})
        return nodes["circrna"] * self.relation, nodes["disease"]

    def logits(self, graph: Graph, *parts: Pairs) -> Tensor:
        """Score the pairs of all ``parts``, one after the other."""
        circrnas, diseases = self(graph)
        rows, columns = torch.tensor(np.concatenate(parts), device=circrnas.device).long().T
        return torch.sum(circrnas.index_select(0, rows) * diseases.index_select(0, columns), 1)


def fit_and_score(model: Parameters, view: TrainingView, rng: Generator) -> Floats:
    """Train, and score on the whole graph."""
    with seeded(view, rng) as device:
        network = with_chosen_epochs(view, model.epochs, partial(_fit, model, rng, device))
        with torch.no_grad():
            circrnas, diseases = network(graph_of(view, device))
    keep_embeddings(view, circrnas, diseases)
    scores: Floats = (circrnas @ diseases.T).cpu().numpy()
    return scores


def _fit(
    model: Parameters, rng: Generator, device: torch.device, view: TrainingView, epochs: int
) -> tuple[Network, int]:
    """Train with a fresh share of the links hidden in each epoch."""
    graph = graph_of(view, device)
    counts = node_counts(view)
    hidden_count = math.ceil(model.edge_dropout * len(view.positives))

    def steps(epoch: int) -> Iterator[Step]:
        links = rng.permutation(view.positives)
        hidden, shown = links[:hidden_count], links[hidden_count:]
        negatives = rng.permutation(view.negatives)[:hidden_count]
        thinned = graph | relation("circrna", "disease", shown, counts, device)
        logits = network.logits(thinned, hidden, negatives)
        labels = (torch.arange(len(logits), device=device) < len(hidden)).float()
        yield optimiser, functional.binary_cross_entropy_with_logits(logits, labels)

    network = Network(graph, counts, model).to(device)
    optimiser = Adam(network.parameters(), model.learning_rate, model.l2)
    watch = Watch(view, lambda: network.logits(graph, view.validation_pairs))
    return network, train(network, steps, epochs, watch, Selection(model.validate_every))

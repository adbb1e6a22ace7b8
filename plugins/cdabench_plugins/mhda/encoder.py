"""MHDA's encoder (equations 12 to 18).

Without dropout, nodes with the same links have the same embedding, so it is computed once for each
such group. Dropout on attention tells them apart, and the graphs then have one target per node.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import elu

from cdabench import Axis, Ints, Kind, TrainingView
from cdabench_plugins.mhda.attention import CompleteAttention, SparseAttention
from cdabench_plugins.mhda.graphs import (
    Graph,
    between_nodes,
    cross_type_graph,
    side_by_side,
    similarity_graph,
    view_graph,
)
from cdabench_plugins.mhda.parameters import Parameters
from cdabench_plugins.shared.convolution import glorot, uniform
from cdabench_plugins.shared.sparse import Sparse

FIRST_GATE_LOGIT = 0.7


class Encoder(nn.Module):
    """Embeds every circRNA and every disease."""

    group: Tensor

    def __init__(
        self, view: TrainingView, model: Parameters, rng: Generator, device: torch.device
    ) -> None:
        super().__init__()
        self.drops = model.attention_dropout > 0
        self.circrnas = MultiView(view.circrnas, model.circrna_similarity, model, rng, device)
        self.diseases = MultiView(view.diseases, model.disease_similarity, model, rng, device)
        self.heterogeneous = None if model.gate == "none" else Heterogeneous(view, model, rng)
        self.register_buffer("group", torch.tensor(view.circrnas.group), persistent=False)

    def forward(self) -> tuple[Tensor, Tensor]:
        per_node = self.training and self.drops
        circrnas, diseases = self.circrnas(per_node), self.diseases(per_node)
        if self.heterogeneous is not None:
            circrnas, diseases = self.heterogeneous(circrnas, diseases, per_node)
        return circrnas if per_node else circrnas.index_select(0, self.group), diseases


class MultiView(nn.Module):
    """Equations 12 to 14 for one side: attention within each view, then across the views."""

    def __init__(
        self, axis: Axis, third: Kind, model: Parameters, rng: Generator, device: torch.device
    ) -> None:
        super().__init__()
        graphs = [view_graph(axis, kind, model) for kind in model.similarities(third)]
        views, width, nodes = len(graphs), model.hidden, np.arange(len(axis))
        # The features are the Jaccard similarities. The columns of a group's members are equal,
        # so their rows of weights can be added first.
        self.pool = Sparse(axis.group, nodes, (len(axis.counts), len(axis)), device)
        self.jaccard = Sparse.of(axis.group_similarity("jaccard"), device)
        self.weight = uniform(math.sqrt(6 / (len(axis) + width)), len(axis), views * width)
        self.attention = _attention_vectors(views, width)
        self.per_group = _Views(graphs, axis.counts, np.arange(len(axis.counts)), 0, rng)
        if model.attention_dropout:
            self.per_node = _Views(graphs, axis.counts, axis.group, model.attention_dropout, rng)
        self.transforms = uniform(math.sqrt(3 / width), views, width, width) if views > 1 else None
        self.view_score = glorot(width, 1) if views > 1 and model.fusion == "attention" else None

    def forward(self, per_node: bool) -> Tensor:
        projected = self.jaccard @ (self.pool @ self.weight)
        values = projected.unflatten(1, (len(self.attention), -1)).transpose(0, 1).contiguous()
        layer = self.per_node if per_node else self.per_group
        views = elu(layer(values, values.bmm(self.attention)))
        if self.transforms is None:
            return views[0]
        views = views.bmm(self.transforms)
        if self.view_score is None:
            return views.mean(0)
        return ((views @ self.view_score).softmax(0) * views).sum(0)


class _Views(nn.Module):
    """Attention in each view, from the groups to targets that lie in the groups ``targets``.

    The sparse views are blocks of one graph. Only the last view can be complete.
    """

    def __init__(
        self,
        graphs: Sequence[Graph | None],
        counts: Ints,
        targets: Ints,
        rate: float,
        rng: Generator,
    ) -> None:
        super().__init__()
        sparse = [Graph(*(matrix[targets] for matrix in graph)) for graph in graphs if graph]
        self.sparse_views = len(sparse)
        self.sparse = self.complete = None
        if sparse:
            scored_as = np.concatenate([targets + k * len(counts) for k in range(len(sparse))])
            self.sparse = SparseAttention(side_by_side(*sparse), scored_as, rate, rng)
        if graphs[-1] is None:
            self.complete = CompleteAttention(counts, targets, rate, rng)
        self.shape = len(graphs), len(targets), -1

    def forward(self, values: Tensor, scores: Tensor) -> Tensor:
        parts = []
        if self.sparse is not None:
            parts.append(self.sparse(values[: self.sparse_views].flatten(0, 1), scores))
        if self.complete is not None:
            parts.append(self.complete(values[-1], scores[-1]))
        return torch.cat(parts).view(self.shape)


class Heterogeneous(nn.Module):
    """Equations 15 to 18: attention within and across node types, mixed by a gate per type."""

    def __init__(self, view: TrainingView, model: Parameters, rng: Generator) -> None:
        super().__init__()
        width, axes = model.hidden, (view.circrnas, view.diseases)
        self.project_circrnas, self.project_diseases = glorot(width, width), glorot(width, width)
        self.attention = _attention_vectors(3, width)  # For circRNAs, diseases, and across.
        self.alpha = model.alpha
        self.gate_logits = None
        if model.gate == "adaptive":
            self.gate_logits = nn.Parameter(torch.full((2,), FIRST_GATE_LOGIT))
        same = [similarity_graph(axis, "jaccard", model) for axis in axes]
        self.per_group = _across(same, view.circrnas.links, view.circrnas.counts, 0, rng)
        if rate := model.attention_dropout:
            same = [between_nodes(graph, axis) for graph, axis in zip(same, axes, strict=True)]
            ones = np.ones(view.shape[0], dtype=np.int64)
            self.per_node = _across(same, view.sparse_links(), ones, rate, rng)

    def forward(self, circrnas: Tensor, diseases: Tensor, per_node: bool) -> tuple[Tensor, Tensor]:
        circrnas, diseases = circrnas @ self.project_circrnas, diseases @ self.project_diseases
        nodes = torch.cat([circrnas, diseases])
        of_circrnas, of_diseases, of_both = self.attention
        scores = torch.cat([circrnas @ of_circrnas, diseases @ of_diseases, nodes @ of_both])
        layer = self.per_node if per_node else self.per_group
        sizes = [len(circrnas), len(diseases)] * 2
        same_c, same_d, cross_c, cross_d = layer(torch.cat([nodes, nodes]), scores).split(sizes)
        gates = [self.alpha] * 2 if self.gate_logits is None else self.gate_logits.sigmoid()
        gate_c, gate_d = gates
        return elu(cross_c.lerp(same_c, gate_c)), elu(cross_d.lerp(same_d, gate_d))


def _across(
    same: Sequence[Graph], links: csr_array, counts: Ints, rate: float, rng: Generator
) -> SparseAttention:
    """One layer for both same-type graphs and the cross-type graph, on two copies of the nodes."""
    graph = side_by_side(*same, cross_type_graph(links, counts))
    return SparseAttention(graph, np.arange(graph.counts.shape[0]), rate, rng)


def _attention_vectors(count: int, width: int) -> nn.Parameter:
    """Each has a column for the target and one for the source, drawn as one Glorot vector."""
    return uniform(math.sqrt(6 / (2 * width + 1)), count, width, 2)

"""MHDA's encoder (equations 12 to 18), on groups of identical nodes."""

from collections.abc import Sequence

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from cdabench import Axis, TrainingView
from cdabench_plugins.mhda.graphs import cross_type_graph, same_type_graph, view_graphs
from cdabench_plugins.mhda.model import Mhda
from cdabench_plugins.shared.attention import Edges, Graph, GraphAttention


class Encoder(nn.Module):
    """Embeds each group of circRNAs, and each disease."""

    def __init__(self, view: TrainingView, model: Mhda) -> None:
        super().__init__()
        circrna_graphs = view_graphs(view.circrnas, model.circrna_similarity, model)
        disease_graphs = view_graphs(view.diseases, model.disease_similarity, model)
        self.circrnas = MultiView(view.circrnas, circrna_graphs, model)
        self.diseases = MultiView(view.diseases, disease_graphs, model)
        self.heterogeneous = None
        if model.gate != "none":
            same_type = same_type_graph(circrna_graphs, disease_graphs)
            self.heterogeneous = Heterogeneous(same_type, cross_type_graph(view), model)

    def forward(self) -> Sequence[Tensor]:
        sides = self.circrnas(), self.diseases()
        return sides if self.heterogeneous is None else self.heterogeneous(*sides)


class JaccardRows(nn.Module):
    """The node features: a group x node matrix of Jaccard similarities, never written out."""

    group: Tensor

    def __init__(self, axis: Axis) -> None:
        super().__init__()
        self.jaccard = Edges(csr_array(axis.group_similarity("jaccard")))
        self.groups = len(axis.counts)
        self.register_buffer("group", torch.tensor(axis.group), persistent=False)

    def __matmul__(self, weight: Tensor) -> Tensor:
        # The columns of a group's members are equal, so their rows of weights can be added first.
        pooled = weight.new_zeros(self.groups, weight.shape[1]).index_add(0, self.group, weight)
        return self.jaccard.total(pooled, self.jaccard.entries)


class MultiView(nn.Module):
    """Equations 12 to 14 for one side: attention within each view, then across the views."""

    def __init__(self, axis: Axis, graphs: Sequence[Graph], model: Mhda) -> None:
        super().__init__()
        self.features = JaccardRows(axis)
        self.attention = GraphAttention(graphs, len(axis), model.hidden, model.heads)
        self.view_logit = None
        if len(graphs) > 1 and model.fusion == "attention":
            self.view_logit = nn.Sequential(
                nn.Linear(model.hidden, model.fusion_hidden),
                nn.Tanh(),
                nn.Linear(model.fusion_hidden, 1, bias=False),
            )
        self.norm = _normalisation(model)

    def forward(self) -> Tensor:
        views = functional.elu(self.attention(self.features))
        if self.view_logit is None:
            fused = views.mean(1)
        else:
            fused = (self.view_logit(views).softmax(1) * views).sum(1)
        normalised: Tensor = self.norm(fused)
        return normalised


class Heterogeneous(nn.Module):
    """Equations 15 to 18: attention within and across node types, mixed by a gate per type."""

    def __init__(self, same_type: Graph, cross_type: Graph, model: Mhda) -> None:
        super().__init__()
        width, heads = model.hidden, model.heads
        self.project_circrnas = nn.Linear(width, width, bias=False)
        self.project_diseases = nn.Linear(width, width, bias=False)
        self.same_type = GraphAttention([same_type], width, width, heads)
        self.cross_type = GraphAttention([cross_type], width, width, heads, model.cross_attention)
        self.gate_logits = nn.Parameter(torch.zeros(2)) if model.gate == "adaptive" else None
        self.alpha = model.alpha
        self.norms = nn.ModuleList(_normalisation(model) for _ in range(2))

    def forward(self, circrnas: Tensor, diseases: Tensor) -> list[Tensor]:
        nodes = torch.cat([self.project_circrnas(circrnas), self.project_diseases(diseases)])
        sizes = [len(circrnas), len(diseases)]
        same = self.same_type(nodes).squeeze(1).split(sizes)
        cross = self.cross_type(nodes).squeeze(1).split(sizes)
        gates = [self.alpha] * 2 if self.gate_logits is None else self.gate_logits.sigmoid()
        return [
            functional.elu(norm(torch.lerp(across, within, gate)))
            for norm, across, within, gate in zip(self.norms, cross, same, gates, strict=True)
        ]


def _normalisation(model: Mhda) -> nn.Module:
    return nn.LayerNorm(model.hidden) if model.normalisation == "layer" else nn.Identity()

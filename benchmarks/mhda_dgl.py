"""MHDA's encoder in plain form: one node per circRNA, dense features and stock DGL layers.

It is the baseline of ``benchmarks/mhda.py`` and the reference of the tests. The decoder, the loss
and the training loop have no part that DGL supplies, so they are the plugin's own.
"""

import numpy as np
import torch
from torch import nn
from torch.nn.functional import elu

import cdabench
from cdabench_plugins.mhda.fitting import fit, score_all
from cdabench_plugins.mhda.network import Network
from cdabench_plugins.shared.neighbours import top_k_with_ties
from cdabench_plugins.shared.training import seeded

dgl = cdabench.import_dgl()
GATConv = dgl.nn.GATConv


def score(model, view, rng, nearest=top_k_with_ties):
    """Do what ``model.score`` does. ``nearest`` is the rule that picks neighbours."""
    with seeded(view, rng):
        network = plain_network(model, view, nearest)
        fit(network, view)
        return score_all(network, view)


def plain_network(model, view, nearest=top_k_with_ties):
    if model.weighted_edges or model.cross_attention != "additive":
        raise ValueError("GATConv has neither weights inside its softmax nor other scorings.")
    return Network(PlainEncoder(model, view, nearest), np.arange(view.shape[0]), model)


def graph_of(*blocks, nodes):
    """Join target x source masks, each given with the numbers of its first row and column."""
    edges = np.concatenate([np.argwhere(mask) + corner for mask, corner in blocks])
    targets, sources = torch.tensor(edges).T.contiguous()
    return dgl.graph((sources, targets), num_nodes=nodes)


def layer(features, model):
    return GATConv(features, model.hidden // model.heads, model.heads, allow_zero_in_degree=True)


def norm(model):
    return nn.LayerNorm(model.hidden) if model.normalisation == "layer" else nn.Identity()


class PlainViews(nn.Module):
    def __init__(self, model, axis, third, nearest):
        super().__init__()
        self.features = torch.tensor(axis.similarity("jaccard"), dtype=torch.get_default_dtype())
        masks = [
            nearest(similarity, model.neighbours) & (similarity > model.threshold + 1e-12)
            | np.eye(len(axis), dtype=bool)
            for similarity in map(axis.similarity, model.similarities(third))
        ]
        self.union = np.any(masks, axis=0)
        self.graphs = [graph_of((mask, (0, 0)), nodes=len(axis)) for mask in masks]
        self.layers = nn.ModuleList(layer(len(axis), model) for _ in masks)
        self.view_logit = None
        if model.views == "all" and model.fusion == "attention":
            first = nn.Linear(model.hidden, model.fusion_hidden)
            second = nn.Linear(model.fusion_hidden, 1, bias=False)
            self.view_logit = nn.Sequential(first, nn.Tanh(), second)
        self.norm = norm(model)

    def forward(self):
        each = zip(self.layers, self.graphs, strict=True)
        views = torch.stack([elu(gat(graph, self.features).flatten(1)) for gat, graph in each])
        shares = self.view_logit(views).softmax(0) if self.view_logit else 1 / len(views)
        return self.norm((shares * views).sum(0))


class PlainHeterogeneous(nn.Module):
    def __init__(self, model, links, circrna_mask, disease_mask):
        super().__init__()
        n, nodes = len(links), sum(links.shape)
        self.same_graph = graph_of((circrna_mask, (0, 0)), (disease_mask, (n, n)), nodes=nodes)
        self.cross_graph = graph_of((links, (0, n)), (links.T, (n, 0)), nodes=nodes)
        self.project_circrnas = nn.Linear(model.hidden, model.hidden, bias=False)
        self.project_diseases = nn.Linear(model.hidden, model.hidden, bias=False)
        self.same_type = layer(model.hidden, model)
        self.cross_type = layer(model.hidden, model)
        self.alpha = model.alpha if model.gate == "fixed" else None
        if model.gate == "adaptive":
            self.gate_logits = nn.Parameter(torch.zeros(2))
        self.norms = nn.ModuleList([norm(model), norm(model)])

    def forward(self, circrnas, diseases):
        n = len(circrnas)
        nodes = torch.cat([self.project_circrnas(circrnas), self.project_diseases(diseases)])
        same = self.same_type(self.same_graph, nodes).flatten(1)
        cross = self.cross_type(self.cross_graph, nodes).flatten(1)
        g_c, g_d = self.gate_logits.sigmoid() if self.alpha is None else (self.alpha, self.alpha)
        return (
            elu(self.norms[0](g_c * same[:n] + (1 - g_c) * cross[:n])),
            elu(self.norms[1](g_d * same[n:] + (1 - g_d) * cross[n:])),
        )


class PlainEncoder(nn.Module):
    def __init__(self, model, view, nearest):
        super().__init__()
        self.circrnas = PlainViews(model, view.circrnas, model.circrna_similarity, nearest)
        self.diseases = PlainViews(model, view.diseases, model.disease_similarity, nearest)
        self.heterogeneous = None
        if model.gate != "none":
            masks = self.circrnas.union, self.diseases.union
            self.heterogeneous = PlainHeterogeneous(model, view.links, *masks)

    def forward(self):
        embeddings = self.circrnas(), self.diseases()
        return self.heterogeneous(*embeddings) if self.heterogeneous else embeddings

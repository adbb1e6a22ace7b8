"""MHDA's encoder in plain form: one node per circRNA, dense features and stock DGL layers.

It is the baseline of ``benchmarks/mhda.py`` and the reference of the tests. The decoder, the loss
and the training loop have no part that DGL supplies, so they are the plugin's own.
"""

import numpy as np
import torch
from scipy.linalg import block_diag
from torch import nn
from torch.nn.functional import elu

import cdabench
from cdabench_plugins.mhda.fitting import fit, score_all
from cdabench_plugins.mhda.network import Network
from cdabench_plugins.shared.attention import GraphAttention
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
    if model.cross_attention != "additive":
        raise ValueError("GATConv has only additive attention.")
    return Network(PlainEncoder(model, view, nearest), np.arange(view.shape[0]), model)


def adjacency(model, similarity, nearest):
    """The dense target x source edge weights of one view."""
    kept = nearest(similarity, model.neighbours) & (similarity > model.threshold + 1e-12)
    weights = np.where(kept, similarity if model.weighted_edges else 1.0, 0.0)
    np.fill_diagonal(weights, 1)
    return weights


def graph_of(weights):
    targets, sources = weights.nonzero()
    graph = dgl.graph((sources, targets), num_nodes=len(weights))
    graph.edata["weight"] = torch.tensor(weights[targets, sources], dtype=torch.get_default_dtype())
    return graph


def attend(gat, graph, features):
    return gat(graph, features, edge_weight=graph.edata["weight"]).flatten(1)


def layer(features, model):
    return GATConv(features, model.hidden // model.heads, model.heads, allow_zero_in_degree=True)


def norm(model):
    return nn.LayerNorm(model.hidden) if model.normalisation == "layer" else nn.Identity()


class PlainViews(nn.Module):
    def __init__(self, model, axis, third, nearest):
        super().__init__()
        self.features = torch.tensor(axis.similarity("jaccard"), dtype=torch.get_default_dtype())
        kinds = model.similarities(third)
        views = [adjacency(model, axis.similarity(kind), nearest) for kind in kinds]
        self.union = np.max(views, axis=0)
        self.graphs = [graph_of(weights) for weights in views]
        self.layers = nn.ModuleList(layer(len(axis), model) for _ in views)
        self.view_logit = None
        if model.views == "all" and model.fusion == "attention":
            first = nn.Linear(model.hidden, model.fusion_hidden)
            second = nn.Linear(model.fusion_hidden, 1, bias=False)
            self.view_logit = nn.Sequential(first, nn.Tanh(), second)
        self.norm = norm(model)

    def forward(self):
        each = zip(self.layers, self.graphs, strict=True)
        views = torch.stack([elu(attend(gat, graph, self.features)) for gat, graph in each])
        shares = self.view_logit(views).softmax(0) if self.view_logit else 1 / len(views)
        return self.norm((shares * views).sum(0))


class PlainHeterogeneous(nn.Module):
    def __init__(self, model, links, circrna_weights, disease_weights):
        super().__init__()
        self.same_graph = graph_of(block_diag(circrna_weights, disease_weights))
        upper = np.pad(links, [(0, links.shape[1]), (links.shape[0], 0)])
        self.cross_graph = graph_of(upper + upper.T)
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
        same = attend(self.same_type, self.same_graph, nodes)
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
            unions = self.circrnas.union, self.diseases.union
            self.heterogeneous = PlainHeterogeneous(model, view.links, *unions)

    def forward(self):
        embeddings = self.circrnas(), self.diseases()
        return self.heterogeneous(*embeddings) if self.heterogeneous else embeddings


def gatconv_tensors(tensors, graph):
    """Restate one graph's share of a ``GraphAttention``'s tensors by ``GATConv``'s names."""
    graphs = len(tensors["bias"])
    source, target = tensors["source_and_target"].chunk(graphs)[graph].unbind(1)
    return {
        "fc.weight": tensors["weight"].chunk(graphs, dim=1)[graph].T,
        "attn_l": source[None],
        "attn_r": target[None],
        "bias": tensors["bias"][graph],
    }


def plain_tensors(network, pick):
    """Restate ``pick(parameter)`` for each parameter of the plugin's network by the plain names."""
    tensors = {name: pick(parameter) for name, parameter in network.named_parameters()}
    for path, module in network.named_modules():
        if isinstance(module, GraphAttention):
            own = {name: tensors.pop(f"{path}.{name}") for name, _ in module.named_parameters()}
            for graph in range(len(module.bias)):
                prefix = path.replace(".attention", f".layers.{graph}")
                for name, tensor in gatconv_tensors(own, graph).items():
                    tensors[f"{prefix}.{name}"] = tensor
    return tensors

"""MHDA's default encoder on stock DGL layers, with one node per circRNA.

It is the baseline of ``benchmarks/mhda.py``. The decoder, the loss and the training loop have no
part that DGL supplies, so they are the plugin's own.
"""

import numpy as np
import torch
from torch import nn
from torch.nn.functional import elu

import cdabench
from cdabench_plugins.mhda.fitting import fit, score_all
from cdabench_plugins.mhda.network import Network
from cdabench_plugins.shared.convolution import glorot
from cdabench_plugins.shared.training import seeded

dgl = cdabench.import_dgl()


def score(model, view, rng):
    """Do what ``model.score`` does."""
    with seeded(view, rng):
        network = Network(DglEncoder(view, model), model, rng)
        fit(network, view, rng, model.epochs)
        return score_all(network, view)


def graph_of(matrix):
    targets, sources = matrix.nonzero()
    return dgl.graph((sources, targets), num_nodes=len(matrix))


def layer(model, features=None):
    """Without ``features``, the layer attends to its input as it is."""
    options = {"attn_drop": model.attention_dropout, "allow_zero_in_degree": True, "bias": False}
    gat = dgl.nn.GATConv(features or model.hidden, model.hidden, 1, **options)
    if features is None:
        gat.fc = nn.Identity()
    return gat


class Side(nn.Module):
    def __init__(self, axis, model):
        super().__init__()
        width, jaccard = model.hidden, axis.similarity("jaccard")
        self.features = torch.tensor(jaccard, dtype=torch.get_default_dtype())
        sharing = graph_of(jaccard + np.eye(len(axis)))
        self.graphs = [sharing, sharing, graph_of(np.ones_like(jaccard))]
        self.views = nn.ModuleList(layer(model, len(axis)) for _ in self.graphs)
        self.transforms = nn.ParameterList(glorot(width, width) for _ in self.graphs)
        self.view_score, self.project = glorot(width, 1), glorot(width, width)
        self.same_type = layer(model)
        self.gate_logit = nn.Parameter(torch.tensor(0.7))

    def forward(self):
        parts = zip(self.views, self.graphs, self.transforms, strict=True)
        views = torch.stack([elu(gat(graph, self.features)[:, 0]) @ t for gat, graph, t in parts])
        return ((views @ self.view_score).softmax(0) * views).sum(0) @ self.project

    def mix(self, own, across):
        same = self.same_type(self.graphs[0], own)[:, 0]
        return elu(torch.lerp(across, same, self.gate_logit.sigmoid()))


class DglEncoder(nn.Module):
    def __init__(self, view, model):
        super().__init__()
        self.sides = nn.ModuleList(Side(axis, model) for axis in (view.circrnas, view.diseases))
        upper = np.pad(view.links, [(0, view.shape[1]), (view.shape[0], 0)])
        self.links, self.shape = graph_of(upper + upper.T), view.shape
        self.cross_type = layer(model)

    def forward(self):
        projected = [side() for side in self.sides]
        across = self.cross_type(self.links, torch.cat(projected))[:, 0].split(self.shape)
        return tuple(map(Side.mix, self.sides, projected, across, strict=True))

"""GMNN2CD against its equations on dense node x node matrices."""

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist
from torch.nn.functional import binary_cross_entropy, mse_loss

from cdabench_plugins.gmnn2cd import Gmnn2cd, kernel_layers
from cdabench_plugins.gmnn2cd.network import Network
from cdabench_plugins.shared.training import seeded
from plain_autoencoders import (
    CPU,
    PlainDropout,
    assert_same_gradients,
    double_precision,
    no_dropout,
    normalised,
    small_view,
)

MODEL = Gmnn2cd(hidden=12, neighbours=3, epochs=4)
pytestmark = pytest.mark.parametrize("leaky", [False, True])


@pytest.fixture(autouse=True)
def _uneven_bands_and_spare_units(monkeypatch):
    # 16 rows of 40 are a whole number of 64-bit draws.
    monkeypatch.setattr(kernel_layers, "BAND_ROWS", 16)
    monkeypatch.setattr(kernel_layers, "UNITS_AT_ONCE", 5)


def plain_graph(features):
    order = np.argsort(cdist(features, features).round(10), kind="stable")
    near = np.zeros(order.shape)
    np.put_along_axis(near, order[:, 1 : MODEL.neighbours + 1], 1, axis=1)
    return normalised(torch.tensor(near * near.T + np.eye(len(near))))


class Plain:
    def __init__(self, network, view, seed):
        profiles = view.diseases.profiles.toarray().T
        width = np.linalg.norm(profiles, axis=0).sum()
        kernels = [np.exp(-width / len(x) * cdist(x, x)) for x in (profiles, profiles.T)]
        rows, columns = (np.where(kernel == 1, 0.8, kernel) for kernel in kernels)
        rows = (rows - rows.min(0)) / (rows.max(0) - rows.min(0))
        self.features = torch.tensor(rows), torch.tensor(columns)
        self.graphs = plain_graph(rows), plain_graph(columns)
        self.links = torch.tensor(view.links), torch.tensor(view.links.T)
        self.q = torch.nn.ModuleList([network.circrna_features, network.disease_features])
        self.p = torch.nn.ModuleList([network.circrna_labels, network.disease_labels])
        self.drop = PlainDropout(MODEL.dropout, seed)

    def encode(self, side, drop):
        q, graph = self.q[side], self.graphs[side]
        hidden = torch.relu(graph @ drop(self.features[side]) @ q.encoder.weight)
        # Masks are drawn for the live units first, then for dead ones up to a multiple of five.
        order = np.argsort(~hidden.any(0).numpy(), kind="stable")
        drawn = torch.arange(len(order)) < -(-int(hidden.any(0).sum()) // 5) * 5
        return [
            torch.sigmoid(graph @ drop(hidden[:, order], drawn) @ head.weight[order])
            for head in (q.mean, q.spread)
        ]

    def label(self, side, drop):
        p, graph, links = self.p[side], self.graphs[side], self.links[side]
        hidden = torch.relu(graph @ drop(links, links > 0) @ p.encoder.weight)
        return hidden, torch.sigmoid(graph @ drop(hidden) @ p.output.weight)

    def feature_loss(self, coupling):
        loss, means = 0, []
        for side, share, error in ((0, 0.8, mse_loss), (1, 0.2, binary_cross_entropy)):
            q, graph = self.q[side], self.graphs[side]
            mean, spread = self.encode(side, self.drop)
            sample = mean + torch.randn_like(mean) * torch.exp(spread / 2)
            decoded = torch.relu(graph @ self.drop(sample) @ q.decoder.weight)
            rebuilt = torch.sigmoid(graph @ self.drop(decoded) @ q.output.weight)
            terms = 1 + 2 * spread - mean**2 - torch.exp(2 * spread)
            loss += share * (
                error(rebuilt, self.features[side]) - terms.sum() / (2 * len(mean) ** 2)
            )
            means.append(mean)
        return loss + coupling * mse_loss(means[0] @ means[1].T, self.links[0])

    def label_loss(self, coupling):
        loss = 0
        for side, share in enumerate((0.8, 0.2)):
            hidden, scores = self.label(side, self.drop)
            distance = mse_loss(hidden, self.encode(side, no_dropout)[0].detach())
            loss += share * (binary_cross_entropy(scores, self.links[side]) + coupling * distance)
        return loss


@double_precision()
def test_gradients_are_those_of_the_plain_losses_with_dead_units(leaky):
    view = small_view(leaky)
    network = Network(MODEL, view, np.random.default_rng(1), CPU)
    network.circrna_features.encoder.weight.data[:, ::3] = -1
    plain = Plain(network, view, 1)
    with torch.random.fork_rng(devices=[]):
        fast = network.feature_loss(0.3)
    assert_same_gradients(fast, plain.feature_loss(0.3), plain.q.parameters())
    assert_same_gradients(network.label_loss(0.3), plain.label_loss(0.3), plain.p.parameters())


@double_precision()
def test_an_encoder_with_no_live_unit_gets_no_gradient(leaky):
    network = Network(MODEL, small_view(leaky), np.random.default_rng(1), CPU)
    network.circrna_features.encoder.weight.data[:] = -1
    network.feature_loss(0.3).backward()
    assert not network.circrna_features.encoder.weight.grad.any()
    assert (network.circrna_features.embed() == 0.5).all()


@double_precision()
def test_a_fit_equals_plain_training(leaky):
    view, rng = small_view(leaky), np.random.default_rng(0)
    with seeded(view, rng):
        plain = Plain(Network(MODEL, view, rng, CPU), view, rng)
        optimisers = [
            torch.optim.Adam(part.parameters(), 0.01, weight_decay=1e-5)
            for part in (plain.q, plain.p)
        ]
        for epoch in range(MODEL.epochs):
            for optimiser, loss in zip(
                optimisers, (plain.feature_loss, plain.label_loss), strict=True
            ):
                optimiser.zero_grad()
                loss(epoch / MODEL.epochs).backward()
                optimiser.step()
    expected = 0.8 * plain.label(0, no_dropout)[1] + 0.2 * plain.label(1, no_dropout)[1].T
    found = MODEL.score(view, np.random.default_rng(0))
    np.testing.assert_allclose(found, expected.detach(), rtol=1e-8)

"""Negative sampling, the shared pair classifiers, and DMFCDA, which is built from them."""

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array
from torch import nn
from torch.nn import functional

from cdabench import testing
from cdabench_plugins.dmfcda import Dmfcda
from cdabench_plugins.dmfcda.network import Network
from cdabench_plugins.shared import pairs
from cdabench_plugins.shared.sampling import Sampler

LINKS = np.array([[1, 0, 1, 1, 0], [0, 0, 0, 0, 0], [1, 1, 1, 1, 1], [0, 0, 0, 1, 1]])


@pytest.fixture
def rng():
    torch.manual_seed(0)
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("draw", "eligible"), [(Sampler.linked, LINKS), (Sampler.unlinked, 1 - LINKS)]
)
def test_draws_are_uniform_over_the_eligible_columns(draw, eligible, rng):
    rows = np.repeat(np.flatnonzero(eligible.any(axis=1)), 4000)
    counts = np.zeros(LINKS.shape)
    np.add.at(counts, (rows, draw(Sampler(csr_array(LINKS)), rows, rng)), 1)
    expected = 4000 * eligible / np.maximum(eligible.sum(axis=1, keepdims=True), 1)
    np.testing.assert_allclose(counts, expected, rtol=0.12)


def test_a_circrna_linked_to_every_disease_gets_no_negative(rng):
    negatives = Sampler(csr_array(LINKS)).negatives(np.argwhere(LINKS), 2, rng)
    assert np.bincount(negatives[:, 0]).tolist() == [6, 0, 0, 4]
    assert not LINKS[tuple(negatives.T)].any()


@pytest.mark.parametrize("count", [2, 40])
def test_a_split_first_layer_equals_the_layer_on_the_concatenation(count, rng, monkeypatch):
    monkeypatch.setattr(pairs, "BLOCK_PAIRS", 12)
    layers = nn.Linear(7, 6), nn.Tanh(), nn.Linear(6, 1)
    circrnas, diseases = torch.randn(9, 3), torch.randn(5, 4)
    joined = torch.stack([torch.cat([left, right]) for left in circrnas for right in diseases])
    expected = nn.Sequential(*layers)(joined).view(9, 5)
    classifier = pairs.FrozenPairs(circrnas, diseases, pairs.Concatenation(*layers))
    rows, columns = torch.randint(9, (count,)), torch.randint(5, (count,))
    torch.testing.assert_close(classifier(rows, columns), expected[rows, columns])
    torch.testing.assert_close(torch.tensor(classifier.all_pairs()), expected)


def test_an_epoch_in_batches_sees_each_pair_once_with_its_label(rng):
    class Table(nn.Embedding):
        def forward(self, rows, columns):
            return self.weight[rows, columns]

    table = Table(*LINKS.shape, _weight=torch.zeros(LINKS.shape))
    steps = pairs.classifier_steps(table, None, np.argwhere(LINKS), np.argwhere(1 - LINKS), rng, 4)
    sum(loss for _, loss in steps).backward()
    np.testing.assert_allclose(table.weight.grad, (0.5 - LINKS) / 4)


@pytest.fixture
def small_view():
    return testing.first_view(testing.synthetic_dataset(30, 7, 45))


def blanked_logits(network, links, cells):
    logits = []
    for row, column in cells:
        blanked = torch.tensor(links, dtype=torch.float32)
        blanked[row, column] = 0
        towers = network.row_tower(blanked[row]), network.column_tower(blanked[:, column])
        logits.append(network.joint.rest(network.joint.first(torch.cat(towers))))
    return torch.cat(logits)


def test_dmfcda_scores_every_pair_without_its_own_entry(small_view, rng):
    network = Network(Dmfcda(), small_view, rng, torch.device("cpu")).eval()
    expected = blanked_logits(network, small_view.links, np.ndindex(small_view.shape))
    np.testing.assert_allclose(network.all_pairs(small_view).ravel(), expected.detach(), atol=1e-7)


def test_dmfcda_weight_decay_is_the_gradient_of_its_penalty(small_view, rng):
    model = Dmfcda(dropout=0, penalty=0.5)
    network = Network(model, small_view, rng, torch.device("cpu"))
    cells = np.concatenate([small_view.positives, small_view.negatives])
    labels = torch.tensor(small_view.links[tuple(cells.T)], dtype=torch.float32)
    weights = [each for name, each in network.named_parameters() if name.endswith("weight")]
    assert len(weights) == 8
    plain = functional.binary_cross_entropy(
        blanked_logits(network, small_view.links, cells).sigmoid(), labels
    ) + sum(model.penalty * each.square().sum() / 2 for each in weights) / len(weights)

    [(optimiser, loss)] = pairs.classifier_steps(
        network, network.optimiser(model), small_view.positives, small_view.negatives, rng
    )
    loss.backward()
    for group in optimiser.param_groups:
        expected = torch.autograd.grad(plain, group["params"], retain_graph=True)
        found = [each.grad + group["weight_decay"] * each for each in group["params"]]
        torch.testing.assert_close(found, list(expected), atol=1e-7, rtol=1e-4)

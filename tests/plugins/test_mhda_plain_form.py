"""MHDA on groups of circRNAs is the same function as one node per circRNA on DGL's layers."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from cdabench.testing import first_view, synthetic_dataset
from cdabench_plugins.mhda import Mhda
from cdabench_plugins.mhda.encoder import Encoder
from cdabench_plugins.mhda.fitting import fit, score_all
from cdabench_plugins.mhda.network import Network
from plain_autoencoders import double_precision

pytest.importorskip("dgl")
from mhda_dgl import plain_network, plain_tensors


@pytest.fixture(autouse=True)
def exact():
    with double_precision():
        yield


@pytest.fixture(scope="module")
def view():
    view = first_view(synthetic_dataset(80, 24, 100))
    assert view.circrnas.counts.max() > 10
    assert view.circrnas.degree.min() == view.diseases.degree.min() == 0
    return view


def both_forms(model, view):
    ours = Network(Encoder(view, model), view.circrnas.group, model)
    with torch.no_grad():
        for parameter in ours.parameters():  # Biases and gates would otherwise all be equal.
            parameter += 0.1 * torch.randn_like(parameter)
    plain = plain_network(model, view).double()
    plain.load_state_dict(plain_tensors(ours, torch.detach))
    return ours, plain


def assert_same_function(model, view):
    pairs = np.concatenate([view.positives, view.negatives])
    labels = torch.tensor(view.links[tuple(pairs.T)])
    ours, plain = both_forms(model, view)
    for network in (ours, plain):
        torch.manual_seed(1)  # The same dropout.
        network.loss(network.locate(pairs), labels).backward()
    assert_close(
        plain_tensors(ours, lambda parameter: parameter.grad),
        {name: parameter.grad for name, parameter in plain.named_parameters()},
    )
    assert_close(score_all(ours.eval(), view), score_all(plain.eval(), view))


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"heads": 2, "neighbours": 3, "threshold": 0.5},
        {"neighbours": 500, "normalisation": "none", "fusion": "mean", "weighted_edges": False},
        {"circrna_similarity": "functional", "disease_similarity": "gip", "gate": "none"},
        {"views": "cosine", "gate": "fixed", "alpha": 0.2},
    ],
    ids=str,
)
def test_scores_and_gradients_agree(view, params):
    assert_same_function(Mhda(**params), view)


def test_they_agree_when_an_audit_leaks_links_into_the_similarities(view):
    held_out = view.validation_pairs[view.validation_labels]
    leaky = replace(view, _profile_pairs=np.concatenate([view.positives, held_out]))
    assert len(leaky.circrnas.counts) > len(view.circrnas.counts)
    assert_same_function(Mhda(), leaky)


def test_training_keeps_them_equal(view):
    networks = both_forms(Mhda(epochs=4, batch_size=50, learning_rate=0.01, validate_every=2), view)
    for network in networks:
        torch.manual_seed(1)
        fit(network, view)
    assert_close(*(score_all(network, view) for network in networks))

"""The walks and the classifier of hgecda-like."""

from dataclasses import replace

import numpy as np
import torch

from cdabench import MirnaLinks, SideInputs, testing
from cdabench_plugins.hgecda_like import HgecdaLike
from cdabench_plugins.hgecda_like.classifier import Classifier
from cdabench_plugins.hgecda_like.skip_gram import embed
from cdabench_plugins.hgecda_like.walks import ENDED, context_pairs, draw_walks
from cdabench_plugins.shared.convolution import Dropout


def chain_view():
    """circRNA 0 reaches disease 1 (node 13) through miRNA 0 (18); miRNA 1 (19) is a dead end."""
    view = testing.first_view(testing.synthetic_dataset(12, 6, 20))
    mirnas = MirnaLinks(3, np.array([[0, 0], [2, 1]]), np.array([[0, 1]]))
    return replace(view, side=SideInputs(mirnas=mirnas))


def test_walks_follow_their_patterns_and_stop_at_dead_ends():
    walks = draw_walks(chain_view(), 2, np.random.default_rng(0))
    expected = [
        *([0, 18, 13, 18, 0], [2, 19], [13, 18, 0, 18, 13]),
        *([0, 18, 0], [2, 19, 2], [13, 18, 13]),
        *([18, 0, 18], [19, 2, 19], [18, 13, 18]),
    ]
    assert sorted(walk[walk != ENDED].tolist() for walk in walks) == sorted(2 * expected)


def test_every_ordered_pair_of_places_is_an_example():
    pairs = context_pairs(np.array([[7, 8, 7, ENDED, ENDED]]))
    assert sorted(pairs.T.tolist()) == [[7, 7], [7, 7], [7, 8], [7, 8], [8, 7], [8, 7]]


def test_only_nodes_on_a_walk_get_a_vector():
    vectors = embed(HgecdaLike(), chain_view(), np.random.default_rng(0), torch.device("cpu"))
    assert np.flatnonzero(vectors.any(1)).tolist() == [0, 2, 13, 18, 19]


def test_scoring_distinct_vectors_equals_scoring_each_pair():
    torch.manual_seed(0)
    circrnas = torch.randn(4, 6)[[3, 0, 0, 2, 3, 1]]
    dropout = Dropout(0.3, np.random.default_rng(0))
    classifier = Classifier(circrnas, torch.randn(5, 6), dropout).eval()
    expected = classifier(*torch.cartesian_prod(torch.arange(6), torch.arange(5)).T)
    np.testing.assert_allclose(classifier.all_pairs().ravel(), expected.detach(), atol=1e-6)

"""A pair that a training link nearly restates is not scored, and training never depends on it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import cdabench
from cdabench.arrays import generator
from cdabench.protocols.assignment import Assignment, Role
from cdabench.protocols.options import SplitOptions
from cdabench.protocols.splits import FoldRule, make_fold
from cdabench.protocols.splitters import PROTOCOLS
from cdabench.testing import synthetic_dataset

PAPERS = ["5fold", "10fold", "loocv"]
OURS = ["by-study", "temporal", "cold-circrna", "cold-disease"]
PLAIN = synthetic_dataset(60, 18, 150)
TWINS = [(row, row + 1) for row in range(0, 30, 2)]
RELATED = [(0, 1), (1, 2), (5, 9)]
DATA = replace(PLAIN, twins=TWINS, related_diseases=RELATED)


def as_set(pairs):
    return set(map(tuple, pairs.tolist()))


def near(links):
    """Spell the rule out, pair by pair."""

    def kin(one, pairs):
        return {one} | {a + b - one for a, b in pairs if one in (a, b)}

    return {(c, d) for row, column in links for c in kin(row, TWINS) for d in kin(column, RELATED)}


@pytest.mark.parametrize("protocol", OURS)
def test_a_restated_pair_is_neither_a_test_link_nor_a_rival(protocol):
    plain, split = (cdabench.split(data, protocol, repeats=1) for data in (PLAIN, DATA))
    for before, fold in zip(plain.folds, split.folds, strict=True):
        assert np.array_equal(fold.fitted.pairs, before.fitted.pairs)
        restated = near(fold.fitted.links.tolist())
        assert as_set(fold.test.links) == as_set(before.test.links) - restated
        rivals = as_set(np.argwhere(fold.candidates()))
        assert rivals == as_set(np.argwhere(before.candidates())) - restated
        assert as_set(fold.test.negatives) <= rivals
    lost = [sum(len(fold.test.links) for fold in each.folds) for each in (plain, split)]
    assert split.facts["restated_links"] == lost[0] - lost[1] > 0


@pytest.mark.parametrize("protocol", PAPERS)
def test_the_papers_protocols_score_every_link(protocol):
    assert cdabench.split(DATA, protocol).fingerprint == cdabench.split(PLAIN, protocol).fingerprint


def test_tuning_scores_no_pair_that_its_own_training_links_restate():
    fold = cdabench.split(DATA, "by-study").folds[0]
    restated, tuning = near(fold.train.links.tolist()), fold.for_tuning()
    assert as_set(tuning.test.links) == as_set(fold.validation.links) - restated
    assert not restated & as_set(np.argwhere(tuning.candidates()))


def roles_under(protocol, seed):
    own = PROTOCOLS[protocol]
    extra = {"folds": own.folds} if own.folds else {}
    if protocol == "external":
        extra["is_test"] = generator(seed).random(len(DATA.links)) < 0.3
    return next(own.splitter(DATA, generator(seed), validation=0.2, **extra))


def with_test_links_moved(roles, rng):
    """Return the dataset with its test links on other pairs, and the roles of its links."""
    tested = roles.links == Role.TEST
    free = ~DATA.matrix().astype(bool)
    if roles.rows is not None:
        free &= (roles.rows == Role.TEST)[:, None]
    if roles.columns is not None:
        free &= roles.columns == Role.TEST
    links = DATA.links.copy()
    links[tested] = rng.permutation(np.argwhere(free))[: tested.sum()]
    order = np.lexsort(links.T[::-1])
    return replace(DATA, links=links), replace(roles, links=roles.links[order])


def seen(dataset, roles: Assignment, options):
    """Return all that a model can read of a fold, apart from the negatives."""
    fold = make_fold(dataset, roles, options, 0, 0, FoldRule())
    view = fold.view(dataset.side, dataset.side.available)
    held = view.for_selection()
    return [
        *(view.shape, view.positives, view.links, held.positives, fold.rng().random(3)),
        held.validation_pairs[held.validation_labels],
        *(part for name in view.side.available for part in view.side.stored[name].hashed()),
    ]


@pytest.mark.parametrize("protocol", PROTOCOLS)
@given(seed=st.integers(0, 2**31), drop_links=st.sampled_from([0, 0.3]))
def test_moving_the_test_links_changes_nothing_in_the_view(protocol, seed, drop_links):
    second = {"test_dataset": "second"} if protocol == "external" else {}
    options = SplitOptions(
        dataset="data", protocol=protocol, seed=seed, drop_links=drop_links, **second
    )
    roles = roles_under(protocol, seed)
    moved, its_roles = with_test_links_moved(roles, generator(seed, "move"))
    assert as_set(moved.links) != as_set(DATA.links)
    assume((its_roles.without_restated(moved).links == Role.TEST).any() or protocol in PAPERS)
    np.testing.assert_equal(seen(moved, its_roles, options), seen(DATA, roles, options))

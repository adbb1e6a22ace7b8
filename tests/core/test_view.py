"""What a model can and cannot see."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import cdabench
from cdabench.arrays import pair_order
from cdabench.protocols.assignment import Assignment, Role
from cdabench.protocols.fold import Labelled

KINDS = {
    "circrnas": ("gip", "jaccard", "cosine", "functional", "integrated"),
    "diseases": ("gip", "jaccard", "cosine", "semantic", "integrated"),
}


@pytest.fixture(scope="module")
def fold(demo):
    return cdabench.split(demo, "5fold").folds[0]


def test_other_test_links_change_nothing_but_negatives_that_they_displace(demo, fold):
    rng = np.random.default_rng(0)
    others = rng.permutation(np.argwhere(~demo.matrix()))[:100]
    links = np.concatenate([fold.train.links, fold.validation.links, others])
    roles = np.repeat(list(Role)[:3], [len(fold.train.links), len(fold.validation.links), 100])
    order = pair_order(links)
    twin = Assignment(roles[order]).fold(
        replace(demo, links=links[order], pmids=None, years=None), seed=fold.seed
    )

    first, second = (each.view(demo.side, demo.side.available) for each in (fold, twin))
    assert np.array_equal(first.links, second.links)
    for side, kinds in KINDS.items():
        for kind in kinds:
            assert np.array_equal(*(getattr(v, side).similarity(kind) for v in (first, second)))
    assert np.array_equal(*(v.validation_pairs[v.validation_labels] for v in (first, second)))
    assert pickle.dumps(first.side) == pickle.dumps(second.side)
    assert fold.rng().random() == twin.rng().random()
    shared = set(map(tuple, first.negatives.tolist())) & set(map(tuple, second.negatives.tolist()))
    assert len(shared) > 0.95 * len(first.negatives)


def test_nothing_reachable_from_a_view_depends_on_the_test_part(demo, fold):
    blind = replace(fold, test=Labelled(fold.test.negatives[:3], fold.test.links[:3]))
    first, second = (each.view(demo.side, demo.side.available) for each in (fold, blind))
    assert pickle.dumps(first) == pickle.dumps(second)


def test_rows_and_columns_are_shuffled_with_their_side_inputs(demo, fold):
    view = fold.view(demo.side, demo.side.available)
    rows, columns = fold.shuffle()
    assert abs(np.corrcoef(rows, np.arange(len(rows)))[0, 1]) < 0.2
    assert np.array_equal(np.argwhere(fold.restore(view.links)), fold.train.links)
    assert np.array_equal(view.names.circrnas, demo.circrnas[rows])
    assert np.array_equal(view.host_genes, demo.side.host_genes[rows])
    assert np.array_equal(view.semantics, demo.side.semantics[np.ix_(columns, columns)])
    original = {(rows[c], m) for c, m in view.mirnas.circrna_mirna}
    assert original == set(map(tuple, demo.side.mirnas.circrna_mirna))
    assert {(n, columns[d]) for n, d in view.lncrnas.lncrna_disease} == set(
        map(tuple, demo.side.lncrnas.lncrna_disease)
    )
    assert np.array_equal(view.positives, np.argwhere(view.links))


def test_undeclared_inputs_are_absent(demo, fold):
    view = fold.view(demo.side, ["names"])
    assert view.side.available == ("names",)
    with pytest.raises(cdabench.ModelError, match="Add 'host_genes'"):
        _ = view.host_genes
    with pytest.raises(cdabench.ModelError, match="semantics"):
        view.circrnas.similarity("integrated")


def test_a_view_is_read_only(demo, fold):
    view = fold.view(demo.side, demo.side.available)
    arrays = [view.links, view.positives, view.negatives, view.validation_labels, view.semantics]
    arrays += [view.circrnas.similarity("gip"), view.circrnas.links.data, view.names.diseases]
    assert not any(array.flags.writeable for array in arrays)

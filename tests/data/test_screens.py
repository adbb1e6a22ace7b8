"""The input ``screens`` shows a model only what its fold's training papers allow."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import cdabench
from cdabench.dataset.inputs import Papers
from cdabench.dataset.screens import Screen, Screens
from cdabench.importing.supply import find_inputs
from cdabench.testing import measure_fold, synthetic_dataset

SITES = np.array(["stomach", "liver", "stomach"], dtype=object)
# Rows 0 and 1 are of one gene.
FAMILIES = np.array([0, 0, 1, 2])


def table(screen, training, held_out):
    """The screen found row 0, and so row 1's gene, and row 2."""
    own, of_gene = np.array([[0, 0], [2, 0]]), np.array([[0, 0], [1, 0], [2, 0]])
    papers = Papers(np.array(training).reshape(-1, 2), np.array(held_out, dtype=int))
    return Screens([screen], own, of_gene, FAMILIES, SITES).for_training(papers)


def test_a_hit_counts_for_its_circrna_and_its_gene_at_its_site():
    shown = table(Screen("PMID 50", "stomach", (50,), 50), [[3, 50]], [40, 60])
    assert shown.values.tolist() == [[2, 0, 2], [1, 0, 1], [2, 0, 2], [0, 0, 0]]
    turned = shown.take(np.array([3, 1]), np.array([1, 2]))
    assert turned.values.tolist() == [[0, 0], [0, 1]]
    assert [turned.sources(1, 1), turned.sources(1, 0), turned.sources(0, 1)] == [
        ("PMID 50",),
        (),
        (),
    ]


@pytest.mark.parametrize(
    ("papers", "training", "held_out", "is_shown"),
    [
        ((50,), [10], [50, 60], False),  # Its paper is held out.
        ((50,), [50], [40, 50], False),  # Only a part of its paper is.
        ((50,), [10], [40], False),  # Its paper may report a held-out link again.
        ((50,), [10], [60], True),  # It is older than every held-out link.
        ((50,), [50], [0, 60], False),  # A held-out link has no paper.
        ((45, 50), [50], [40], False),  # It may be from either of two papers.
        ((), [50], [40], False),  # Its paper is unknown.
        ((), [10], [60], True),
        ((50,), [10], [], True),  # Nothing is held out, as in `predict`.
    ],
)
def test_which_screens_a_fold_allows(papers, training, held_out, is_shown):
    shown = table(Screen("", "stomach", papers, 50), [[3, pmid] for pmid in training], held_out)
    assert shown.values.any() == is_shown


def test_a_hit_that_its_own_paper_confirmed_is_left_out_for_its_whole_gene():
    shown = table(Screen("", "stomach", (50,), 50), [[1, 50]], [60])
    assert shown.values[:, 0].tolist() == [0, 0, 2, 0]


def telling(dataset):
    """Give each paper a screen that lists exactly its own links."""
    cells = np.column_stack([dataset.pmids, dataset.links[:, 1]])
    found, number = np.unique(cells, axis=0, return_inverse=True)
    screens = [Screen(f"PMID {x}", dataset.diseases[j], (x,), x) for x, j in found.tolist()]
    hits = np.column_stack([dataset.links[:, 0], number])
    return Screens(screens, hits, hits, np.arange(dataset.shape[0]), dataset.diseases)


@pytest.mark.parametrize(
    "protocol", ["5fold", "by-study", "temporal", "cold-circrna", "cold-disease"]
)
def test_screens_that_list_every_link_show_no_link_in_any_view(protocol):
    dataset = synthetic_dataset(90, 18, 200)
    side = cdabench.SideInputs.of({"screens": telling(dataset)}, dataset.shape)
    assert not side["screens"].values.any()
    no_link = np.empty((0, 2), dtype=int)
    unfiltered = side.for_training(Papers(no_link, no_link[:, 0]))["screens"].values
    assert np.array_equal(unfiltered > 0, dataset.matrix())
    for fold in cdabench.split(dataset, protocol, repeats=1).folds:
        view = fold.view(side, ["screens"])
        assert not view.side["screens"].values.any()
        assert b"PMID" not in pickle.dumps(view)


def with_screens(dataset):
    return replace(dataset, side=find_inputs(dataset, ["screens"], {}).side)


def test_a_dataset_without_papers_gets_no_screens(real_data):
    assert "screens" not in with_screens(real_data("circfunbase")).side


def test_holding_papers_out_removes_the_false_gain_of_the_real_screens(real_data):
    split = cdabench.split("circr2disease-v2", "development")
    dataset = with_screens(split.dataset)
    no_link = np.empty((0, 2), dtype=int)

    def mean(folds):
        return np.mean([measure_fold("circrank", dataset, fold)["matched_auc"] for fold in folds])

    leaking = (replace(fold, papers=Papers(no_link, no_link[:, 0])) for fold in split.folds)
    assert mean(split.folds) < 0.6 < 0.62 < mean(leaking)


def test_circrank_cites_a_screen(real_data):
    found = cdabench.predict(
        "circrank", "circr2disease-v2", disease="gastric cancer", databases=(), backtest=False
    )
    cited = r"an earlier screen found .* in tumours of the stomach \((?:PMID|GEO) "
    assert found.reasons.str.contains(cited).any()

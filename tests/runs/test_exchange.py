"""``splits`` and ``evaluate``."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import cdabench
from cdabench.arrays import renumber, sort_pairs
from cdabench.importing.limits import LIMITS
from cdabench.model_files import score_files
from cdabench.workflows.split_folders import labels_of

SMALL = cdabench.testing.synthetic_dataset(30, 12, 50)


def read_scores(path, fold):
    training = renumber(fold.train.links, *fold.shuffle())
    return fold.restore(score_files.read_scores(path, labels_of(fold), training))


FOLD, OTHER_FOLD = cdabench.split(SMALL, "5fold").folds[:2]


def gip_rls(links):
    def smoothed(rows):
        kernel = np.exp(-cdist(rows, rows, "sqeuclidean") / rows.sum(axis=1).mean())
        return kernel @ np.linalg.solve(kernel + np.eye(len(rows)), rows)

    return (smoothed(links) + smoothed(links.T).T) / 2


def test_gip_rls_computed_elsewhere_gets_the_metrics_of_run(cli, tmp_path, real_data):
    cli("splits", "--dataset", "circr2disease", "--protocol", "5fold", "--output", "folds")
    for number, folder in enumerate(sorted((tmp_path / "folds").glob("*/"))):
        assert {path.stem for path in folder.iterdir()} == {
            "links",
            "profiles",
            "positives",
            "negatives",
            "validation",
        }
        links = pd.read_csv(folder / "links.csv", index_col=0)
        scores = pd.DataFrame(gip_rls(links.to_numpy()), links.index, links.columns)
        (scores.stack() if number % 2 else scores).to_csv(folder / "scores.csv")
    elsewhere, *controls = json.loads(cli("evaluate", "folds", "--name", "=mine", "--json").stdout)
    (here,) = cdabench.run_records("gip-rls", "circr2disease", controls=False)
    for name, metric in here.metrics.items():
        assert elsewhere["metrics"][name]["folds"] == pytest.approx(metric.folds, abs=1e-6)
    assert "null-orphan" in [each["model"] for each in controls]
    board = cdabench.leaderboard(official=False)
    assert set(board.label[board["rank"].notna()]) == {"gip-rls", "=mine [elsewhere]"}


def test_the_files_hold_the_view_and_no_test_link(tmp_path, demo):
    first, *_ = cdabench.write_splits(
        "demo", "by-study", tmp_path / "out", inputs=demo.side.available, repeats=1
    )
    fold = cdabench.split(demo, "by-study").folds[0]
    view = fold.view(demo.side, demo.side.available)
    links = pd.read_csv(first / "links.csv", index_col=0)
    assert np.array_equal(
        np.argwhere(fold.restore(links.to_numpy())), sort_pairs(fold.fitted.links)
    )
    assert pd.read_csv(first / "validation.csv").empty
    links = pd.read_csv(first / "selection/links.csv", index_col=0)
    assert np.array_equal(np.argwhere(fold.restore(links.to_numpy())), fold.train.links)
    assert pd.read_csv(first / "selection/validation.csv").label.sum() == len(fold.validation.links)
    assert np.array_equal(pd.read_csv(first / "semantics.csv", index_col=0), view.semantics)
    assert list(pd.read_csv(first / "host_genes.csv").host_gene) == list(view.host_genes)
    assert len(pd.read_csv(first / "lncrna_disease.csv")) == len(view.lncrnas.lncrna_disease)
    with pytest.raises(cdabench.InputError, match="not empty"):
        cdabench.write_splits("demo", "5fold", tmp_path / "out")


def frame(fold=FOLD, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=fold.shape), *labels_of(fold))


@given(
    seed=st.integers(0, 99),
    layout=st.sampled_from(
        ["matrix", "transposed", "no corner", "pairs", "numbered pairs", "score first"]
    ),
    dialect=st.sampled_from([(",", "."), (";", ","), ("\t", ".")]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    title=st.sampled_from(["", "My scores\n\n"]),
)
def test_any_layout_gives_the_same_scores(tmp_path_factory, seed, layout, dialect, encoding, title):
    scores = frame(seed=seed)
    mixed = scores.sample(frac=1, random_state=seed).iloc[:, ::-1]
    table = {
        "transposed": mixed.T,
        "pairs": mixed.stack(),
        "score first": mixed.stack().reset_index(name="Score").iloc[:, ::-1].assign(note=1),
        "numbered pairs": mixed.stack().reset_index(),
    }.get(layout, mixed)
    text = table.to_csv(
        sep=dialect[0], decimal=dialect[1], index_label=False if layout == "no corner" else None
    )
    path = tmp_path_factory.mktemp("scores") / "scores.csv"
    path.write_text(title + text, encoding=encoding)
    assert np.array_equal(read_scores(path, FOLD), FOLD.restore(scores.to_numpy()))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (frame().iloc[1:], "lacks .* scores, such as c1_"),
        (frame().assign(extra=1.0), "'extra' is an extra"),
        (frame().mask(frame() > 2), "not a finite number"),
        (frame().mask(frame() > 2, np.inf), "not a finite number"),
        (frame(OTHER_FOLD), "another fold or split"),
        (pd.concat([frame(), frame(seed=1)]), "a second score"),
        (pd.DataFrame(frame().to_numpy()), "none of the labels"),
    ],
)
def test_wrong_scores_are_errors(table, message, tmp_path):
    table.to_csv(tmp_path / "scores.csv")
    with pytest.raises(cdabench.DataError, match=message):
        read_scores(tmp_path / "scores.csv", FOLD)


def test_a_missing_fold_or_changed_split_records_nothing(tmp_path, workspace):
    cdabench.write_splits("demo", "temporal", tmp_path / "out")
    with pytest.raises(cdabench.DataError, match="needs one file of scores"):
        cdabench.evaluate(tmp_path / "out", "mine")
    manifest = tmp_path / "out" / "split.json"
    manifest.write_text(manifest.read_text().replace("1024", "7"))
    with pytest.raises(cdabench.DataError, match="not the split"):
        cdabench.evaluate(tmp_path / "out", "mine")
    assert not (workspace / "records").exists()


@pytest.mark.parametrize("inputs", [(), ("names",)])
def test_folds_written_without_mesh_are_evaluated_with_it(inputs, demo, tmp_path):
    offline = replace(demo, side=replace(demo.side, semantics=None))
    (folder,) = cdabench.write_splits(
        offline, "temporal", tmp_path / "out", repeats=1, inputs=inputs
    )
    frame(cdabench.split(demo, "temporal").folds[0]).to_csv(folder / "scores.csv")
    assert cdabench.evaluate(tmp_path / "out", "mine").status[0] == "finished"


@pytest.mark.parametrize("listed", [False, True])
def test_scores_may_be_as_large_as_the_split_needs(listed, tmp_path, monkeypatch):
    for name in ("bytes", "rows", "cells"):
        monkeypatch.setitem(LIMITS, name, 1000)
    fold = cdabench.split(cdabench.testing.synthetic_dataset(600, 100, 900), "5fold").folds[0]
    scores = frame(fold)
    (scores.stack() if listed else scores).to_csv(tmp_path / "scores.csv", encoding="utf-16")
    assert np.array_equal(
        read_scores(tmp_path / "scores.csv", fold), fold.restore(scores.to_numpy())
    )

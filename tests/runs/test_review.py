"""``review`` on the files that papers ship, and the ceiling."""

import json

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import cdabench
from cdabench.metrics.evaluation import ceiling

pytestmark = pytest.mark.usefixtures("real_data")


def verdicts(dataset, files):
    return {row["file"]: row["leaks"] for row in cdabench.review(dataset, files)["files"]}


def test_a_referee_gets_the_leaks_the_ceiling_and_a_paragraph(cli, mirror, workspace):
    files = [*sorted(mirror.glob("*/MHDA/*/data/*.mat")), *mirror.glob("*/ES-NMGCDA/**/MeSH*.mat")]
    words = ["review", "--dataset", "circr2disease", "--claimed", "AUC=0.9633", *files]
    found = json.loads(cli(*words, "--json").stdout)
    assert [row["leaks"] for row in found["files"]] == [True, True, False]
    assert found["files"][0]["alone"]["auc"] > 0.9 > found["files"][2]["alone"]["auc"]
    assert found["controls"]["null-orphan"]["auc"] == pytest.approx(0.884, abs=0.001)
    assert found["ceiling"]["auc"] == pytest.approx(0.953, abs=0.002)
    assert found["ceiling"]["auc_80_20"] == pytest.approx(0.974, abs=0.002)
    assert "unlikely under this protocol" in found["paragraph"]
    assert "do not show how any figure arose" in found["paragraph"]
    assert not workspace.exists()


def test_the_other_papers_files(mirror):
    folder = next(mirror.glob("*/GraphCDA/*/datasets"))
    expected = {"d_d.csv": True, "funicircRNA.csv": True, "disease semantic similarity.csv": False}
    assert verdicts(folder / "c_d.csv", [folder / name for name in expected]) == expected
    found = verdicts("circr2disease-585", sorted(mirror.glob("*/AE-RF/**/*.txt")))
    assert list(found.values()) == [False, True, True]


def test_the_order_of_rows_counts_only_where_it_follows_the_diseases(demo, tmp_path, cli):
    order = np.argsort(demo.matrix().argmax(axis=1), kind="stable")
    np.save(tmp_path / "sorted.npy", demo.matrix()[order])
    assert "order of the file's rows alone" in " ".join(
        cli("review", "--dataset", "sorted.npy").stdout.split()
    )
    assert cdabench.review(demo)["row_order"]["auc"] < 0.65
    with pytest.raises(cdabench.InputError, match="from 0 to 1, not '97'"):
        cdabench.review(demo, claimed={"auc": "97"})


def test_the_ceiling_is_the_auc_of_the_told_scorer(demo):
    fold = cdabench.split(demo).folds[0]
    trained, tested = (
        cdabench.incidence(x.links, demo.shape).toarray() for x in (fold.train, fold.test)
    )
    counted = fold.candidates() | (tested > 0)
    alike = (trained[:, None] == trained).all(axis=2) * 1.0
    scores = alike @ tested / np.maximum(alike @ counted, 1)
    assert ceiling([fold]).auc == pytest.approx(roc_auc_score(tested[counted], scores[counted]))


def test_a_similarity_that_only_the_probe_catches_leaks(cli, cases):
    files = [cases / f"best_match_{name}.csv" for name in ("functional", "disease_groups")]
    printed = cli("review", "--dataset", cases / "best_match_links.csv", *files).stdout
    header, *rows = (line.split() for line in printed.splitlines() if line.strip("- "))
    assert header[2:4] == ["screen", "probe"]
    assert [row[1] for row in rows[:2]] == ["LEAKS", "unverified"]
    assert float(rows[0][2]) == pytest.approx(0.84, abs=0.02)


def test_a_file_that_passes_is_called_unverified_beside_its_figures(demo, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.3, demo.shape)
    np.save(tmp_path / "planted.npy", (demo.matrix() + noise)[:, :-1])
    found = cdabench.review(demo, [tmp_path / "planted.npy"])
    (file,) = found["files"]
    assert not file["leaks"]
    assert file["probe"]["low"] > 0.6
    for words in ("is unverified", f"{file['probe']['matched_auc']:.3f}", "AUC is high"):
        assert words in found["paragraph"]

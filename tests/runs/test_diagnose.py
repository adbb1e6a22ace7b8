"""``diagnose`` tells apart models whose faults and skills are known."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import cdabench
from cdabench.testing import synthetic_dataset
from cdabench.workflows.diagnose.shortcuts import degrees

SPARSE = synthetic_dataset(900, 12, 1200, name="sparse")
PLANTED = [f"synthetic disease {number:05d}" for number in (0, 1, 6, 7)]


class Planted(cdabench.Model):
    """It knows the themes of demo's host genes, but only for four diseases."""

    name = "planted"
    inputs = ("host_genes", "names")

    def score(self, view, rng):
        themes = np.array([int(gene[-5:]) % 6 for gene in view.side.host_genes])
        own = np.array([int(x[-5:]) % 6 if x in PLANTED else -1 for x in view.names.diseases])
        return (themes[:, None] == own) + rng.random(view.shape) / 2


def diagnosed(model, dataset=SPARSE, protocol="temporal", **options):
    options = {"repeats": 1, "controls": False, "jobs": 1} | options
    record = cdabench.run_records(model, dataset, protocol, **options)[0]
    return record, cdabench.diagnose(record)


def groups(diagnosis):
    return {(row["by"], row["group"]): row for row in diagnosis.to_dict()["groups"]}


def test_a_popularity_scorer_is_explained_by_popularity():
    _, found = diagnosed("null-popularity")
    traits = found.to_dict()["shortcuts"]
    assert traits["disease popularity"] == pytest.approx({"variance": 1, "auc": 0.5})
    assert traits["empty rows"]["variance"] < 0.01
    assert groups(found)["links", "all"]["ties"] == pytest.approx(1)
    assert "only_degrees" in found.findings
    assert not {"cold_links", "some_diseases", "above_chance"} & set(found.findings)


def test_a_links_only_model_fails_on_cold_links():
    _, found = diagnosed("gip-rls")
    rows = groups(found)
    assert rows["links", "cold"]["ties"] == pytest.approx(1)
    assert rows["links", "warm"]["low"] > 0.6
    assert "cold_links" in found.findings
    assert not {"only_degrees", "some_diseases"} & set(found.findings)
    gains = {row["input"]: row for row in found.to_dict()["inputs"]}
    assert gains["host_genes"]["low"] > 0.05
    assert abs(gains["semantics"]["gain"]) < 0.05
    assert "names" not in gains


def test_a_planted_signal_is_found_in_its_diseases():
    _, found = diagnosed(Planted, protocol="by-study")
    by_disease = {name: row for (by, name), row in groups(found).items() if by == "disease"}
    del by_disease["all others"]
    strong = {name for name, row in by_disease.items() if row["low"] > 0.65}
    assert strong == set(PLANTED) & set(by_disease) != set()
    assert all(name in found.findings["some_diseases"] for name in strong)
    assert not {"only_degrees", "cold_links"} & set(found.findings)


def test_the_figures_agree_with_the_record_and_with_scikit_learn():
    record, found = diagnosed("gene-votes")
    rows = groups(found)
    # Every host gene is known, so this group is summed anew from all test links.
    for key in ("matched_auc", "low", "high"):
        assert rows["host gene", "known"][key] == pytest.approx(rows["links", "all"][key], abs=2e-3)
    assert rows["host gene", "known"]["matched_auc"] == pytest.approx(
        record.mean("matched_auc"), abs=1e-5
    )

    (fold,) = cdabench.load_split(record).folds
    scores, is_empty = cdabench.load_scores(record.id), degrees(fold)[0] == 0
    aucs, sizes = [], []
    for chosen in (is_empty, ~is_empty):
        links = scores[tuple(fold.test.links[chosen[fold.test.links[:, 0]]].T)]
        unknown = scores[fold.candidates() & chosen[:, None]]
        labels = np.arange(len(links) + len(unknown)) < len(links)
        aucs.append(roc_auc_score(labels, np.append(links, unknown).round(9)))
        sizes.append(len(links))
    held_equal = found.to_dict()["shortcuts"]["empty rows"]["auc"]
    assert held_equal == pytest.approx(np.average(aucs, weights=sizes))


def test_the_inputs_are_judged_without_the_test_links():
    later = SPARSE.years >= 2018
    rng = np.random.default_rng(0)
    links = SPARSE.links.copy()
    # Only circRNAs with one link get another disease, so that no link is repeated.
    moved = later & (np.bincount(links[:, 0])[links[:, 0]] == 1)
    links[moved, 1] = rng.integers(12, size=moved.sum())
    first, second = (
        diagnosed("gip-rls", replace(SPARSE, links=own, cutoff=2018))[1].to_dict()
        for own in (SPARSE.links, links)
    )
    assert first["groups"] != second["groups"]
    assert first["inputs"] == second["inputs"] != []
    assert first["inputs_judged_on"] == "development"


def test_a_users_model_is_judged_on_its_own_development_run():
    record, found = diagnosed(Planted)
    assert found.to_dict()["inputs_added_to"] is None
    early, _ = diagnosed(Planted, protocol="development")
    base = cdabench.diagnose(record).to_dict()["inputs_added_to"]
    assert base == pytest.approx(early.mean("matched_auc"), abs=0.01)


@pytest.mark.parametrize("protocol", ["5fold", "cold-disease"])
def test_a_dataset_without_dates_is_judged_on_validation_links(protocol):
    _, found = diagnosed("gip-rls", replace(SPARSE, pmids=None, years=None), protocol)
    assert found.to_dict()["inputs_judged_on"] == "validation"
    assert "What an input adds" in repr(found)


def test_the_command_shows_the_leader_and_writes_every_test_link(cli, tmp_path):
    both = cdabench.run_records(["gip-rls", "gene-votes"], "demo", folds=3, controls=False)
    printed = json.loads(cli("diagnose", "GIP-RLS", "--json", "--output", "links.csv").stdout)
    assert printed["leader"] == "gene-votes"
    assert printed["groups"][0]["leader_matched_auc"] == both[1].mean("matched_auc")
    assert all(row["leader_matched_auc"] is not None for row in printed["groups"])
    table = pd.read_csv(tmp_path / "links.csv")
    assert len(table.drop_duplicates(["circrna", "disease"])) == len(table) == 720
    assert table["rank"].between(1, table.candidates + 1).all()
    assert "Run the model here first" in cli("diagnose", "mhda", code=2).stderr


def test_on_real_data_gip_rls_lacks_cold_links_and_needs_host_genes(real_data):
    _, found = diagnosed("gip-rls", "circr2disease-v2", repeats=None)
    assert {"cold_links", "use_host_genes"} <= set(found.findings)
    assert groups(found)["host gene", "known"]["leader_matched_auc"] > 0.5

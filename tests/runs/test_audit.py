"""The audit."""

import json

import numpy as np
import pytest

import cdabench
from cdabench.metrics.evaluation import evaluate_fold
from cdabench.protocols.mistakes import Mistake, Mistakes
from cdabench.records.record_files import read_records, write_record


def test_full_matrix_kernels_give_gip_rls_the_published_auc(cli, real_data, workspace):
    before = cli("leaderboard", "--json").stdout
    result = cli("audit", "--model", "gip-rls", "--dataset", "circr2disease", "--json")
    auc = {row["condition"]: row["auc"] for row in json.loads(result.stdout)}
    assert auc["similarities from the full matrix"] == pytest.approx(0.96, abs=0.02)
    assert auc["safe"] == pytest.approx(0.624, abs=0.04)
    assert auc["test links left in the graph"] > 0.95
    assert auc["training links scored"] > auc["safe"] + 0.2
    assert auc["file's row order kept"] == pytest.approx(auc["safe"])
    assert auc["null-orphan"] > 0.85
    assert "These mistakes inflate its AUC" in " ".join(result.stderr.split())
    assert cli("leaderboard", "--json").stdout == before
    assert not (workspace / "mlflow.db").exists()

    for record in read_records(workspace / "audits"):
        if record.mistake:
            write_record(record, workspace / "records")
    assert cdabench.leaderboard(official=False).empty


class Opportunist(cdabench.Model):
    """Copies neighbouring rows, and memorises the validation links."""

    name = "opportunist"

    def score(self, view, rng):
        scores = sum(np.roll(view.links, k, axis=0) / abs(k) for k in range(-20, 21) if k)
        scores[tuple(view.validation_pairs[view.validation_labels].T)] = 99
        return scores


def test_row_order_and_picking_on_test_reach_a_model(real_data):
    dataset = real_data("circr2disease-585")
    fold = cdabench.split(dataset, "5fold").folds[0]
    order = np.argsort(dataset.file_rows), np.argsort(dataset.file_columns)

    def auc(*made):
        mistakes = Mistakes(made, order)
        used = mistakes.reorder(fold)
        scores = Opportunist().score(mistakes.leak(used.view(dataset.side, ()), used), None)
        return evaluate_fold(used.restore(scores), *mistakes.measured_on(fold)).metrics["auc"]

    assert auc(Mistake.FILE_ORDER) > auc() + 0.05
    assert auc(Mistake.PICKED_ON_TEST) == 1


class NeedsTwoLeaks(cdabench.Model):
    """Knows its training links, and those in both the graph and the validation pairs."""

    name = "needs-two-leaks"
    published = (cdabench.Published({"auc": 0.99}, "demo", "5-fold"),)

    def score(self, view, rng):
        scores = np.zeros(view.shape)
        scores[tuple(np.concatenate([view.positives, view.validation_pairs]).T)] = 1
        return scores * view.links


def test_the_audit_finds_the_smallest_set_that_reaches_a_published_figure():
    found = cdabench.audit(NeedsTwoLeaks, "demo")
    pair = "test links left in the graph + epoch and threshold picked on test"
    assert list(found.condition[found.auc == 1]) == ["all of these mistakes", pair]
    assert f"with {pair.replace('+', 'and')} (1.000). That describes" in found.attrs["summary"]


class Voter(cdabench.Model):
    name = "voter"
    inputs = ("alike",)

    def score(self, view, rng):
        values = view.side["alike"].values
        return values @ (values.T @ view.links)


def test_a_run_with_a_users_input_is_never_called_safe(real_data, cases):
    links = cases / "best_match_links.csv"
    noise = np.random.default_rng(0).random((80, 4))
    for alike, condition, words in (
        (noise, "with unverified inputs", "the screen can miss a leak in alike"),
        (cases / "best_match_functional.csv", "leaking inputs shuffled", "it alone predicts"),
    ):
        found = cdabench.audit(Voter, links, inputs={"alike": alike})
        assert found.condition[0] == condition
        assert words in found.attrs["summary"]
        assert "safe" not in " ".join([found.attrs["summary"], *found.condition, *found.kind])

"""The leaderboard and ``compare``."""

import csv
import io
import json
from datetime import timedelta

import numpy as np
import pytest
from scipy.stats import t as student

import cdabench
import faulty
from calibration import record_of
from cdabench import split
from cdabench.records.schema import Resamples
from cdabench.reports.board import make_boards
from cdabench.reports.leaderboard import tables_of
from cdabench.stats import estimate
from published_records import copy

NASTY = "=1+1 | <b>x</b> $y_1$ [a](b) \x1b[31m"


@pytest.fixture(scope="module")
def records():
    setting = split("demo", "by-study", repeats=1)
    models = [faulty.Votes(), faulty.Votes(power=1.0001), faulty.Backwards(), "null-orphan"]
    return [record_of(model, setting) for model in models]


def text(form="table", **options):
    return cdabench.render_leaderboard(cdabench.leaderboard_tables(**options), form)


def changed(record, **fields):
    later = {"id": record.id + "-x", "created": record.created + timedelta(hours=1)}
    return record.model_copy(update=later | fields)


def test_the_board_says_what_can_and_cannot_be_told_apart(records, save):
    save(*records)
    prose = " ".join(text().split())
    assert "demo (synthetic), by-study" in prose
    assert "Below chance: backwards." in prose
    assert "cannot be told apart from votes" in prose
    board = cdabench.leaderboard().set_index("label")
    assert board.p_leader["backwards"] < 0.001
    assert board["rank"]["backwards"] == 3
    assert board["rank"].isna()["null-orphan"]
    assert board.low["votes"] < board.matched_auc["votes"] < board.high["votes"]


def test_only_comparable_finished_runs_share_a_table(records, save):
    votes = records[0]
    save(votes, changed(votes, status="failed", error="Oops.", metrics={}, resamples={}))
    assert list(cdabench.leaderboard().id) == [votes.id]
    save(
        changed(records[1], metrics_version=0),
        record_of(faulty.Votes, split("demo", seed=1)),
    )
    assert [len(table.rows) for table in cdabench.leaderboard_tables()] == [1, 1, 1]
    assert len(cdabench.leaderboard(protocol="5FOLD", dataset="Demo")) == 1


def test_a_damaged_record_is_named_and_skipped(records, save, workspace, cli):
    save(*records)
    (workspace / "records" / "cut.json").write_text(records[0].model_dump_json()[:500])
    (workspace / "records" / "newer.json").write_text('{"format": 99}')
    result = cli("leaderboard", "--format", "json", "--sort", "AUPR")
    assert "cut.json is damaged" in result.stderr
    assert "Upgrade cdabench" in result.stderr
    aupr = [row["metrics"]["aupr"]["mean"] for row in json.loads(result.stdout) if row["rank"]]
    assert len(aupr) == 3
    assert aupr == sorted(aupr, reverse=True)


@pytest.mark.parametrize(
    "damage",
    [
        lambda record: record["split"]["facts"].clear(),
        lambda record: record["split"]["facts"].pop("largest_paper_share"),
        lambda record: record["split"]["options"].pop("dataset"),
        lambda record: record["split"]["options"].update(read_options="x"),
        lambda record: record["dataset"]["counts"].clear(),
        lambda record: record["metrics"].clear(),
        lambda record: record["resamples"]["papers"].update(packed="AAAAAAAA"),
    ],
)
def test_damage_inside_a_record_is_noticed(damage, records, save, workspace, caplog):
    save(records[1])
    record = records[0].model_dump(mode="json")
    damage(record)
    (workspace / "records" / "edited.json").write_text(json.dumps(record))
    assert list(cdabench.leaderboard().id) == [records[1].id]
    assert "edited.json is damaged" in caplog.text


def test_different_data_of_one_name_get_different_titles(records, save):
    dataset = records[0].dataset.model_copy(update={"fingerprint": "abcdef0123"})
    save(records[0], changed(records[0], dataset=dataset))
    titles = {table.dataset.name for table in cdabench.leaderboard_tables()}
    assert titles == {"demo (abcdef)", f"demo ({records[0].dataset.fingerprint[:6]})"}


def test_names_stay_text(records, save):
    save(changed(records[0], model=records[0].model.model_copy(update={"name": NASTY})))
    assert next(csv.DictReader(io.StringIO(text("csv"))))["model"] == "'" + NASTY
    assert json.loads(text("json"))[0]["model"] == NASTY
    assert r"=1+1 \| \<b\>x\</b\> \$y_1\$ \[a\](b)" in text("markdown")
    assert "\x1b" not in text()
    assert max(map(len, text().splitlines())) <= 80


def test_compare_gives_the_paired_difference_and_methods(records, save, cli):
    save(*records)
    (row,) = json.loads(cli("compare", "Backwards", "votes", "--json").stdout)
    gap = records[2].mean("matched_auc") - records[0].mean("matched_auc")
    assert row["low"] < row["difference"] == pytest.approx(gap)
    assert row["high"] < 0
    assert row["verdict"] == "votes is ahead of backwards."
    assert f"{gap:+.3f}" in row["methods"]
    assert "cannot be told apart" in cdabench.compare("votes", records[1].id).verdict[0]


def test_runs_on_different_splits_are_not_compared(records, save):
    save(records[0], record_of(faulty.Backwards, split("demo")))
    with pytest.raises(cdabench.InputError, match="same data and split"):
        cdabench.compare("votes", "backwards")


def test_tiers_hold_the_models_that_cannot_be_told_apart(records, save):
    save(*records)
    board = cdabench.leaderboard().set_index("label")
    assert list(board.tier[board["rank"].notna()]) == [1, 1, 2]
    votes = board.loc["votes"]
    assert votes.warm_low < votes.matched_auc_warm < votes.warm_high
    assert "tier 2:" in text()


def test_skill_needs_a_lead_over_every_control(records, save):
    votes, twin, _, orphan = records
    save(votes)
    assert not cdabench.leaderboard().skill.any()
    save(orphan)
    assert list(cdabench.leaderboard().skill) == [True, False]
    save(changed(twin, model=twin.model.model_copy(update={"control": True, "name": "null-x"})))
    assert not cdabench.leaderboard().skill.any()
    assert "Not shown to beat the controls (null-x" in " ".join(text().split())


def test_a_run_is_printed_with_the_verdict_of_the_whole_board(records, save, workspace):
    save(*records)
    (whole,), (alone,) = cdabench.leaderboard_tables(), tables_of(records[2:3], workspace)
    assert alone.models == whole.models[2:]
    assert (alone.models[0].rank, alone.models[0].tier) == (3, 2)


def test_compare_takes_the_metrics_that_referees_ask_for(records, save, cli):
    save(*records)
    (row,) = json.loads(cli("compare", "votes", "backwards", "--metric", "AUPR", "--json").stdout)
    assert row["difference"] == pytest.approx(records[0].mean("aupr") - records[2].mean("aupr"))
    assert 0 < row["low"] < row["difference"] < row["high"]
    assert "average precision" in row["methods"]
    with pytest.raises(cdabench.InputError, match="metric with an interval"):
        cdabench.compare("votes", "backwards", metric="f1")


def test_the_ceiling_stands_beside_a_published_figure_that_passes_it(real_data, save):
    record = record_of("null-orphan", split("circr2disease"))
    assert record.split.facts["ceiling"] == pytest.approx(0.953, abs=0.006)
    for name, figure in (("high", 0.99), ("low", 0.9)):
        part = {"name": name, "control": False, "published": {"auc": figure}}
        part = record.model.model_copy(update=part | {"published_on_this_data": True})
        save(changed(record, model=part, id=name))
    assert "Published above that ceiling: high (0.990). " in " ".join(text(official=False).split())


def with_p_value(name, p, **model):
    """A run whose own test against chance has this p-value, by the t test of docs/statistics.md."""
    values = 0.5 + np.resize([-0.02, 0.02], 500)
    variance = 1.5 * values.var(ddof=1) * 20 / 19 + 2 * (0.5 / 720) ** 2
    record = copy(name, skill=0.5 + student.isf(p / 2, 19) * variance**0.5, **model)
    return record.model_copy(update={"resamples": {"papers": Resamples.pack(values, clusters=20)}})


def test_the_tests_against_chance_are_corrected_by_holms_method():
    models = map(with_p_value, "abcd", (0.005, 0.01, 0.03, 0.04), strict=True)
    controls = [with_p_value("x", 0.02, control=True), with_p_value("y", 0.3, control=True)]
    (board,) = make_boards([*models, *controls])
    # The factors are 4, 3, 2 and 1, and no value may fall below the one before it.
    assert [row.p_chance for row in board.models] == pytest.approx([0.02, 0.03, 0.06, 0.06])
    assert [row.verdict for row in board.models] == ["above chance"] * 2 + ["not shown"] * 2
    assert [row.p_chance for row in board.controls] == pytest.approx([0.04, 0.3])


@pytest.mark.parametrize("form", ["csv", "json"])
def test_downloads_give_each_interval_under_its_own_name(form):
    record = copy("gip-rls")
    written = cdabench.render_leaderboard(make_boards([record]), form)
    (row,) = json.loads(written) if form == "json" else csv.DictReader(io.StringIO(written))
    metrics = {"": "matched_auc", "warm_": "matched_auc_warm", "cold_": "matched_auc_cold"}
    given = [(float(row[f"{prefix}low"]), float(row[f"{prefix}high"])) for prefix in metrics]
    expected = [estimate(record, metric) for metric in metrics.values()]
    assert given == [(found.low, found.high) for found in expected]
    assert len(set(given)) == 3

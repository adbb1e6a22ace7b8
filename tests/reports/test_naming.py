"""Different code, and different data, never hide behind one name."""

import csv
import io

import pandas as pd
import pytest

import cdabench
import faulty
from cdabench.records.record_files import write_record
from cdabench_plugins.gip_rls import GipRls
from published_records import copy, ship


def signed(sign):
    class Signed(faulty.Votes):
        def score(self, view, rng):
            return sign * super().score(view, rng)

    return Signed


def run(model, dataset="demo", protocol="temporal"):
    return cdabench.run(model, dataset, protocol, controls=False).iloc[0]


def test_runs_with_other_code_all_show_and_are_named_alike_everywhere():
    first, flipped, restored = run(signed(1)), run(signed(-1)), run(signed(1))
    assert restored.id == first.id
    board = cdabench.leaderboard().set_index("label").matched_auc.to_dict()
    assert board == {each.label: each.matched_auc for each in (restored, flipped)}
    assert len(board) == 2
    assert set(cdabench.compare("votes", restored.label)["first"]) == set(board)


def test_a_subclass_neither_replaces_nor_passes_for_an_official_row(workspace, monkeypatch):
    class Flipped(GipRls):
        def score(self, view, rng):
            return -super().score(view, rng)

    ship(monkeypatch, copy("gip-rls"))
    own = run(Flipped, "demo", "5fold")
    run("gip-rls", "demo", "5fold")
    board = cdabench.leaderboard()
    assert dict(zip(board.label, board.official, strict=True)) == {
        "gip-rls": True,
        own.label: False,
    }
    assert own.label.startswith("gip-rls [code ")
    assert own.command is None
    with pytest.raises(cdabench.InputError, match="not the installed gip-rls"):
        cdabench.verify(workspace / "records" / f"{own.id}.json")


def test_the_same_model_with_other_figures_stands_beside_its_official_row(workspace, monkeypatch):
    official = copy("rwr", skill=0.4)
    ship(monkeypatch, official)
    drifted = {"id": "own", "key": "own", "metrics": copy("rwr").metrics}
    write_record(official.model_copy(update=drifted), workspace / "records")
    rows = cdabench.leaderboard().query("model == 'rwr'").set_index("id").label
    assert (rows[official.id], rows["own"][:9]) == ("rwr", "rwr [run ")


def test_a_failure_of_new_code_is_not_hidden_by_the_old_result(workspace):
    for record in (copy("mine"), copy("mine", error="It broke.", code="new")):
        later = record.created.replace(year=2100 + bool(record.error))
        write_record(record.model_copy(update={"created": later}), workspace / "records")
    assert list(cdabench.leaderboard().status) == ["finished", "skipped"]


def test_files_of_one_name_are_told_apart_in_every_output(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(folder, links):
        (tmp_path / folder).mkdir(exist_ok=True)
        pairs = {"circRNA": demo.circrnas[links[:, 0]], "disease": demo.diseases[links[:, 1]]}
        pd.DataFrame(pairs).to_csv(f"{folder}/links.csv", index=False)

    for folder, start in (("a", 0), ("b", 100), ("c", 0)):
        save(folder, demo.links[start:])
    (tmp_path / "all.toml").write_text(
        "models = ['null-random', 'null-orphan']\n"
        "datasets = ['a/links.csv', 'b/links.csv', 'c/links.csv']"
    )
    runs = cdabench.suite("all.toml").query("model == 'null-random'")
    assert list(runs.dataset) == ["a/links.csv", "b/links.csv", "c/links.csv"]
    report = cdabench.suite_frame(cdabench.suite_report("all.toml"))
    assert set(report.status) == {"finished"}

    save("b", demo.links[200:])
    cdabench.run(["null-random", "null-orphan"], "b/links.csv", controls=False)
    text = cdabench.render_leaderboard(cdabench.leaderboard_tables(), "csv")
    listed = {row["dataset"] for row in csv.DictReader(io.StringIO(text))}
    compared = cdabench.compare("null-random", "null-orphan").dataset
    compared = compared[compared.str.contains("links")]
    assert len(listed) == compared.nunique() == cdabench.leaderboard().dataset.nunique() == 3


def test_the_data_of_release_0_1_0_are_named_so_beside_todays(workspace):
    today = copy("rwr", dataset="links")
    earlier = today.dataset.model_copy(update={"fingerprint": "earlier"})
    for record in (
        today,
        copy("rwr", dataset="links").model_copy(update={"format": 1, "dataset": earlier}),
    ):
        write_record(record, workspace / "records")
    assert list(cdabench.leaderboard().dataset) == ["links", "links (release 0.1.0)"]

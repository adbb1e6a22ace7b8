"""The shipped records, and the boards that are rendered from them."""

import json
import runpy
from pathlib import Path

import pytest

import cdabench
import faulty
import golden
from cdabench.records.store import shipped_records, shipped_suites
from cdabench.suites.expansion import suite_jobs
from cdabench.suites.schema import read_suite

ROOT = Path(__file__).parents[1]


def test_the_committed_boards_are_what_the_records_render():
    texts = runpy.run_path(str(ROOT / "leaderboards/render.py"))["texts"]()
    stale = [name for name, text in texts.items() if (ROOT / name).read_text("utf-8") != text]
    assert stale == [], "run python leaderboards/render.py"


@pytest.mark.parametrize("suite", shipped_suites())
def test_each_run_of_a_suite_has_one_record_on_todays_data_and_split(suite, real_data):
    planned = [
        (job.part.label, job.split.dataset.fingerprint, job.split.fingerprint)
        for job in suite_jobs(read_suite(suite))
    ]
    records = shipped_records(suite)
    assert sorted((record.label, *record.table[:2]) for record in records) == sorted(planned)
    assert "failed" not in {record.status for record in records}


@pytest.mark.parametrize(
    "row",
    [
        ("gip-rls", "circr2disease", "5fold"),
        ("katzhcda", "circr2disease-v2", "by-study"),
        ("rnmflp", "circr2disease-v2", "temporal"),
    ],
    ids=" ".join,
)
def test_cheap_rows_rerun_to_the_same_figures(row, real_data):
    (record,) = (r for r in shipped_records() if (r.label, r.dataset.name, r.split.protocol) == row)
    assert cdabench.verify(record, tolerance=1e-4, jobs=1).agrees.all()


def test_an_own_run_is_ranked_among_the_official_ones(real_data, cli):
    assert max(map(len, cli("leaderboard").stdout.splitlines())) <= 80
    assert cdabench.leaderboard().protocol.nunique() > 1
    cdabench.run(faulty.Votes, "circr2disease-v2", "temporal", controls=False)
    board = cdabench.leaderboard().set_index("label")
    assert set(board.protocol) == {"temporal"}
    assert (board.official["mhda"], board.official["votes"]) == (True, False)
    assert board["rank"]["votes"] > 1


@pytest.mark.parametrize(("label", "part"), golden.variants().items(), ids=golden.variants())
def test_a_shipped_record_is_of_the_model_as_it_is_today(label, part):
    model = cdabench.get_model(part.name, **part.changed)
    if model.unavailable():
        pytest.skip("needs an extra")
    assert (part.version, part.params) == (model.version, model.model_dump(mode="json"))
    expected = json.loads(golden.FILE.read_text())[f"{label}, version {model.version}"]
    assert golden.sample(part.name, part.changed) == pytest.approx(expected, abs=1e-3), (
        "Its scores have changed: see 'Updating the official records' in docs/leaderboards.md."
    )


def test_all_shipped_records_of_a_model_have_one_version():
    records = [record for suite in shipped_suites() for record in shipped_records(suite)]
    assert {r.model.version - cdabench.get_model(r.model.name).version for r in records} == {0}

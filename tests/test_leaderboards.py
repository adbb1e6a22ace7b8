"""The shipped records, and the boards that are rendered from them."""

import json
import runpy
from pathlib import Path
from statistics import fmean

import pytest

import cdabench
import faulty
import golden
from cdabench.metrics.values import METRICS_VERSION
from cdabench.models.registry import registered_models
from cdabench.records.store import (
    accepted_folder,
    official_records,
    shipped_records,
    shipped_suites,
)
from cdabench.reports.model_page import model_page
from cdabench.reports.rankings import rankings
from cdabench.reports.site.contents import Contents
from cdabench.reports.site.front import Front
from cdabench.suites.expansion import suite_jobs
from cdabench.suites.schema import read_suite
from cdabench.testing import measure_fold
from published_records import copy, ship

ROOT = Path(__file__).parents[1]


def test_the_committed_boards_are_what_the_records_render():
    texts = runpy.run_path(str(ROOT / "leaderboards/render.py"))["texts"]()
    stale = [name for name, text in texts.items() if (ROOT / name).read_text("utf-8") != text]
    assert stale == [], "run python leaderboards/render.py"


@pytest.mark.parametrize("suite", shipped_suites())
def test_a_suites_records_are_its_planned_runs_on_data_that_can_be_built(suite, real_data):
    jobs = suite_jobs(read_suite(suite))
    records = shipped_records(suite)
    (version,) = {record.metrics_version for record in records}
    assert "failed" not in {record.status for record in records}
    if version == METRICS_VERSION:
        planned = [(x.part.label, x.split.dataset.fingerprint, x.split.fingerprint) for x in jobs]
        assert sorted((record.label, *record.table[:2]) for record in records) == sorted(planned)
        return

    def run(label, options):
        """The default number of repeats may have changed since."""
        return label, options.model_copy(update={"repeats": 1})

    ran = [run(record.label, record.split.options) for record in records]
    assert len(set(ran)) == len(ran)
    assert set(ran) <= {run(job.part.label, job.split.options) for job in jobs}
    for record in {record.table: record for record in records}.values():
        split = cdabench.load_split(record)
        assert (split.dataset.fingerprint, split.folds_fingerprint) == record.table[:2]


@pytest.mark.parametrize(
    "row",
    [
        ("gip-rls", "circr2disease", "5fold"),
        ("katzhcda", "circr2disease-v2", "by-study"),
        ("rnmflp", "circr2disease-v2", "temporal"),
    ],
    ids=" ".join,
)
def test_cheap_rows_rerun_to_the_same_figures_or_are_refused_as_outdated(row, real_data):
    found = [r for r in official_records() if (r.label, r.dataset.name, r.split.protocol) == row]
    assert len(found) == len({record.metrics_version for record in found}) > 0
    for record in found:
        if record.metrics_version == METRICS_VERSION:
            assert cdabench.verify(record, tolerance=1e-4, jobs=1).agrees.all()
        else:
            with pytest.raises(cdabench.InputError, match="the release that wrote it"):
                cdabench.verify(record)


def test_the_required_boards_are_current_and_lead_the_site():
    boards = cdabench.leaderboard_tables()
    assert [(x.dataset.name, x.split.protocol, x.marks) for x in boards[:2]] == [
        ("circr2disease-v2", "by-study", []),
        ("circr2disease-v2", "temporal", []),
    ]
    assert all(row.label == row.record.model.name for x in boards[:2] for row in x.rows)
    assert Front(Contents(boards)).skill.records == boards[0].records


def test_each_accepted_submission_is_whole_and_on_the_current_boards():
    for folder in accepted_folder().glob("*"):
        assert cdabench.accept_submission(folder, files_only=True).manifest.model == folder.name


def test_the_shipped_boards_fit_a_terminal_and_say_whether_they_are_outdated(cli):
    text = cli("leaderboard").stdout
    assert max(map(len, text.splitlines())) <= 80
    outdated = [record.metrics_version != METRICS_VERSION for record in official_records()]
    assert ("not comparable with new runs" in " ".join(text.split())) == any(outdated)
    assert sorted(cdabench.leaderboard().outdated) == sorted(outdated)


def test_a_new_run_keeps_its_names_and_leads_any_outdated_board(real_data):
    cdabench.run("null-provenance", "circr2disease", controls=False)
    board = cdabench.leaderboard(dataset="circr2disease")
    assert set(board.dataset) == {"circr2disease"}
    assert board.outdated.is_monotonic_increasing
    assert list(board.query("model == 'null-provenance' and not outdated").label) == [
        "null-provenance"
    ]


def test_an_own_run_is_ranked_among_the_official_ones(monkeypatch):
    ship(monkeypatch, copy("rival", skill=0.99), copy("rival", protocol="temporal"))
    assert cdabench.leaderboard().protocol.nunique() > 1
    cdabench.run(faulty.Votes, "demo", "5fold", controls=False)
    board = cdabench.leaderboard().set_index("label")
    assert set(board.protocol) == {"5fold"}
    assert board.official.to_dict() == {"rival": True, "votes": False}
    assert board["rank"]["votes"] == 2


@pytest.mark.parametrize(("label", "part"), golden.variants().items(), ids=golden.variants())
def test_a_shipped_record_is_of_the_model_as_it_is_today(label, part):
    model = cdabench.get_model(part.name, **part.changed)
    assert part.params == model.model_dump(mode="json") or part.version < model.version
    expected = json.loads(golden.FILE.read_text())[f"{label}, version {model.version}"]
    assert golden.sample(part.name, part.changed) == pytest.approx(expected, abs=1e-3), (
        "Its scores have changed: see 'Updating the official records' in docs/leaderboards.md."
    )


def test_all_shipped_records_of_a_model_have_one_version():
    records = [record for suite in shipped_suites() for record in shipped_records(suite)]
    versions = {(r.model.name, r.metrics_version, r.model.version) for r in records}
    assert len(versions) == len({key[:2] for key in versions}) > 0
    for name, metrics_version, version in versions:
        today = cdabench.get_model(name).version
        assert version == today if metrics_version == METRICS_VERSION else version <= today, name


def test_the_reference_boards_come_last_and_count_in_no_ranking():
    boards = cdabench.leaderboard_tables()
    apart = [board.dataset.name for board in boards if board.dataset.is_reference]
    assert apart == ["hmdd-v2", "hmdd-v3.2", "lncrna-fu"] == [x.dataset.name for x in boards[-3:]]
    assert not {name for x in rankings(boards) for name in x.means.datasets} & set(apart)
    assert "copies along the Disease Ontology" in cdabench.render_leaderboard(
        boards[-1:], "markdown"
    )


def test_the_controls_are_at_chance_on_hmdd_with_papers_held_out(real_data):
    """One repeat, fitted here, and all five from the shipped records."""
    dataset = real_data("hmdd-v3.2")
    folds = cdabench.split(dataset, "by-study", repeats=1).folds
    fitted = [measure_fold("null-provenance", dataset, fold) for fold in folds]
    assert fmean(x["matched_auc"] for x in fitted) == pytest.approx(0.5, abs=0.01)
    assert fmean(x["matched_coverage"] for x in fitted) > 0.7
    (board,) = cdabench.leaderboard_tables(dataset="hmdd-v3.2")
    assert [x.estimate.value for x in board.controls] == pytest.approx([0.5] * 6, abs=0.01)


def test_each_models_page_gives_its_positive_control():
    for name, model in registered_models().items():
        page = model_page(cdabench.describe_model(name))
        assert ("Positive control" in page) != model.control, name

"""Results that are unverified, outdated, or rest on a refused input, in every output."""

import json
import re
from dataclasses import replace

import pytest
from matplotlib.text import Text

import cdabench
from cdabench.records.naming import told_apart
from cdabench.reports import figures
from cdabench.reports.board import make_boards
from cdabench.reports.board_tables import measured
from cdabench.reports.figures.drawings import board_figures, section_figures
from cdabench.reports.rankings import rankings
from cdabench.reports.site import cells
from cdabench.reports.site.builder import write_site
from cdabench.tracking.tracker import Tracker, prepare_environment
from published_records import copy, table

FORMS = ("table", "markdown", "latex")
OUTDATED = "release 0.2.0, under earlier metrics, and are not comparable with new runs"
WHY = "No screen can catch a faint leak"


def prose(source, form):
    return " ".join(cdabench.render_leaderboard(source, form).split())


def words(figure):
    return " ".join(word for text in figure.findobj(Text) for word in text.get_text().split())


def old(record):
    data = record.dataset.model_copy(update={"fingerprint": f"old {record.dataset.name}"})
    return record.model_copy(update={"metrics_version": 2, "dataset": data})


@pytest.fixture
def pages(tmp_path, monkeypatch):
    """Return the text of each page of a site, without figures."""
    monkeypatch.setattr("cdabench.reports.site.builder.board_figures", lambda board: [])

    def pages(boards):
        folder = write_site(boards, tmp_path / "site").parent
        texts = {path.stem: path.read_text("utf-8") for path in folder.glob("*.html")}
        return {name: " ".join(re.sub("<[^>]*>", " ", x).split()) for name, x in texts.items()}

    return pages


@pytest.mark.parametrize(
    ("part", "reason"),
    [
        ({"unverified_inputs": ("features",)}, "the input features"),
        ({"own_files": ("a.csv",)}, "files that it opened itself"),
        ({"elsewhere": True}, "scores that were computed elsewhere"),
    ],
)
def test_an_unverified_result_is_ranked_but_never_shows_skill(part, reason):
    assert table(copy("mine", skill=0.9), copy("null-orphan")).models[0].skill
    board = table(copy("mine", skill=0.9, **part), copy("null-orphan"))
    texts = [prose([board], form) for form in FORMS]
    for text in [*texts, words(figures.intervals_figure(board))]:
        assert "shows skill" not in text.lower()
        assert "(unverified)" in text
        assert f"resting on {reason}: mine" in text
        assert text.count(WHY) == 1
    mine, control = json.loads(cdabench.render_leaderboard([board], "json"))
    assert (mine["rank"], mine["skill"], mine["verdict"]) == (1, False, "above chance, unverified")
    assert (mine["unverified"], control["unverified"]) == (True, False)
    tags = cells.tags(board.models[0])
    assert (tags["verdict"], tags["proviso"]) == (["above chance"], ["unverified"])


def test_the_site_does_not_count_an_unverified_result_as_skill(pages):
    runs = [copy("mine", skill=0.9, own_files=("a.csv",)), copy("fair", skill=0.8)]
    runs.append(copy("null-orphan"))
    split = runs[0].split.model_copy(update={"protocol": "by-study"})
    texts = pages([table(*(run.model_copy(update={"split": split}) for run in runs))])
    assert "1 of 2 models show skill" in texts["index"]
    assert "Not counted: 1 more" in texts["index"]
    assert "above chance and every control, unverified" in texts["model-mine"]
    assert "shows skill" not in texts["model-mine"]


def test_a_suite_and_compare_call_it_unverified(save, tmp_path):
    save(copy("gip-rls", skill=0.9, own_files=("a.csv",)), copy("rwr", skill=0.5))
    save(copy("null-orphan"))
    suite = tmp_path / "two.toml"
    suite.write_text("models = ['gip-rls', 'rwr']\ndatasets = 'demo'\nbaseline = 'rwr'")
    report = cdabench.suite_report(suite, official=False)
    for form in FORMS:
        assert "only “gip-rls (unverified)” is shown to beat chance" in prose(report, form)
        assert WHY in prose(report, form)
    assert list(cdabench.suite_frame(report).unverified) == [True, False, False]
    assert all(WHY in words(x.draw()) for x in section_figures(report.sections[0]))
    compared = cdabench.compare("gip-rls", "rwr", dataset="demo").iloc[0]
    assert compared.unverified
    assert compared.verdict.startswith("gip-rls (unverified) is ahead of rwr")
    assert WHY in compared.methods


def test_mlflow_tags_an_unverified_run_and_its_folds(tmp_path):
    prepare_environment()
    tracker = Tracker(f"sqlite:///{tmp_path / 'mlflow.db'}", tmp_path)
    records = {"true": copy("mine", own_files=("a.csv",)), "false": copy("fair")}
    for record in records.values():
        tracker.send(record)
    for value, record in records.items():
        runs = tracker.search("cdabench.unverified", value)
        assert [run.data.tags["cdabench.record"] for run in runs] == [record.id] * 6


def test_a_run_with_a_refused_input_is_shown_and_changes_nothing(save, pages):
    def runs(dataset):
        skills = {"a": 0.7, "b": 0.55, "null-orphan": 0.5}
        return [copy(name, skill=skill, dataset=dataset) for name, skill in skills.items()]

    fair = [*runs("one"), *runs("two")]
    leaky = [copy("x", skill=0.99, dataset=name, allowed_inputs=("f",)) for name in ("one", "two")]
    boards = make_boards([*fair, *leaky])
    assert [replace(board, unranked=()) for board in boards] == make_boards(fair)
    assert list(rankings(boards)[0].means.ranks) == ["a", "b"]
    board = boards[0]
    (row,) = board.unranked
    assert (row.rank, row.tier, row.verdict, row.p_chance, row.skill) == (*[None] * 4, False)
    assert [x.label for x in board.rows if measured(x, "matched_auc", board.rows).bold] == ["a"]
    texts = [prose([board.only([row.record.id])], form) for form in FORMS]
    for text in [*texts, words(figures.intervals_figure(board)), pages([board])["5fold-one"]]:
        assert "Not ranked, since the screen refused an input" in text
    assert all("0.990" in text for text in texts)
    save(*fair, *leaky)
    for verdict in cdabench.compare(row.label, "a").verdict:
        assert verdict.startswith("There is no verdict. Not ranked")


def test_outdated_runs_have_boards_and_ranks_of_their_own_after_the_current_ones(pages):
    now = [copy(name, dataset=data) for name in "ab" for data in ("one", "two")]
    earlier = [old(copy(x, dataset=data, published={"auc": 0.9})) for x in "bc" for data in "gh"]
    boards = make_boards([*earlier, *now])
    assert [board.dataset.name for board in boards] == ["one", "two", "g", "h"]
    assert {x.metrics_version == 2: set(x.means.ranks) for x in rankings(boards)} == {
        False: {"a", "b"},
        True: {"b", "c"},
    }
    for form in FORMS:
        assert prose(boards, form).count(OUTDATED) == 3  # Two boards and their mean ranks.
        assert "outdated" not in prose(boards[:2], form)
    rows = json.loads(cdabench.render_leaderboard(boards, "json"))
    assert [row["outdated"] for row in rows] == [False] * 4 + [True] * 4
    assert all(OUTDATED in words(drawing.draw()) for drawing in board_figures(boards[-1]))
    silent = {name for name, text in pages(boards).items() if OUTDATED not in text}
    assert silent == {"5fold-one", "5fold-two", "glossary"}


def test_a_current_run_keeps_its_names_beside_an_outdated_official_one():
    official = old(copy("gip-rls", dataset="links", version=1, code="first"))
    today = copy("gip-rls", dataset="links", version=2, code="second")
    other = copy("gip-rls", dataset="links", kind="mine.Flipped", code="third")
    named = told_apart([official, today, other], {official.id})
    assert [record.dataset.name for record in named] == ["links"] * 3
    assert [record.label for record in named] == ["gip-rls", "gip-rls", "gip-rls [code third]"]
    boards = make_boards(named[:2], official={official.id})
    assert [row.official for board in boards for row in board.rows] == [False, True]


def test_a_section_and_compare_never_mix_outdated_runs_with_current_ones(save, tmp_path):
    suite = tmp_path / "two.toml"
    suite.write_text("models = ['gip-rls', 'rwr']\ndatasets = ['one', 'two']")
    save(*(old(copy(name, dataset=x)) for name in ("gip-rls", "rwr") for x in ("one", "two")))
    assert all(OUTDATED in prose(cdabench.suite_report(suite), form) for form in FORMS)
    assert all(OUTDATED in x for x in cdabench.compare("gip-rls", "rwr", dataset="one").verdict)
    save(copy("gip-rls", dataset="two"), copy("mine", dataset="two"))
    report = cdabench.suite_report(suite)
    assert list(cdabench.suite_frame(report).status) == ["missing"] * 2 + ["finished", "missing"]
    assert "outdated" not in prose(report, "markdown")
    with pytest.raises(cdabench.InputError, match="never compared with current ones"):
        cdabench.compare("mine", "rwr", dataset="two")

"""From a new model to a compiled results section, and the figures that a paper has."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score

import cdabench
from cdabench.metrics.retrieval import Standing, auc_of_disease, recall_at
from cdabench.records.record_files import write_record
from cdabench.reports.figures.bars import bars_figure
from cdabench.reports.figures.drawings import section_figures
from cdabench.reports.figures.stored import principal_plane, tsne_plane
from cdabench.reports.paper import write_paper
from examples import blocks, commands
from published_records import copy

PAGE = Path(__file__).parents[2] / "docs/publishing.md"


def test_three_commands_make_a_compiled_results_section(cli, latex, tmp_path):
    code = next(code for _, _, code in blocks(PAGE) if "new-plugin" in code)
    *ours, compiling = code.splitlines()
    assert len(ours) == 2
    for words in commands(code):
        cli(*words)
    latex(*compiling.split())

    paper = tmp_path / "mine/paper"
    log = (paper / "main.log").read_text("latin-1")
    assert "Output written on main.pdf" in log
    assert not re.search("Overfull|too large|undefined|multiply", log)
    text = (paper / "results.tex").read_text("utf-8")
    drawn = re.findall(r"figures/(.*?)\.pdf", text)
    assert sorted(drawn) == sorted(path.stem for path in paper.glob("figures/*"))
    assert " ".join(name.rpartition("-")[2] for name in drawn) == (
        "roc pr recall diseases bars training tsne sweep heat links negatives"
    )
    tables = re.findall(r"label\{tab:.*?-(time|audit|cases)(?:-2)?\}", text)
    assert tables == ["time", "audit", "cases", "cases"]
    assert "Gaussian interaction profile" in " ".join(
        (paper / "main.bbl").read_text("utf-8").split()
    )
    assert not re.search(r"(?i)\b(ours?|we)\b", text)
    assert re.search("matched AUC is lower for [^;]*“w/o similarity”", text)

    (tmp_path / "manuscript.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{mine/paper/results}\end{document}"
    )
    latex("pdflatex", "-interaction=nonstopmode", "manuscript.tex")


@pytest.fixture
def report(tmp_path, workspace):
    def made(text, *records):
        for record in records:
            write_record(record, workspace / "records")
        (tmp_path / "paper.toml").write_text(f"datasets = 'demo'\n{text}")
        return cdabench.suite_report(tmp_path / "paper.toml", official=False)

    return made


def drawn(report):
    return {each.name: each.draw() for each in section_figures(report.sections[0])}


def test_an_edited_section_is_not_replaced(report, tmp_path):
    found = report("models = 'gip-rls'\nfigures = []", copy("gip-rls"))
    section = write_paper(found, tmp_path / "paper").with_name("results.tex")
    section.write_text("Our own words.")
    with pytest.raises(cdabench.InputError, match=r"results\.tex"):
        write_paper(found, tmp_path / "paper")
    assert section.read_text() == "Our own words."


def test_a_figure_that_cannot_be_drawn_is_named_with_the_reason(report, caplog):
    found = report("models = 'gip-rls'\nfigures = ['recall', 'training', 'roc']", copy("gip-rls"))
    assert list(drawn(found)) == ["roc"]
    assert "no recall figure: the workspace has no scores" in caplog.text
    assert "no training figure: no model called view.log" in caplog.text


def test_a_sweep_is_a_line_in_the_order_of_its_values(report):
    runs = (copy("gip-rls", changed={"sigma": x}, skill=0.5 + x / 100) for x in (4.0, 8.0, 16.0))
    text = "models = 'gip-rls'\nparams.sigma = [16, 4, 8]\nmetrics = 'matched_auc'"
    (axes,) = drawn(report(text, *runs, copy("null-orphan", skill=0.51)))["sweep"].axes
    line, control, _ = (each.get_xydata() for each in axes.lines)
    assert line == pytest.approx(np.array([[4, 0.54], [8, 0.58], [16, 0.66]]))
    assert control[:, 1].tolist() == [0.51] * 3


def test_two_sweeps_are_a_heat_map_with_each_value_in_its_cell(report):
    skills = {(5, 3): 0.61, (5, 4): 0.62, (6, 3): 0.63}
    runs = (
        copy("cda-skag", changed={"layers": layers, "attention_rounds": rounds}, skill=skill)
        for (layers, rounds), skill in skills.items()
    )
    text = "models = 'cda-skag'\nparams = { layers = [6, 5], attention_rounds = [3, 4] }"
    axes = drawn(report(text, *runs))["heat"].axes
    rows, columns = axes[0].get_yticklabels(), axes[-1].get_xticklabels()
    assert {
        (rows[int(y)].get_text(), columns[int(x)].get_text()): each.get_text()
        for each in axes[-1].texts
        for x, y in [each.get_position()]
    } == {("5", "3"): "0.610", ("5", "4"): "0.620", ("6", "3"): "0.630", ("6", "4"): "-"}


def test_each_number_of_a_bar_chart_stands_at_its_own_mark(report):
    record = copy("gip-rls", published={"auc": 0.963})
    panel = report("models = 'gip-rls'", record).sections[0].panels[0]
    (axes,) = bars_figure(panel, ["auc"]).axes
    at = {each.get_text(): each.get_position() for each in axes.texts}
    ours, theirs = at[f"{record.mean('auc'):.3f}"], at["0.963"]
    (diamond,) = (point for line in axes.lines for point in line.get_xydata() if point[0] == 0.963)
    assert theirs[1] == diamond[1] == at["gip-rls, published"][1]
    assert ours[1] == at["gip-rls"][1] != diamond[1]
    assert ours[0] < record.mean("auc")


def test_matched_auc_is_drawn_from_chance_on_a_scale_that_fits(report):
    panel = report("models = 'gip-rls'", copy("gip-rls", skill=0.56)).sections[0].panels[0]
    (axes,) = bars_figure(panel, ["matched_auc"]).axes
    low, high = panel.rows[0].spread("matched_auc")
    assert axes.spines["bottom"].get_bounds() == pytest.approx((min(low, 0.5), high))
    assert high < 0.7
    bars = [x.get_segments()[0][:, 0].tolist() for x in axes.collections if x.get_linewidth() == 11]
    assert bars == [[0.5, 0.56]]


def test_the_curve_of_the_baseline_is_named_among_many(report):
    names = ["rwr", "katzhcda", "llcdc", "ncpcda", "rnmflp", "rls-kron", "cd-lnlp", "mhda"]
    names += ["rgcn", "tcgibmt"]
    records = [copy("gip-rls", auc=0.1), *map(copy, names)]
    text = f"models = {[*names, 'gip-rls']}\nbaseline = 'gip-rls'\nfigures = 'roc'"
    (key,) = drawn(report(text, *records))["roc"].legends
    assert "gip-rls (0.100)" in [each.get_text() for each in key.get_texts()]


@pytest.mark.parametrize("metrics", [["matched_auc"], ["auc"], ["auc", "matched_auc"]])
def test_a_note_explains_only_what_its_table_has(report, metrics):
    found = report(f"models = 'gip-rls'\nmetrics = {metrics}", copy("gip-rls"))
    text = cdabench.render_leaderboard(found, "markdown")
    assert ("± standard deviation" in text) == ("auc" in metrics) == (text.count("±") > 1)
    assert ("95% interval" in text) == ("matched_auc" in metrics)
    assert "bold" not in text
    assert "Controls are" not in text


def test_the_table_of_time_has_the_median_fit(report, tmp_path):
    record = copy("gip-rls", seconds=2.5)
    found = report("models = 'gip-rls'\ntables = 'time'", record)
    pages = cdabench.write_leaderboard(found, tmp_path / "site", "html").parent.glob("*.html")
    assert any("Elapsed time" in page.read_text("utf-8") for page in pages)
    text = cdabench.render_leaderboard(found)
    memory = round(np.median([fold.peak_mb for fold in record.folds]))
    assert re.search(rf"gip-rls +2\.5 s .* {memory} +CPU", text)
    assert "AUC" not in text


def test_tsne_is_seeded_and_keeps_clusters_and_equal_vectors_together():
    groups = np.arange(30) % 3
    vectors = np.random.default_rng(0).normal(size=(30, 3)) + 50 * np.eye(3)[groups]
    vectors[3] = vectors[0]
    plane = tsne_plane(vectors, 1)
    assert np.array_equal(plane, tsne_plane(vectors, 1))
    assert np.array_equal(plane[3], plane[0])
    nearest = np.linalg.norm(plane[:, None] - plane, axis=2).argsort(axis=1)[:, 1:4]
    assert (groups[nearest] == groups[:, None]).all()
    assert np.isfinite(tsne_plane(np.eye(2), 1)).all()


def test_recall_and_auc_by_disease_agree_with_the_record_and_with_scikit_learn():
    # Popularity ties many pairs, which tries the tie rule.
    (record,) = cdabench.run_records(
        "null-popularity", "demo", "temporal", repeats=1, controls=False, jobs=1
    )
    split = cdabench.split("demo", "temporal", repeats=1)
    (fold,) = split.folds
    scores = cdabench.load_scores(record.id)
    found = [Standing.in_fold(scores, fold)]
    recalls = [record.mean("recall_at_10"), record.mean("recall_at_50")]
    assert [recall_at(10, found), recall_at(50, found)] == pytest.approx(recalls)

    diseases, expected = np.unique(fold.test.links[:, 1]), []
    for disease in diseases:
        links = scores[fold.test.links[fold.test.links[:, 1] == disease, 0], disease]
        rivals = scores[fold.candidates()[:, disease], disease]
        expected.append(roc_auc_score([1] * len(links) + [0] * len(rivals), [*links, *rivals]))
    assert [auc_of_disease(disease, found) for disease in diseases] == pytest.approx(expected)


@given(st.sampled_from([(3, 2), (40, 5), (5, 40), (210, 205)]), st.integers(0, 99))
def test_the_map_of_embeddings_is_their_principal_plane(shape, seed):
    vectors = np.random.default_rng(seed).normal(size=shape) / np.arange(1, shape[1] + 1)
    plane, shares = principal_plane(vectors)
    reference = PCA(2, svd_solver="full").fit(vectors)
    assert np.abs(plane) == pytest.approx(np.abs(reference.transform(vectors)), abs=1e-8)
    assert shares == pytest.approx(reference.explained_variance_ratio_)

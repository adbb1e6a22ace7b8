"""LaTeX tables hold the board's figures, and no name is read as a command."""

import re

import pytest

import cdabench
from cdabench.records.record_files import write_record
from cdabench.reports.board import make_boards
from cdabench.reports.latex import escape_latex
from cdabench.reports.suite_report import suite_report
from published_records import HOSTILE, copy, crowd, real, table


def render_latex(boards):
    return cdabench.render_leaderboard(boards, "latex")


def blocks(latex):
    """The first table's cells, by block and row."""
    body = re.search(r"\\toprule\n(.*?)\n\\bottomrule", latex, re.DOTALL)[1]
    return [
        [re.split(r"(?<!\\)& ", line.removesuffix(r"\\")) for line in block.splitlines()]
        for block in body.split("\n\\midrule\n")
    ]


def test_a_table_has_the_boards_figures_with_controls_below_a_rule():
    board = table(*real().values(), copy("needy", error="It needs host_genes."))
    latex = cdabench.render_leaderboard([board], "latex")
    (header,), (model,), controls = blocks(latex)
    row = dict(zip(map(str.strip, header), map(str.strip, model), strict=True))
    record, estimate = board.models[0].record, board.models[0].estimate
    assert row["Model"] == "gip-rls"
    assert row["Matched AUC"] == (
        rf"\textbf{{{estimate.value:.3f}}} ({estimate.low:.3f}, {estimate.high:.3f})"
    )
    aupr = record.metrics["aupr"]
    assert row["AUPR"] == rf"\textbf{{{aupr.mean:.3f}}} $\pm$ {aupr.sd:.3f}"
    assert "Controls" in controls[0][0]
    assert [cells[0].strip() for cells in controls[1:]] == ["null-orphan", "null-random"]
    assert "textbf" not in str(controls)
    assert r"needy skipped: It needs host\_genes." in latex
    assert "(synthetic)" in latex


def test_the_sorting_metric_gets_a_column_and_negative_values_a_minus():
    record = real()["gip-rls"]
    negative = record.metrics["mcc"].model_copy(update={"mean": -0.25})
    record = record.model_copy(update={"metrics": record.metrics | {"mcc": negative}})
    (header,), (row,) = blocks(render_latex(make_boards([record], sort="mcc")))
    assert (header[-2].strip(), row[-2].strip()) == ("MCC", rf"$-$0.250 $\pm$ {negative.sd:.3f}")


def test_a_caveat_stands_beside_its_model_whatever_its_rank():
    ours = copy("ours", skill=0.5, caveat="It was designed on these links.")
    assert render_latex([table(*real().values(), ours)]).count("designed on these links") == 1
    records = [copy(name, dataset=data, caveat="Ours.") for name in "ab" for data in "xy"]
    *_, ranks = render_latex(make_boards(records)).split("\n\n")
    assert ("Mean rank" in ranks, "Ours." in ranks) == (True, True)


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("5% & $a_b^c$ #1", r"5\% \& \$a\_b\textasciicircum{}c\$ \#1"),
        ("<a|b>", r"\textless{}a\textbar{}b\textgreater{}"),
        ("[1cm]*", "{[}1cm{]}{*}"),
        ("--seed\n\nx", "-{}-seed  x"),
        ("w/o λ (-0.5), a-1", r"w/o $\lambda$ ($-$0.5), a-1"),
    ],
)
def test_special_characters_are_escaped(text, escaped):
    assert escape_latex(text) == escaped


@pytest.fixture
def hostile():
    records = [copy(name, dataset=data) for name in HOSTILE for data in HOSTILE[1:3]]
    return make_boards([*records, copy("needy", dataset=HOSTILE[1], error=HOSTILE[1])])


def test_names_add_no_command_cell_or_comment(hostile):
    latex = render_latex(hostile)
    assert len({len(row) for block in blocks(latex) for row in block}) == 1
    assert not re.search(r"\\input|\\oops|<img|5%", latex)
    assert (
        latex.count(r"\begin{table}") == len(set(re.findall(r"label{tab:[a-z0-9-]+}", latex))) == 3
    )


def test_boards_and_suites_compile_within_the_page(hostile, tmp_path, workspace, latex):
    write_record(real()["gip-rls"], workspace / "records")
    (suite := tmp_path / "paper.toml").write_text(
        f"title = 'Table 2 and Figure 3A: {HOSTILE[1]}'\nmodels = 'gip-rls'\ndatasets = 'demo'\n"
        "variants.'w/o Δλ ≤ “é”' = {}\n"
        "metrics = ['auc', 'f1', 'mcc', 'mrr', 'recall_at_10', 'matched_auc']\n"
        "published = { '[x]' = { auc = 0.9 }, '*y' = { f1 = 0.9 } }",
        encoding="utf-8",
    )
    body = render_latex([*hostile, table(*crowd(70))])
    body += cdabench.render_leaderboard(suite_report(suite), "latex")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        f"\n{body}\\end{{document}}",
        encoding="utf-8",
    )
    latex("pdflatex", "-interaction=nonstopmode", "paper.tex")
    assert not re.search("Overfull|too large", (tmp_path / "paper.log").read_text("latin-1"))
    assert "Table 2" not in body
    assert all(f"\nmodel-{place} " in body for place in range(70))
    numbers = re.findall(
        r"newlabel{tab:.*?}{{(\d+)}", (tmp_path / "paper.aux").read_text("latin-1")
    )
    assert list(map(int, numbers)) == list(range(1, body.count(r"\label") + 1))

"""LaTeX tables hold the board's figures, and no name is read as a command."""

import re
import shutil
import subprocess

import pytest

import cdabench
from cdabench.records.store import write_record
from cdabench.reports.board import make_tables
from cdabench.reports.latex import escape_latex, render_latex
from cdabench.reports.suites.report import suite_report
from published_records import HOSTILE, copy, real, table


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
    assert row[r"matched\_auc"] == f"{record.mean('matched_auc'):.3f}"
    assert row[r"95\% CI"] == f"{estimate.low:.3f}--{estimate.high:.3f}"
    assert row["aupr"] == f"{record.mean('aupr'):.3f}"
    assert [cells[1].strip() for cells in controls] == ["null-orphan", "null-random"]
    assert r"needy skipped: It needs host\_genes." in latex
    assert "(synthetic)" in latex


def test_the_sorting_metric_gets_a_column_and_negative_values_a_minus():
    record = real()["gip-rls"]
    negative = record.metrics["mcc"].model_copy(update={"mean": -0.25})
    record = record.model_copy(update={"metrics": record.metrics | {"mcc": negative}})
    (header,), (row,) = blocks(render_latex(make_tables([record], sort="mcc")))
    assert (header[-2].strip(), row[-2].strip()) == ("mcc", "$-$0.250")


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("5% & $a_b^c$ #1", r"5\% \& \$a\_b\textasciicircum{}c\$ \#1"),
        ("<a|b>", r"\textless{}a\textbar{}b\textgreater{}"),
        ("[1cm]*", "{[}1cm{]}{*}"),
        ("--seed\n\nx", "-{}-seed  x"),
    ],
)
def test_special_characters_are_escaped(text, escaped):
    assert escape_latex(text) == escaped


@pytest.fixture
def hostile():
    records = [copy(name, dataset=data) for name in HOSTILE for data in HOSTILE[1:3]]
    return make_tables([*records, copy("needy", dataset=HOSTILE[1], error=HOSTILE[1])])


def test_names_add_no_command_cell_or_comment(hostile):
    latex = render_latex(hostile)
    assert len({len(row) for block in blocks(latex) for row in block}) == 1
    assert not re.search(r"\\input|\\oops|<img|5%", latex)
    assert latex.count(r"\begin{table}") == 3


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex on PATH")
def test_boards_and_suites_compile_within_the_margins(hostile, tmp_path, workspace):
    write_record(real()["gip-rls"], workspace / "records")
    (suite := tmp_path / "paper.toml").write_text(
        f"title = '{HOSTILE[1]}'\nmodels = 'gip-rls'\ndatasets = 'demo'\n"
        "published = { '[x]' = { auc = 0.9 }, '*y' = { f1 = 0.9 } }"
    )
    body = render_latex(hostile) + cdabench.render_leaderboard(suite_report(suite), "latex")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        f"\n{body}\\end{{document}}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout
    assert "Overfull" not in result.stdout

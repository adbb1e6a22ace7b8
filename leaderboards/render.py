"""Render the boards, and the README's table and plot, from the shipped records.

python leaderboards/render.py
"""

import re
import tempfile
from pathlib import Path

import cdabench
from cdabench.records.store import OFFICIAL, REFERENCE, REQUIRED, shipped_suites
from cdabench.reports import findings, provisos
from cdabench.reports.board_tables import interval
from cdabench.reports.labels import joined
from cdabench.reports.published import AUC_KINDS, claim
from cdabench.text import escape_markdown, markdown_table
from cdabench.workflows.submission.trial import required_boards

ROOT = Path(__file__).parents[1]
HEADLINE = re.compile(r"(?<=<!-- headline -->\n).*?(?=<!-- /headline -->)", re.DOTALL)
SHOWN = ("circrank", "mhda", "cda-skag", "gatcl2cd", "tcgibmt", "bi-sgtar", "gip-rls")
CONTROLS = ("null-orphan", "null-popularity", "null-provenance")


def official_tables():
    with tempfile.TemporaryDirectory() as empty:
        return cdabench.leaderboard_tables(workspace=empty)


def newest(tables, dataset, protocol):
    """The current boards come first."""
    return next(x for x in tables if (x.dataset.name, x.split.protocol) == (dataset, protocol))


def headline(tables):
    """Tabulate the best models under by-study, the two papers' own, and the controls."""
    small = newest(tables, "circr2disease", "5fold")
    large = newest(tables, "circr2disease-v2", "by-study")
    auc = {row.record.label: row.record.mean("auc") for row in small.rows}
    shown = [x for x in large.rows if x.record.label in SHOWN + CONTROLS or (x.rank or 9) <= 3]
    rows = []
    for row in shown:
        record = row.record
        paper = claim(record)
        published = paper.figure if paper and paper.headline in AUC_KINDS else None
        skill = f"{record.mean('matched_auc'):.3f} ({interval(row.estimate)})"
        name = f"{record.label} (control)" if record.model.control else row.marked_label
        if record.model.caveat:
            name += "†"
        ours = auc.get(record.label)
        rows.append([name, published and f"{published:.4f}", ours, skill, findings.verdict(row)])
    header = [
        "Model",
        "Published AUC",
        "Our AUC, 5fold" + (" (outdated)" if small.is_outdated else ""),
        "Matched AUC, by-study (95% CI)" + (" (outdated)" if large.is_outdated else ""),
        "Verdict",
    ]
    notes = [f"† {escape_markdown(text)}" for text in findings.caveats(shown)]
    if absent := [record.label for record in large.left_out if record.label in SHOWN]:
        notes.append(f"Left out under by-study, for the reason on its board: {joined(absent)}.")
    outdated = (f"**{text}**" for text in provisos.outdated([*small.records, *large.records]))
    return "\n\n".join([*outdated, markdown_table(header, rows), *notes]) + "\n"


def suite_of(board):
    """Name the suite on whose page an official board stands."""
    if board.dataset.is_reference:
        return REFERENCE
    return REQUIRED if board.records[0].table in required_boards() else OFFICIAL


def texts():
    """Return the text of each file by its path from the repository's root."""
    tables = official_tables()
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    found = {"README.md": HEADLINE.sub(lambda _: headline(tables), readme)}
    with tempfile.TemporaryDirectory() as empty:
        for name in shipped_suites():
            if name in (OFFICIAL, REFERENCE, REQUIRED):
                board = [x for x in tables if suite_of(x) == name]
            else:
                board = cdabench.suite_report(name, workspace=empty)
            found[f"leaderboards/boards/{name}.md"] = cdabench.render_leaderboard(board, "markdown")
    return found


if __name__ == "__main__":
    from cdabench.reports.figures import write_headline

    (ROOT / "leaderboards/boards").mkdir(exist_ok=True)
    for name, text in texts().items():
        (ROOT / name).write_text(text, encoding="utf-8")
    write_headline(official_tables(), ROOT / "leaderboards/boards/headline.svg")

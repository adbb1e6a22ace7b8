"""The docs say what the product does, and generated files are up to date."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

import cdabench
from cdabench.cli import main
from examples import blocks, commands, run_examples

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def files_of(name):
    return {mark[5:]: code for _, mark, code in blocks(ROOT / "docs" / name) if "file=" in mark}


def test_every_command_in_the_docs_parses_and_every_command_is_in_the_docs():
    used = set()
    for page in PAGES:
        for words in (each for _, _, code in blocks(page) for each in commands(code)):
            command, context = main, click.Context(main)
            used.add(words[0])
            while isinstance(command, click.Group):
                command = command.get_command(context, words.pop(0))
            command.make_context(page.name, words)
    prose = " ".join(
        page.read_text(encoding="utf-8") for page in PAGES if page.parent.name != "reference"
    )
    assert [
        n for n in main.list_commands(None) if n not in used and f"cdabench {n}" not in prose
    ] == []


@pytest.mark.parametrize(
    "page", [page for page in PAGES if " tested\n" in page.read_text("utf-8")], ids=lambda p: p.name
)
def test_examples_run(page, cli, tmp_path):
    run_examples(page, cli, tmp_path)


def test_links_between_pages_lead_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if anchor else []
            anchors = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append((page.name, path, anchor))
    assert broken == []


def test_the_pages_of_the_models_are_up_to_date():
    pages = runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]()
    stale = [
        name for name, text in pages.items() if (ROOT / "docs" / name).read_text("utf-8") != text
    ]
    assert stale == [], "run python docs/generate.py"


def test_the_references_are_up_to_date_and_whole():
    pages = runpy.run_path(str(ROOT / "docs/reference.py"))["pages"]()
    stale = [k for k, text in pages.items() if (ROOT / "docs" / k).read_text("utf-8") != text]
    assert stale == [], "run python docs/reference.py"
    cli, api = pages["reference/commands.md"], pages["reference/python.md"]
    run = main.get_command(None, "run")
    own = cli.split("## cdabench run\n")[1].split("\n## ")[0]
    assert [each.opts[0] for each in run.params if f"`{each.opts[0]}" not in own] == []
    assert [name for name in cdabench.__all__ if not re.search(rf"[ `]{name}[\n`.]", api)] == []


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/feature-files.md"])
def test_a_page_prints_what_it_shows(page, cli, tmp_path, workspace, request):
    if page != "README.md":
        request.getfixturevalue("real_data")
    for language, mark, code in blocks(ROOT / page):
        if mark.startswith("file="):
            (tmp_path / mark[5:]).write_text(code)
        elif language == "python":
            subprocess.check_call([sys.executable, "-c", code], cwd=tmp_path)
        elif language == "sh" and mark == "step":
            result = cli(*next(commands(code)))
        elif language == "text":
            printed = [line.split() for line in (result.stderr + result.stdout).splitlines()]
            assert [x for x in code.splitlines() if x != "..." and x.split() not in printed] == []
    assert len(list(workspace.glob("records/*.json"))) >= 8  # A model and seven controls.


def test_the_plugin_tutorial(cli, tmp_path):
    cli("new-plugin", "mine")
    ((name, shown),) = files_of("plugins.md").items()
    assert (tmp_path / "mine" / name).read_text() == shown
    assert len(shown.splitlines()) < 35
    assert "exists already" in cli("new-plugin", "mine", code=2).stderr

    (tmp_path / "mine/mine_layers.py").write_text("")
    install = ["pip", "install", "--no-build-isolation", "--no-index", "--target", "site", "./mine"]
    subprocess.run([sys.executable, "-m", *install], cwd=tmp_path, check=True, capture_output=True)
    assert {path.name for path in tmp_path.glob("site/*.py")} == {name, "mine_layers.py"}
    env = {"PYTHONPATH": str(tmp_path / "site")}
    own_tests = [sys.executable, "-m", "pytest", "mine"]
    assert b"6 passed" in subprocess.check_output(own_tests, cwd=tmp_path, env=os.environ | env)
    cli("run", "--model", "mine", "--dataset", "demo", "--protocol", "5fold", env=env)
    assert "Above chance: mine." in cli("leaderboard").stdout


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_the_examples_in_r(tmp_path):
    for name, code in files_of("other-languages.md").items():
        (tmp_path / name).write_text(code)
    as_program = cdabench.run(tmp_path / "votes.toml", "demo", controls=False).matched_auc[0]
    cdabench.write_splits("demo", "5fold", tmp_path / "folds")
    subprocess.run(["Rscript", "votes.R"], cwd=tmp_path, check=True)
    assert cdabench.evaluate(tmp_path / "folds", "votes").matched_auc[0] == as_program > 0.7

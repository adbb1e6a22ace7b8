"""Writing a site beside other files."""

import pytest

from cdabench import InputError, get_model
from cdabench.protocols.mistakes import Mistake
from cdabench.records.record_files import write_record
from cdabench.reports import folder as module
from cdabench.reports.board import make_boards
from cdabench.reports.figures.drawings import board_figures
from cdabench.reports.folder import MANIFEST, publish
from cdabench.reports.site import builder
from cdabench.reports.site.builder import write_site
from published_records import copy


@pytest.fixture(autouse=True)
def few_figures(monkeypatch):
    monkeypatch.setattr(builder, "reproductions", list)
    monkeypatch.setattr(builder, "board_figures", lambda board: [next(board_figures(board))])


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_new_rendering_replaces_and_removes_only_its_own_files(tmp_path):
    publish({"index.html": b"1", "figures/old.svg": b"1", "edited.html": b"1"}, tmp_path)
    theirs = {"CNAME": b"mine", "figures/mine.svg": b"mine", "edited.html": b"mine"}
    for name, content in theirs.items():
        (tmp_path / name).write_bytes(content)
    publish({"index.html": b"2"}, tmp_path)
    assert contents(tmp_path) == theirs | {"index.html": b"2"}


@pytest.mark.parametrize("rendered_before", [False, True])
def test_nothing_is_written_if_another_file_is_in_the_way(tmp_path, rendered_before):
    if rendered_before:
        write_site([], tmp_path)
    (tmp_path / "index.html").write_text("my home page")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"would replace .*index\.html"):
        write_site([], tmp_path)
    assert contents(tmp_path) == before


def test_a_file_is_refused_as_the_folder(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(InputError, match="needs a folder"):
        write_site([], tmp_path / "notes")


def test_a_manifest_cannot_remove_files_outside_the_folder(tmp_path):
    publish({"outside.txt": b"1"}, tmp_path)
    (site := tmp_path / "site").mkdir()
    (site / MANIFEST).write_text((tmp_path / MANIFEST).read_text().replace("outside", "../outside"))
    publish({"index.html": b"1"}, site)
    assert (tmp_path / "outside.txt").exists()


def test_an_interrupted_rendering_can_be_done_again(tmp_path, monkeypatch):
    publish({"a": b"1", "b": b"1"}, tmp_path)
    write = module.write_whole

    def stop_at_b(path, content):
        if path.name == "b":
            raise KeyboardInterrupt
        write(path, content)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(module, "write_whole", stop_at_b)
        publish({"a": b"2", "b": b"2"}, tmp_path)
    publish({"a": b"3", "b": b"3"}, tmp_path)
    assert contents(tmp_path) == {"a": b"3", "b": b"3"}


def test_tables_with_like_names_get_a_page_each_and_render_the_same_twice(tmp_path):
    tables = make_boards(copy("m", dataset=name, error="No.") for name in ("a b", "A/B", "数据"))
    first, second = (contents(write_site(tables, tmp_path / name).parent) for name in "12")
    assert first == second
    assert {name for name in first if name.startswith("5fold") and name.endswith(".html")} == {
        "5fold-a-b.html",
        "5fold-a-b-2.html",
        "5fold.html",
    }


@pytest.mark.parametrize(
    ("official", "all_figures", "suffixes"),
    [
        (False, False, {"svg", "pdf", "png"}),
        (True, False, {"svg"}),
        (True, True, {"svg", "pdf", "png"}),
    ],
)
def test_figures_of_own_runs_come_in_every_format(tmp_path, official, all_figures, suffixes):
    record = copy("m")
    write_site(
        make_boards([record], official={record.id} if official else ()),
        tmp_path,
        all_figures=all_figures,
    )
    assert {path.suffix[1:] for path in tmp_path.glob("figures/*")} == suffixes


def test_other_code_under_an_installed_name_gets_neither_its_description_nor_its_audit(
    tmp_path, workspace
):
    for mistakes in ((), (Mistake.GRAPH,)):
        write_record(
            copy("gip-rls").model_copy(update={"mistakes": mistakes}), workspace / "audits"
        )
    for kind, known in ((copy("gip-rls").model.kind, True), ("mine.Ridge", False)):
        record = copy("gip-rls", kind=kind)
        write_site(make_boards([record]), tmp_path / "site")
        page = (tmp_path / "site/model-gip-rls.html").read_text("utf-8")
        assert ("Kernel ridge" in page, 'id="audit"' in page) == (known, known)


def test_all_figures_is_refused_where_it_has_no_effect(cli):
    assert "only with --format html" in cli("leaderboard", "--all-figures", code=2).stderr


def test_an_old_record_gets_the_caveat_that_it_does_not_hold(tmp_path):
    record = copy("circrank", kind="", mark="code 1a2b3c", other_code=True, skill=0.8)
    old = record.model_copy(update={"metrics_version": 1, "format": 1})
    write_site(make_boards([old]), tmp_path)
    page = (tmp_path / "5fold-demo-synthetic-outdated-release-0-1-0.html").read_text("utf-8")
    assert f"<li>{get_model('circrank').caveat}</li>" in page
    assert "made by 0.1.0" in page
    assert (tmp_path / "model-circrank-code-1a2b3c.html").exists()

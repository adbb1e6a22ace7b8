import json

import pytest

from cdabench import InputError, add_dataset, load_dataset

PAIRS = "name,illness\n" + "".join(f"circ{n},{d}\n" for n in range(4) for d in ("glioma", "acne"))
COLUMNS = ("--circrna-column", "name", "--disease-column", "illness")
PLUGIN = """
import cdabench
from cdabench.testing import synthetic_dataset

@cdabench.hookimpl
def register_datasets():
    return [cdabench.DatasetSource("theirs", lambda: synthetic_dataset(30, 12, 50))]
"""


def test_listing_needs_no_download_but_fetching_does(cli, offline):
    listed = json.loads(cli("datasets", "list", "--json", env=offline).stdout)
    assert len(listed) == 13
    assert load_dataset("demo").counts.items() <= listed[0].items()
    assert "CDABENCH_MIRROR" in cli("datasets", "fetch", "mndr", env=offline, code=2).stderr


def test_an_added_dataset_survives_a_move_and_says_when_mesh_is_missing(
    cli, save, offline, workspace
):
    path = save(PAIRS)
    assert "4 circRNAs" in cli("datasets", "add", "Mine", path, *COLUMNS, env=offline).stdout
    path.unlink()
    moved = workspace.rename(workspace.with_name("moved"))
    result = cli("datasets", "show", "mine", "--json", "--workspace", moved, env=offline)
    card = json.loads(result.stdout)
    assert (card["counts"]["links"], list(card["inputs"])) == (8, ["names"])
    assert "semantics are unavailable" in result.stderr


@pytest.mark.usefixtures("toy_mesh")
def test_adding_never_overwrites_and_edits_are_noticed(save, workspace):
    similarity = save(",a,b\na,1,.5\nb,.5,1\n", "s.csv")
    path = save("circRNA,disease\nx,a\ny,b\n")
    added = add_dataset("mine", path, similarity=similarity)
    assert load_dataset("MINE").fingerprint == added.fingerprint
    for name, message in (
        ("Mine", "already has"),
        ("demo", "already named"),
        ("../x", "cannot name"),
    ):
        with pytest.raises(InputError, match=message):
            add_dataset(name, path)
    next(workspace.rglob("links-*")).write_text("circRNA,disease\nx,a\n")
    with pytest.raises(InputError, match="checksum"):
        load_dataset("mine")


def test_a_manifest_of_a_later_release_harms_no_other(workspace, caplog):
    (workspace / "datasets").mkdir(parents=True)
    (workspace / "datasets" / "later.toml").write_text("version = 3")
    assert load_dataset("demo").synthetic
    assert "Upgrade cdabench" in caplog.text


def test_wrong_names_and_idle_options_are_refused(demo):
    assert load_dataset(demo) is demo
    with pytest.raises(InputError, match="Did you mean circatlas"):
        load_dataset("circatlass")
    with pytest.raises(InputError, match="--sheet has no effect"):
        load_dataset("demo", sheet="x")
    with pytest.raises(InputError, match=r"absent\.csv is missing"):
        load_dataset("absent.csv")


def test_another_package_can_register_a_dataset(cli, tmp_path):
    (tmp_path / "their_data.py").write_text(PLUGIN)
    (info := tmp_path / "their_data-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: their-data\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[cdabench]\ntheirs = their_data\n")
    shown = cli("datasets", "show", "theirs").stdout
    assert "theirs (synthetic)" in shown
    assert "30 circRNAs, 12 diseases, 50 links" in shown


def test_a_run_gives_the_same_metrics_however_the_list_is_saved(cli, save, offline, demo):
    rows = [[demo.circrnas[row], demo.diseases[column]] for row, column in demo.links]
    messy = [[f" {disease.upper()}", circrna.upper()] for circrna, disease in rows[::-1] + rows[:9]]
    paths = (
        save([["circRNA", "disease"], *rows]),
        save(
            [["Table 1"], [], ["DISEASE", "CIRCRNA"], *messy],
            "b.txt",
            delimiter=";",
            encoding="utf-16",
        ),
    )
    command = ("run", "--model", "gip-rls", "--jobs", 1, "--json", "--dataset")
    first, second = (
        json.loads(cli(*command, path, "--workspace", path.stem, env=offline).stdout)[0]
        for path in paths
    )
    assert first["metrics"]["auc"]["mean"] > 0.5
    assert first["metrics"] == second["metrics"]

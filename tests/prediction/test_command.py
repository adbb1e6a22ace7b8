"""``cdabench predict``, through the real command line."""

import csv
import json

import openpyxl
import pytest

OWN = ("predict", "--dataset", "own.csv", "--similarity", "similar.csv")
POPULAR = (*OWN, "--model", "null-popularity", "--no-confirm", "--per-gene", 0)

pytestmark = pytest.mark.usefixtures("own")


def test_table_shows_ties_reports_and_shares_and_the_plot_shows_the_first_pair(cli, tmp_path):
    (tmp_path / "new.csv").write_text("circRNA,host gene\ncircZ,GENED\ncircY,\ncircB,\n")
    shown = cli(
        *OWN,
        *("--model", "null-popularity", "--database", "later.csv", "--candidates", "new.csv"),
        *("--top", 2, "--per-gene", 0, "--plot", "near.svg"),
        env={"CDABENCH_MIRROR": str(tmp_path)},
    ).stdout
    lines = [line.split() for line in shown.splitlines()]
    assert ["1=", "circZ", "GENED", "glioma", "4", "0", "yes"] in lines
    assert ["1=", "circY", "glioma", "4", "0", "no"] in lines
    assert ["null-popularity", "1.0", "of", "2", "50.0%", "1.0"] in lines
    assert "ranked 9 unknown pair(s) and left out 2 known" in " ".join(shown.split())
    assert "reported by later (PMID 902)" in shown
    assert "near circD - asthma (host gene GENED, " in shown
    assert "circZ - asthma may be circD - asthma (perhaps the same circRNA), PMID 16" in shown
    assert "score 4, rank 1, shared by 2" in (tmp_path / "near.svg").read_text()


def test_all_formats_hold_the_same_list_and_text_stays_text(cli, tmp_path):
    printed = json.loads(cli(*POPULAR, "--json").stdout)
    names = [row["circrna"] for row in printed]
    assert len(names) == 15
    assert {"=circE", "mailto:circF"} < set(names)

    cli(*POPULAR, "--output", "list.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "list.xlsx")["candidates"].rows
    assert {cell.value for cell in header} == set(printed[0])
    assert [(row[1].value, row[1].data_type, row[1].hyperlink) for row in rows] == [
        (name, "s", None) for name in names
    ]
    assert [row[4].value for row in rows] == [row["score"] for row in printed]

    rows = csv.DictReader(cli(*POPULAR, "--format", "csv").stdout.splitlines())
    assert [row["circrna"] for row in rows] == [name.replace("=", "'=") for name in names]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--output", "./own.csv"), "would be overwritten"),
        (("--format", "xlsx"), "needs a file"),
        (("--json", "--output", "list.csv"), "contradicts"),
        (("--plot", "near.bmp"), "Unknown figure format"),
    ],
)
def test_a_bad_destination_is_refused_and_no_file_changes(cli, tmp_path, options, message):
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    assert message in cli(*POPULAR, *options, code=2).stderr
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*")} == before


@pytest.mark.parametrize(("model", "cause"), [("returns-nan", "NaN"), ("crashes", "killed")])
def test_a_failing_model_gives_exit_code_1_and_no_list(cli, faulty_env, model, cause):
    result = cli("predict", "--dataset", "demo", "--model", model, code=1, env=faulty_env)
    assert cause in result.stderr
    assert result.stdout == ""


def test_each_of_several_diseases_gets_the_list_that_it_gets_alone(cli):
    def listed(*diseases):
        options = [word for name in diseases for word in ("--disease", name)]
        return json.loads(cli(*POPULAR, *options, "--top", 2, "--no-backtest", "--json").stdout)

    assert listed("asthma", "glioma", "Asthma") == listed("asthma") + listed("glioma")

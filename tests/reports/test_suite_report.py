"""The report of a suite holds each grid's runs, and says what is absent or not comparable."""

import csv
import io
import json
import re
from datetime import timedelta

import pytest

import cdabench
from cdabench.protocols.mistakes import Mistake
from cdabench.records import store as shipped
from cdabench.records.record_files import write_record
from cdabench.records.schema import Metric
from cdabench.reports.frames import suite_frame
from cdabench.reports.published import claim
from cdabench.reports.section_findings import section_verdict
from cdabench.reports.suite_report import suite_report
from cdabench.reports.suite_tables import section_tables
from cdabench.reports.table import Note
from cdabench.runs.summary import new_record
from cdabench.stats import paired
from cdabench.suites.expansion import suite_jobs
from cdabench.suites.schema import read_suite
from published_records import HOSTILE, copy, real

SUITE = """
datasets = "unreachable"

[[grid]]
title = "Table 2: folds"
models = "GIP-RLS"

[[grid]]
title = "Figure 4: variants"
models = "gip-rls"
params = { sigma = [0.25, 4, 8] }
published = { "gip-rls [sigma=4.0]" = { auc = 0.912, auc_all = 0.934 }, Theirs = { f1 = 0.5 } }

[[grid]]
title = "Figure 4: variants"
models = ["rwr", "katzhcda"]
left_out = { RWR = "It takes a week." }

[[grid]]
models = "llcdc"
"""
HERE = {"dataset": "unreachable"}


@pytest.fixture(autouse=True)
def no_records_of_other_suites(monkeypatch):
    monkeypatch.setattr("cdabench.runs.official.shipped_records", lambda _: [])


@pytest.fixture
def keep(workspace):
    return lambda *records: [write_record(record, workspace / "records") for record in records]


@pytest.fixture
def write(tmp_path):
    def written(text):
        (tmp_path / "paper.toml").write_text(text, encoding="utf-8")
        return tmp_path / "paper.toml"

    return written


@pytest.fixture
def suite(write, keep):
    keep(
        copy(
            "gip-rls",
            published={"auc": 0.963},
            published_on_this_data=True,
            published_as_5fold=True,
            **HERE,
        ),
        copy("gip-rls", changed={"sigma": 0.25}, published={"auc": 0.963}, **HERE),
        copy("gip-rls", changed={"sigma": 4.0}, **HERE),
        copy("gip-rls", changed={"sigma": 8.0}, protocol="10fold", **HERE),
        copy("gip-rls", changed={"sigma": 8.0}, dataset="another"),
        copy("gip-rls", changed={"sigma": 8.0}, **HERE).model_copy(
            update={"mistakes": (Mistake.GRAPH,)}
        ),
        copy("katzhcda", error="It needs sequences.", **HERE),
        copy("null-orphan", **HERE),
    )
    return write(SUITE)


def cells(text):
    """The cells of a table in the terminal, by the name of their row."""
    rows = (re.split("  +", line) for line in text.splitlines())
    return {name: values for name, *values in rows}


def entries(report):
    return [each for s in report.sections for panel in s.panels for each in panel.entries]


def test_each_title_has_a_section_with_just_its_runs(suite):
    report = suite_report(suite)
    assert [section.title for section in report.sections] == [
        "Table 2: folds",
        "Figure 4: variants",
    ]
    assert [(each.label, each.status, each.reason) for each in entries(report)] == [
        ("gip-rls", "finished", None),
        ("gip-rls [sigma=0.25]", "finished", None),
        ("gip-rls [sigma=4.0]", "finished", None),
        ("gip-rls [sigma=8.0]", "missing", None),
        ("rwr", "skipped", "It takes a week."),
        ("katzhcda", "skipped", "It needs sequences."),
        ("Theirs", "published only", None),
    ]


def test_the_grids_figures_come_first_and_a_variant_does_not_inherit_the_models(suite):
    default, variant, given = (each.published for each in entries(suite_report(suite))[:3])
    assert (default.metrics, default.obstacle) == ({"auc": 0.963}, None)
    assert variant is None
    assert (given.metrics["auc"], given.obstacle) == (0.912, "another matrix and protocol")
    record = copy("m", published={"auc": 0.9}, protocol="temporal")
    assert claim(record, {"auc": 0.8}).metrics == {"auc": 0.8}
    assert claim(record).obstacle == "another matrix and protocol"


def test_the_terminal_report_fits_80_columns_with_folds_for_a_single_model(suite, cli):
    text = cli("leaderboard", "--suite", suite).stdout
    assert max(map(len, text.splitlines())) <= 80
    single, several = text.split("Figure 4: variants")
    rows = cells(single)
    assert rows["Model"] == ["AUC", "AUPR", "F1", "Matched AUC"]
    metrics = [real()["gip-rls"].metrics[name] for name in ("auc", "aupr", "f1", "matched_auc")]
    assert rows["gip-rls, fold 5"] == [f"{metric.folds[4]:.3f}" for metric in metrics]
    assert rows["gip-rls"][:-1] == [f"{each.mean:.3f}±{each.sd:.3f}" for each in metrics[:-1]]
    assert rows["gip-rls, published"] == ["0.963"]
    assert "null-orphan" in rows
    assert "240 circRNAs, 36 diseases, 720 links" in single
    assert "fold 1" not in several
    said = " ".join(several.split())
    assert "* Not comparable (another matrix and protocol): gip-rls, sigma = 4." in said
    assert "Missing: gip-rls, sigma = 8." in said
    assert "Skipped: rwr. It takes a week." in said
    assert f"auc_all 0.934 (here {real()['gip-rls'].mean('auc_all'):.3f})" in said


def test_every_format_has_the_same_figures(suite):
    report, auc = suite_report(suite), real()["gip-rls"].metrics["auc"]
    forms = ("csv", "json", "markdown", "latex")
    text = {form: cdabench.render_leaderboard(report, form) for form in forms}
    run, row = json.loads(text["json"])[3], list(csv.DictReader(io.StringIO(text["csv"])))[3]
    assert (run["metrics"]["auc"]["mean"], run["comparable"]) == (auc.mean, False)
    assert run["low"] < run["metrics"]["matched_auc"]["mean"] < run["high"]
    assert (float(row["auc_sd"]), float(row["auc_published"])) == (auc.sd, 0.912)
    assert f"| **{auc.mean:.3f}** ± {auc.sd:.3f} |" in text["markdown"]
    assert rf"gip-rls & \textbf{{{auc.mean:.3f}}} $\pm$ {auc.sd:.3f} &" in text["latex"]
    frame = suite_frame(report).dropna(subset="auc")
    assert frame.auc[frame.label != "null-orphan"].tolist() == [auc.mean] * 3
    assert frame.control.tolist() == [False, True, False, False, True]


def test_titles_and_labels_stay_text(write):
    published = ", ".join(f"'{name}' = {{ auc = 0.9 }}" for name in HOSTILE)
    text = f"title = '=1|<b>'\nmodels = 'rwr'\ndatasets = 'demo'\npublished = {{ {published} }}"
    report = suite_report(write(text))
    markdown = cdabench.render_leaderboard(report, "markdown")
    assert not re.search(r"(?<!\\)[<$]", markdown)
    rows = [line for line in markdown.splitlines() if line.startswith("|")]
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in rows} == {6}
    table = csv.reader(io.StringIO(cdabench.render_leaderboard(report, "csv")))
    assert not any(cell.startswith("=") for row in table for cell in row)
    assert not re.search(r"\\input|\\oops", cdabench.render_leaderboard(report, "latex"))


def test_shipped_records_fill_in_for_runs_that_the_workspace_lacks(tmp_path, monkeypatch, keep):
    monkeypatch.setattr(shipped, "_root", lambda: tmp_path)
    (tmp_path / "suites").mkdir()
    (tmp_path / "suites/paper.toml").write_text("models = ['gip-rls', 'rwr']\ndatasets = 'demo'")
    for name in ("gip-rls", "rwr"):
        write_record(copy(name, skill=0.6), tmp_path / "records/paper")
    keep(copy("rwr", skill=0.7))
    rows = [each.row for each in entries(suite_report("paper"))]
    assert [(row.official, row.estimate.value) for row in rows] == [
        (True, 0.6),
        (False, 0.7),
        (True, 0.6),
    ]
    own = entries(suite_report("paper", official=False))
    assert [each.status for each in own] == ["missing", "finished"]


def test_the_report_finds_exactly_the_runs_that_the_suite_makes(write, keep):
    default = cdabench.get_model("gip-rls").sigma
    suite = write(
        f"""datasets = "Demo"
        models = ["gip-rls", "null-random"]
        grid = [
            {{ params = {{ sigma = [{default}, "2"] }}, protocols = ["5fold", "cold-disease"] }},
            {{ params = {{ sigma = {default} }}, trials = 2, seed = 7, repeats = 2 }},
        ]"""
    )
    jobs = [
        job for job in suite_jobs(read_suite(suite)) if job.model.name in ("gip-rls", "null-random")
    ]
    records = [
        new_record(job.key(""), job.part, job.split, "skipped", error=job.key("")) for job in jobs
    ]
    keep(*records)
    assert sorted(each.reason for each in entries(suite_report(suite))) == sorted(
        job.key("") for job in jobs
    )


def test_a_dataset_file_is_found_from_wherever_the_suite_was_run(write, keep):
    keep(copy("rwr", dataset="study/a/links.csv"))
    suite = write("models = 'rwr'\ndatasets = ['a/links.csv', 'b/links.csv']")
    assert [each.status for each in entries(suite_report(suite))] == ["finished", "missing"]


def test_a_pooled_protocol_has_no_folds_spreads_or_matched_auc(write, keep, tmp_path):
    record = copy("gip-rls", protocol="loocv")
    metrics = {
        name: Metric(mean=metric.mean, sd=None, folds=[metric.mean])
        for name, metric in record.metrics.items()
    }
    metrics["matched_auc"] = Metric(mean=None, sd=None, folds=[None], reason="One link a fit.")
    keep(record.model_copy(update={"metrics": metrics, "resamples": {}}))
    report = suite_report(write("models = 'gip-rls'\ndatasets = 'demo'\nprotocols = 'loocv'"))
    assert cells(cdabench.render_leaderboard(report))["gip-rls"] == [
        *(f"{metrics[name].mean:.3f}" for name in ("auc", "aupr", "f1")),
        "-",
    ]
    for name, source in {
        "suite": report,
        "board": cdabench.leaderboard_tables(official=False),
    }.items():
        pages = cdabench.write_leaderboard(source, tmp_path / name, "html").parent.glob("*.html")
        html = "".join(page.read_text(encoding="utf-8") for page in pages)
        assert "One link a fit." in html
        assert "None" not in html


def test_a_filter_is_refused_beside_a_suite(cli):
    result = cli("leaderboard", "--suite", "paper.toml", "--sort", "auc", code=2)
    assert "--sort has no effect with --suite" in result.stderr


def test_the_plain_leaderboard_loads_no_heavy_library(cli, keep):
    keep(real()["gip-rls"])
    result = cli("leaderboard", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "gip-rls" in result.stdout
    loaded = set(re.findall(r"\| +(\w+)$", result.stderr, re.MULTILINE))
    assert "click" in loaded
    assert not loaded & {"matplotlib", "jinja2", "pandas"}


def test_variants_with_the_same_figures_are_called_one_model(write, keep):
    keep(
        copy("gip-rls", changed={"sigma": 8.0}, **HERE),
        copy("gip-rls", changed={"sigma": 0.25}, **HERE),
        copy("gip-rls", changed={"sigma": 4.0}, **HERE).model_copy(
            update={"metrics": copy("null-random").metrics}
        ),
    )
    text = " ".join(cdabench.render_leaderboard(cdabench.suite_report(write(SUITE))).split())
    (note,) = re.findall(r"so one model: (.*?)\. ", text)
    assert note == "gip-rls, sigma = 0.25; gip-rls, sigma = 8"


ABLATION = """
models = "gip-rls"
datasets = "demo"
baseline = "full model"
variants = { "Full model" = {}, "w/o skill" = { sigma = 4 }, Same = { sigma = 8 } }
"""


def scoring_like(control, **changed):
    """A run of gip-rls with the figures of a control."""
    model = copy("gip-rls", changed=changed).model
    return copy(control).model_copy(update={"model": model})


def test_each_variant_is_tested_against_the_baseline(write, keep):
    full, weak = copy("gip-rls", caveat="It is ours."), scoring_like("null-random", sigma=4.0)
    keep(full, weak, copy("gip-rls", changed={"sigma": 8.0}), copy("null-orphan"))
    report = suite_report(write(ABLATION))
    (section,) = report.sections
    gaps = {name: weak.mean(name) - full.mean(name) for name in ("matched_auc", "auc")}
    assert " ".join(section_verdict(section)) == (
        f"Compared with “Full model”, matched AUC is lower for “w/o skill” "
        f"({gaps['matched_auc']:.3f}); AUC is lower for “w/o skill” ({gaps['auc']:.3f}); no other "
        "difference is significant. In these tests of matched AUC, only “Full model” and Same are "
        "shown to beat chance and every control. It is ours."
    )
    results, tests = section_tables(section)
    assert [
        (line.kind, line.cells[0].value) for group in results.groups for line in group.lines
    ] == [
        ("baseline", "Full model (baseline)"),
        ("run", "w/o skill"),
        ("run", "Same"),
        ("control", "null-orphan"),
    ]
    assert [[x.value for x in line.cells[1:]] for line in tests.groups[0].lines] == [
        [f"{gaps['matched_auc']:.3f}", "<0.001", f"{gaps['auc']:.3f}", "<0.001"],
        ["0.000", "1.000", "0.000", "1.000"],
    ]
    # Holm's method multiplies the smallest of the four p-values by 4, and the next by 3.
    row = suite_frame(report).set_index("name").loc["w/o skill"]
    first, second = sorted(paired(weak, full, name).p for name in gaps)
    assert sorted(row[f"{name}_difference_p"] for name in gaps) == [
        4 * first,
        max(3 * second, 4 * first),
    ]
    assert "It is ours." in cdabench.render_leaderboard(report, "latex")


def test_a_control_that_beats_every_variant_is_bold_and_named(write, keep):
    runs = (scoring_like("null-random", **each) for each in ({}, {"sigma": 4.0}, {"sigma": 8.0}))
    keep(*runs, copy("null-orphan"))
    (section,) = suite_report(write(ABLATION)).sections
    assert " ".join(section_verdict(section)) == (
        "None of the 2 other runs can be told apart from “Full model” in matched AUC or AUC. In "
        "these tests of matched AUC, no run is shown to beat chance and every control. No run's "
        f"AUC exceeds the control null-orphan ({real()['null-orphan'].mean('auc'):.3f})."
    )
    lines = [line for group in section_tables(section)[0].groups for line in group.lines]
    assert [line.cells[0].value for line in lines if line.cells[1].bold] == ["null-orphan"]


def test_a_baseline_that_has_not_run_gives_no_differences(write, keep):
    keep(scoring_like("null-random", sigma=4.0))
    (section,) = suite_report(write(ABLATION)).sections
    (results,) = section_tables(section)
    assert Note("Missing: Full model; Same. Run the suite to fill the gaps.") in results.notes


def test_a_sweep_spells_out_its_default_value(write):
    default = cdabench.get_model("gip-rls").sigma
    text = f"models = 'gip-rls'\ndatasets = 'demo'\nparams.sigma = [0.125, {default}, 64]"
    names = [each.name for each in entries(suite_report(write(text)))]
    assert names == ["sigma = 0.125", f"sigma = {default:g}", "sigma = 64"]


def test_a_variant_names_only_the_models_that_have_its_parameters(write):
    text = ABLATION.replace('"gip-rls"', '["gip-rls", "null-random"]')
    assert [each.name for each in entries(suite_report(write(text)))] == [
        "gip-rls, Full model",
        "null-random",
        "gip-rls, w/o skill",
        "gip-rls, Same",
    ]


def test_a_published_figure_stands_once_under_its_own_matrix(write, keep):
    keep(
        *(
            copy("rwr", dataset=name, published={"auc": 0.963}, published_on_this_data=name == "b")
            for name in "abc"
        )
    )
    report = suite_report(write("models = 'rwr'\ndatasets = ['a', 'b', 'c']"))
    assert [bool(each.published) for each in entries(report)] == [False, True, False]


def test_only_a_models_last_code_is_shown_and_a_later_failure_beside_it(write, keep):
    first, second = (copy("rwr", code=code, version=None) for code in ("first", "second"))
    later = first.created + timedelta(days=1)
    keep(first, second.model_copy(update={"created": later}))
    suite = write("models = 'rwr'\ndatasets = 'demo'\nbaseline = 'rwr'")
    assert [each.row.record.id for each in entries(suite_report(suite))] == [second.id]
    failed = copy("rwr", error="It broke.")
    keep(failed.model_copy(update={"status": "failed", "created": later + timedelta(days=1)}))
    assert [each.status for each in entries(suite_report(suite))] == ["finished", "failed"]


def test_a_comma_in_a_datasets_name_does_not_split_its_title(write, keep):
    keep(*(copy("rwr", dataset=name) for name in ("liver, 2020", "lung, 2020")))
    report = suite_report(write("models = 'rwr'\ndatasets = ['liver, 2020', 'lung, 2020']"))
    (results,) = section_tables(report.sections[0])
    assert [group.heading for group in results.groups] == ["liver, 2020", "lung, 2020"]
    assert "2020" not in results.caption


def test_a_tuned_run_stands_beside_its_default_with_its_budget(write, keep):
    suite = write("models = ['gip-rls', 'rwr']\ndatasets = 'demo'\ngrid = [{}, { trials = 7 }]")
    keep(copy("gip-rls", skill=0.6), copy("gip-rls", skill=0.7, trials=7, seconds=3), copy("rwr"))
    (section,) = suite_report(suite).sections
    (gain,) = section.tuning_gains
    assert (gain.baseline.name, gain.entry.name) == ("gip-rls", "gip-rls, tuned 7")
    markdown = cdabench.render_leaderboard(suite_report(suite), "markdown")
    assert re.search(r"\| gip-rls \| 7 \| 15.0 s \| 0\.600 .*\| 0\.700 .*\| \+0\.100 ", markdown)

"""What a paper says: its case studies, its references, and its names for runs."""

import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdabench
from cdabench.importing.registry import dataset_sources
from cdabench.models.registry import registered_models
from cdabench.records.record_files import read_records
from cdabench.reports.bibliography import Bibliography, bibtex_fields
from cdabench.suites.schema import read_suite
from cdabench.workflows.paper_studies import plan_studies
from published_records import HOSTILE, copy

DECLARED = {name: kind.citation for name, kind in registered_models().items() if kind.citation} | {
    name: x.manifest.citation for name, x in dataset_sources(None).items() if x.manifest
}
CASES = "models = 'gip-rls'\ntables = 'cases'\n"


def test_a_case_study_has_the_list_of_predict_with_databases_and_pmids(tmp_path, demo, workspace):
    disease = demo.diseases[0]
    best = cdabench.predict("gip-rls", "demo", disease=disease, top=4, backtest=False).circrna
    pairs = {"circRNA": [best[1], *demo.circrnas[:20]], "disease": [disease, *demo.diseases[1:21]]}
    pd.DataFrame(pairs).assign(PMID=31234567).to_csv(tmp_path / "later.csv", index=False)
    text = f"{CASES}datasets = 'demo'\ndiseases = '{disease}'\ntop = 4\ndatabases = 'later.csv'"
    (tmp_path / "s.toml").write_text(text)
    cdabench.suite(tmp_path / "s.toml", paper=tmp_path / "paper")
    tex = (tmp_path / "paper/results.tex").read_text("utf-8").replace(r"\_", "_")
    rows = re.findall(r"& (synthetic_circ_\d+) & \w+ & (.*) \\\\", tex)
    verdicts = ["unconfirmed", "later (PMID 31234567)", "unconfirmed", "unconfirmed"]
    assert rows == list(zip(best, verdicts, strict=True))
    assert "Other databases report 1 of the first 4" in tex
    assert not read_records(workspace / "records")


def test_studies_under_development_get_no_link_from_the_cutoff_on(tmp_path, demo):
    (tmp_path / "s.toml").write_text(
        "models = 'gip-rls'\ntables = ['cases', 'audit']\ndatasets = 'demo'\n"
        "protocols = 'development'\ncutoff = 2017\ndatabases = 'circr2disease'"
    )
    cases, audit = plan_studies(read_suite(tmp_path / "s.toml"), None)
    for subject in (cases, audit):
        assert subject.source.years.max() == 2016
        assert len(subject.source.links) == (demo.years < 2017).sum()
    assert cases.databases == []


def test_an_unknown_disease_is_refused_before_anything_runs(tmp_path, workspace):
    (tmp_path / "s.toml").write_text(f"{CASES}datasets = 'demo'\nseed = 3\ndiseases = 'zzz'")
    with pytest.raises(cdabench.InputError, match="zzz"):
        cdabench.suite(tmp_path / "s.toml", paper=tmp_path / "paper")
    assert not read_records(workspace / "records")


def test_a_citation_is_split_into_its_fields():
    assert bibtex_fields(DECLARED["gip-rls"]) == {
        "author": "van Laarhoven and Nabuurs and Marchiori",
        "title": "Gaussian interaction profile kernels for predicting drug-target interaction",
        "journal": "Bioinformatics",
        "volume": "27",
        "number": "21",
        "pages": "3036-3043",
        "year": "2011",
        "doi": "10.1093/bioinformatics/btr500",
    }
    assert bibtex_fields(DECLARED["rnmflp"])["author"] == "Peng and others"
    assert "year" not in bibtex_fields(DECLARED["llcdc"])
    assert bibtex_fields("A talk in 2024") == {"note": "A talk in 2024"}


def test_a_reference_holds_only_what_is_declared_and_never_speaks_as_we():
    for citation in DECLARED.values():
        for name, value in bibtex_fields(citation).items():
            parts = value.split(" and ") if name == "author" else [value.rstrip(".")]
            assert all(part in citation or part == "others" for part in parts)
            assert not re.search(r"(?i)\b(we|ours?)\b", value)


@given(st.lists(st.sampled_from(["Li", ", ", ". ", "{", "}", "\\", "A long title", "doi:10.1/x}"])))
def test_any_citation_leaves_the_braces_of_its_entry_balanced(parts):
    references = Bibliography()
    references.cite("m", "Li. " + "".join(parts))
    text, count = references.bibtex(), 1
    while count:
        text, count = re.subn(r"\{[^{}]*\}", "", text)
    assert text in ("@misc\n", "@article\n")


def test_every_reference_compiles(latex, tmp_path):
    references = Bibliography()
    hostile = {text: f"Li, Wu. A title with {text} and {{. {text} 3:4, 2020." for text in HOSTILE}
    text = " ".join(references.cite(*item) for item in (DECLARED | hostile).items())
    (tmp_path / "references.bib").write_text(references.bibtex(), encoding="utf-8")
    (tmp_path / "main.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{text}"
        r"\bibliographystyle{unsrt}\bibliography{references}\end{document}"
    )
    latex("latexmk", "-pdf", "-interaction=nonstopmode", "main.tex")
    assert (tmp_path / "main.bbl").read_text("utf-8").count(r"\bibitem") == len(references.cited)


def test_a_replaced_input_is_named_and_no_hash_is_published(save, tmp_path):
    replaced = {"supplied": {"semantics": "f00"}, "unverified_inputs": ("semantics",)}
    given = ("--input", "semantics=f.csv")
    first = copy("gip-rls", code="f2569d00", arguments=given, **replaced)
    second = copy("gip-rls", skill=0.6)
    save(first, second)
    (methods,) = cdabench.compare(first.id, second.id).methods
    assert "We compared gip-rls [semantics replaced] with gip-rls on" in methods
    assert "replaced cdabench's own input semantics" in methods
    (tmp_path / "s.toml").write_text("models = 'gip-rls'\ndatasets = 'demo'\nfigures = []")
    main = cdabench.write_paper(cdabench.suite_report(tmp_path / "s.toml"), tmp_path / "paper")
    text = main.with_name("results.tex").read_text("utf-8")
    assert "gip-rls, semantics replaced" in text
    assert not re.search(r"\b(code|run) [0-9a-f]{6}", text + methods)


def test_runs_that_words_cannot_tell_apart_are_numbered(save):
    runs = [copy("m", version=None, kind="m.M", code=code) for code in ("aaaaaa00", "bbbbbb00")]
    save(*runs)
    (methods,) = cdabench.compare(runs[0].id, runs[1].id).methods
    assert methods.startswith("We compared m [variant 1] with m [variant 2] on")


def test_an_older_records_caveat_is_true_in_anyones_paper(save, tmp_path):
    old = (
        "circrank is ours, and was designed on the links of circr2disease-v2 before PMID 32000000."
    )
    save(copy("circrank", caveat=old))
    (tmp_path / "s.toml").write_text("models = 'circrank'\ndatasets = 'demo'")
    report = cdabench.suite_report(tmp_path / "s.toml", official=False)
    text = cdabench.render_leaderboard(report, "markdown")
    assert registered_models()["circrank"].caveat in text
    assert "ours" not in text

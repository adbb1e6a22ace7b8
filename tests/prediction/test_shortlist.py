"""A lab's table comes back as a shortlist: its own columns, reasons, and what to expect."""

import csv
import json

import numpy as np
import openpyxl
import pytest

import cdabench
from cdabench.testing import measure_fold

V2 = "circr2disease-v2"


class Explains(cdabench.Model):
    name = "explains"
    inputs = ("names",)

    def score(self, view, rng):
        def reasons(row, column):
            own = [(row, each) for each in np.flatnonzero(view.links[row])]
            yield cdabench.Reason("faint", 0.01)
            yield cdabench.Reason(f"named {view.names.circrnas[row]}", 1, own)
            yield cdabench.Reason(f"of {view.names.diseases[column]}", -2)
            yield cdabench.Reason("third", 0.5)

        view.explain(reasons)
        return np.zeros(view.shape)


def shortlist(dataset, file, disease, **options):
    options = {"databases": [], "backtest": False, "top": 10**4} | options
    return cdabench.rank_candidates(
        "circrank", dataset, disease=disease, candidates=file, **options
    )


def test_any_model_gives_its_strongest_reasons_with_the_papers_of_their_links(own):
    found = cdabench.predict(Explains, own, circrna="circD", disease="gout", databases=[])
    assert found.reasons.tolist() == [
        "against: of gout [-2.00]; for: named circd (asthma, PMID 16) [+1.00]; for: third [+0.50]"
    ]
    assert found.known_links.tolist() == [1]


def test_a_table_keeps_its_names_and_cells_whatever_they_hold(own, tmp_path):
    (file := tmp_path / "de.csv").write_text(
        "circRNA;log2FC;Score;padj;note;tube;\n"
        "CIRCd;-1,5;3;NA;=1+1;007;x\ncircNew;2;Inf;1e-30;;1,234;\ncircnew;2;4;1e-30;b;;\ncircB;9;1;1;;;\n"
    )
    found = shortlist(own, file, "glioma")
    rows = {row["input"]: dict(list(row.items())[-6:]) for row in found.rows()}
    headings = ["log2FC", "input_Score", "padj", "note", "tube", "column 7"]
    assert rows == {
        "CIRCd": dict(zip(headings, [-1.5, 3, None, "=1+1", "007", "x"], strict=True)),
        "circNew; circnew": dict(
            zip(headings, [2, "Inf; 4", 1e-30, "b", "1,234", None], strict=True)
        ),
    }
    assert found.unresolved == ["circNew", "circnew"]
    assert [(x["input"], x["pmid"], x["log2FC"]) for x in found.known_rows()] == [("circB", 13, 9)]

    written = csv.DictReader(cdabench.render_prediction(found, "csv").splitlines())
    assert {(x["log2FC"], x["note"]) for x in written} == {("-1.5", "'=1+1"), ("2", "b")}
    book = openpyxl.load_workbook(cdabench.write_prediction(found, tmp_path / "out.xlsx"))
    assert "f" not in {cell.data_type for sheet in book for row in sheet.rows for cell in row}
    assert list(book["unresolved"].values) == [("input",), ("circNew",), ("circnew",)]
    known = dict(zip(*book["known"].values, strict=True))
    assert (known["circrna"], known["disease"], known["pmid"]) == ("circB", "glioma", 13)


def test_a_list_of_known_links_alone_names_them(own, tmp_path):
    (file := tmp_path / "known.txt").write_text("circB\ncircC\n")
    with pytest.raises(cdabench.InputError, match=r"circB to glioma \(PMID 13\), circC to glioma"):
        shortlist(own, file, "glioma")


def test_what_to_expect_is_the_matched_top_tenth_of_later_links(tmp_path):
    data = cdabench.testing.synthetic_dataset(600, 24, 900)
    (file := tmp_path / "two.txt").write_text("circNew\nsynthetic_circ_00001\n")
    found = shortlist(data, file, None, backtest=True)
    had_links, links, shares, _ = zip(*found.expectations, strict=True)
    metrics = measure_fold("circrank", data, cdabench.split(data, "temporal").folds[0])
    assert had_links == (False, True)
    assert np.average(shares, weights=links) == pytest.approx(metrics["matched_top_tenth"])
    assert f"without a known link, {shares[0]:.0%} of {links[0]} were there" in " ".join(
        found.notes
    )


@pytest.mark.usefixtures("real_data")
def test_a_small_list_is_ranked_for_a_disease_that_only_mesh_knows(cases, cli):
    arguments = "--model", "circrank", "--dataset", V2, "--candidates", cases / "13_my_list.csv"
    result = cli("predict", *arguments, "--no-confirm", "--disease", "sarcoidosis", "--json")
    rows = {row["input"]: row for row in json.loads(result.stdout)}
    assert {name: row["log2FC"] for name, row in rows.items()} == {
        "hsa_circ_0001445": -1.5,
        "hsa_circ_0000284": 2.5,
        "circNEW1": 3.5,
    }
    assert len({row["score"] for row in rows.values()}) == 3
    resolved = [rows["hsa_circ_0000284"][key] for key in ("circbase", "position", "host_gene")]
    assert resolved == ["hsa_circ_0000284", "hg19 chr11:33307958-33309057:+", "HIPK3"]
    told = " ".join(result.stderr.split())
    assert "has no link of sarcoidosis" in told
    assert "speaks for them: circNEW1." in told


@pytest.mark.parametrize(
    ("name", "column"),
    [("HEK_riborezo_CIRI_sites.txt", "#junction_reads"), ("scirep.47189.xlsx", "sheet")],
)
def test_real_tables_get_genes_reasons_and_a_top_for_each_disease(real_data, mirror, name, column):
    file, data = next(mirror.rglob(name)), real_data(V2)
    found = [shortlist(data, file, each) for each in ("gastric cancer", "osteoarthritis")]
    for each in found:
        assert np.mean([bool(x.host_gene) for x in each.candidates]) > 0.9
        assert np.mean([bool(x.reasons) for x in each.candidates[:100]]) > 0.8
        assert column in each.rows()[0]
        assert all(known.pmid for known in each.known)
    first, second = ({x.circrna for x in each.candidates[:10]} for each in found)
    assert len(first & second) <= 2


def test_a_misspelt_disease_gets_suggestions_from_mesh_too(real_data):
    with pytest.raises(cdabench.InputError, match="Did you mean Sarcoidosis"):
        shortlist(real_data(V2), None, "sarcoidosys")

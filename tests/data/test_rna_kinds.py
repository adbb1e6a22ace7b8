"""Kinds of RNA: how a file's kind is found, and what the kind changes."""

import re
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdabench
from cdabench import rna
from cdabench.metrics.resamples import clusterings
from cdabench.protocols.fold import BIN_RATIO, degree_bins
from cdabench.rna import kind_named

DISEASES = ["Glioma", "Asthma", "Psoriasis", "Melanoma", "Sepsis", "Gout", "Acne", "Stroke"]
NAMES = {
    "circrna": [f"hsa_circ_{n:07d}" for n in range(1, 41)],
    "mirna": [f"hsa-mir-{200 + n // 2}{'ab'[n % 2]}" for n in range(40)],
    "lncrna": [f"LINC{n:05d}" for n in range(1200, 1240)],
    "other": [f"piR-{n}" for n in range(40)],
}
LINKS = np.argwhere(np.random.default_rng(0).random((40, 8)) < 0.2).tolist()
LINKS = sorted({*map(tuple, LINKS), *((row, row % 8) for row in range(40))})
pytestmark = pytest.mark.usefixtures("real_data")


@pytest.fixture
def save(tmp_path):
    def write(names, form="list", heading="RNA"):
        pairs = pd.DataFrame([(names[i], DISEASES[j]) for i, j in LINKS], columns=["a", "b"])
        path = tmp_path / f"{form}.csv"
        if form == "list":
            pairs.to_csv(path, header=[heading, "disease"], index=False)
        else:
            matrix = pd.crosstab(pairs.a, pairs.b).clip(upper=1)
            (matrix.T if form == "turned" else matrix).to_csv(path, index_label="")
        return path

    return write


def named_links(dataset):
    return {(dataset.circrnas[i], dataset.diseases[j]) for i, j in dataset.links}


@pytest.mark.parametrize("kind", ["circrna", "mirna", "lncrna"])
def test_the_names_show_the_kind_in_a_list_or_a_matrix(kind, save):
    listed, matrix = (cdabench.load_dataset(save(NAMES[kind], x)) for x in ("list", "matrix"))
    assert listed.rna == matrix.rna == kind
    assert named_links(listed) == named_links(matrix)
    assert listed.counts == {"circrnas": 40, "diseases": 8, "links": len(LINKS)}


def test_a_matrix_with_mirnas_in_its_columns_is_turned(save):
    assert cdabench.load_dataset(save(NAMES["mirna"], "turned")).shape == (40, 8)


@pytest.mark.parametrize(("heading", "kind"), [("lncRNA", "lncrna"), ("mir", "mirna")])
def test_the_heading_decides_where_the_names_do_not(heading, kind, save):
    names = [f"x{n}" for n in range(40)]
    assert cdabench.load_dataset(save(names, heading=heading)).rna == kind


def test_the_targets_in_a_table_of_circrnas_are_not_taken_for_its_rows(tmp_path):
    path = tmp_path / "links.csv"
    path.write_text("item,miRNA,disease\nhsa_circ_0000001,miR-7,Glioma\ncircHIPK3,miR-21,Gout\n")
    with pytest.raises(cdabench.DataError, match="no circRNA column"):
        cdabench.load_dataset(path)


@pytest.mark.parametrize("form", ["list", "matrix"])
@pytest.mark.parametrize(("kind", "cause"), [("mirna", "miRNA, not"), ("lncrna", "of lncRNAs")])
def test_another_kind_is_never_read_as_circrnas(kind, cause, form, save):
    with pytest.raises(cdabench.DataError, match=f"{cause}.*--rna"):
        cdabench.load_dataset(save(NAMES[kind], form), rna="circrna")


@pytest.mark.parametrize("form", ["list", "matrix"])
def test_a_mixed_file_keeps_one_kind_and_counts_the_rest(form, save):
    path = save(NAMES["circrna"][:30] + NAMES["mirna"][:9] + ["lnc-ABC-1"], form)
    circrnas, mirnas, every = (cdabench.load_dataset(path, rna=x) for x in (None, "mirna", "other"))
    assert [x.shape[0] for x in (circrnas, mirnas, every)] == [30, 9, 40]
    assert set(circrnas.card["cleaning"]["dropped"]) == {
        "miRNA, not circRNA",
        "lncRNA, not circRNA",
    }
    assert named_links(circrnas) | named_links(mirnas) < named_links(every)


def test_lncrnas_beside_a_few_circrnas_are_ambiguous(save):
    with pytest.raises(cdabench.DataError, match="Give --rna lncrna"):
        cdabench.load_dataset(save(NAMES["lncrna"][:38] + NAMES["circrna"][:2]))


@pytest.mark.parametrize(
    "names", ["CDR1as ANRIL", "HIPK3 FOXO3 ITCH SMARCA5 TP53 PVT1 H19 ANRIL MALAT1"]
)
def test_circrnas_may_be_named_by_their_host_genes(names, tmp_path):
    path = tmp_path / "links.csv"
    path.write_text("RNA,disease\n" + "".join(f"{name},Glioma\n" for name in names.split()))
    assert cdabench.load_dataset(path).rna == "circrna"


@pytest.mark.parametrize("form", ["list", "matrix"])
@pytest.mark.parametrize(
    ("kind", "spellings", "standard"),
    [
        ("mirna", ["hsa-mir-16-1", "hsa-mir-16-2", "miR-16", "MicroRNA-16"], "hsa-mir-16"),
        ("lncrna", ["ANRIL", "cdkn2b-as1", "ENSG00000240498.9"], "CDKN2B-AS1"),
    ],
)
def test_the_names_of_one_rna_are_merged(kind, spellings, standard, form, save):
    path = save(spellings + NAMES[kind][len(spellings) :], form)
    dataset = cdabench.load_dataset(path)
    merged = {disease for name, disease in named_links(dataset) if name == standard}
    assert merged == {DISEASES[j] for i, j in LINKS if i < len(spellings)}
    assert standard.casefold() in dataset.side.names.circrnas
    kept = cdabench.load_dataset(path, keep_names=True)
    assert kept.shape[0] == 40 == dataset.shape[0] + len(spellings) - 1
    assert len(kept.twins) == len(spellings) * (len(spellings) - 1) // 2


def test_a_less_specific_mirna_is_a_twin_and_a_family_is_resampled_together(save):
    dataset = cdabench.load_dataset(save(["mir-201", "miR-201a-5p", *NAMES["mirna"][2:]]))
    twins = {tuple(name[8:] for name in dataset.circrnas[pair]) for pair in dataset.twins}
    assert twins == {("201", "201a"), ("201", "201b"), ("201", "201a-5p"), ("201a", "201a-5p")}
    (clusters,) = clusterings(cdabench.split(dataset, "5fold"))
    assert (clusters.unit, clusters.labels.max() + 1) == ("miRNA families", 19)


@pytest.mark.parametrize("name", ["MIR17HG", "MIR4435-2HG", "circMIR21", "lnc-MIR100", "LETM1"])
def test_a_host_gene_or_a_lookalike_is_no_mirna(name):
    assert not kind_named("mirna").is_name(name)


@given(
    st.sampled_from(["hsa-mir-", "miR-", "MIR", "hsa_miRNA_", "microRNA-"]),
    st.integers(1, 9999),
    st.sampled_from(["", "a", "am"]),
    st.sampled_from(["", "-1", "-12"]),
    st.sampled_from(["", "-3p", "-5p"]),
)
def test_a_mirnas_name_loses_only_its_spelling_and_locus(start, number, letters, locus, arm):
    standard = kind_named("mirna").standard_name(f"{start}{number}{letters}{locus}{arm}", str)
    assert standard == f"hsa-mir-{number}{letters}{arm}"


def test_no_input_of_host_genes_or_of_its_own_links_is_offered(tmp_path, demo):
    path = tmp_path / "links.csv"
    rows = (f"{NAMES['lncrna'][i]},{DISEASES[j]},TP53" for i, j in LINKS)
    path.write_text("\n".join(["lncRNA,disease,gene", *rows]))
    (record,) = cdabench.run_records("circrank", path, controls=False)
    assert record.model.inputs == ("semantics", "names")
    with pytest.raises(cdabench.DataError, match="host_genes is an input for circRNAs, not miRNAs"):
        replace(demo, rna="mirna")


def test_the_kind_keeps_equal_links_on_separate_boards(save):
    path = save(NAMES["other"])
    first, second = (cdabench.load_dataset(path, rna=kind) for kind in ("other", "lncrna"))
    assert first.fingerprint != second.fingerprint
    with pytest.raises(cdabench.InputError, match="has RNAs and list has lncRNAs"):
        cdabench.split(first, "external", test_dataset=second)


@pytest.mark.parametrize(
    ("kind", "form"), [("mirna", "list"), ("lncrna", "matrix"), ("other", "matrix")]
)
def test_run_audit_and_review_speak_of_the_kind(kind, form, save, cli):
    data = ["--dataset", save(NAMES[kind], form), "--rna", kind]
    outputs = [
        cli("run", "--model", "gip-rls", "--protocol", "cold-circrna", *data),
        cli("review", *data),
        *([cli("audit", "--model", "katzhcda", *data)] if kind == "mirna" else []),
    ]
    for output in outputs:
        text = " ".join((output.stdout + output.stderr).split())
        assert f"40 {kind_named(kind).plural}" in text
        assert set(re.findall(r"\S+ \S*circRNA\S*", text)) <= {"for circRNAs."}


def test_an_added_dataset_keeps_its_kind_and_predict_refuses_it(save):
    cdabench.add_dataset("mine", save(NAMES["mirna"]))
    assert cdabench.list_datasets().set_index("name").rna["mine"] == "mirna"
    with pytest.raises(cdabench.InputError, match="predict is for circRNAs, and mine has miRNAs"):
        cdabench.predict("gip-rls", "mine")


def test_a_fifth_kind_takes_one_module(tmp_path, save, monkeypatch, request):
    (tmp_path / "pirna.py").write_text(
        "from cdabench.rna.kind import RnaKind\n"
        "class Pirna(RnaKind):\n"
        "    name, label, words = 'pirna', 'piRNA', 'pirna'\n"
        "    def is_name(self, name): return name.startswith('piR-')\n"
        "KIND = Pirna()\n"
    )
    monkeypatch.setattr(rna, "__path__", [*rna.__path__, str(tmp_path)])
    request.addfinalizer(lambda: (rna.kinds.cache_clear(), sys.modules.pop("cdabench.rna.pirna")))
    rna.kinds.cache_clear()
    assert "40 piRNAs" in cdabench.review(save(NAMES["other"]))["paragraph"]


def test_the_degrees_of_a_bin_are_close_and_small_ones_are_exact():
    degrees = np.arange(2000)
    bins = degree_bins(degrees)
    assert len(set(bins[:6])) == 6
    for number in set(bins[1:]):
        own = degrees[bins == number]
        assert own.max() < BIN_RATIO * own.min()

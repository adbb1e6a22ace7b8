"""The order of a list: significant rows first, a limit for each gene, and no known link."""

import json
from collections import Counter

import numpy as np
import pytest

import cdabench
from cdabench.workflows.predict.question import Question
from cdabench.workflows.predict.shares import chance_share

V2 = "circr2disease-v2"
QUIET = {"databases": [], "backtest": False}
LIST = """circRNA,host gene,log2FC,padj
circP1,GENEP,2,0.5
circP2,GENEP,-2,0.5
circP3,GENEP,1,0.9
circQ4,GENEQ,-1,0.01
circQ4,GENEQ,3,0.8
circQ5,GENEQ,1,0.7
circR6,,1,NA
"""


class ByNumber(cdabench.Model):
    """A lower number in the name scores higher, and all evidence says up."""

    name = "by-number"
    inputs = ("names",)

    def score(self, view, rng):
        view.explain(lambda *_: [cdabench.Reason("up", 1, direction=1)])
        numbers = [int(x[-1]) if x[-1].isdigit() else 9 for x in view.names.circrnas]
        return -np.outer(numbers, np.ones(view.shape[1]))


@pytest.fixture
def ranked(own, tmp_path):
    def rank(text=LIST, model=ByNumber, **options):
        (file := tmp_path / "de.csv").write_text(text)
        return cdabench.predict(model, own, disease="gout", candidates=file, **QUIET, **options)

    return rank


def test_significant_rows_lead_each_gene_has_one_row_and_conflicts_are_flagged(ranked):
    found = ranked()
    columns = ["rank", "circrna", "other_junctions", "is_significant", "direction_conflict"]
    assert found[columns].to_numpy().tolist() == [
        [1, "circQ4", "circQ5", True, True],
        [2, "circP1", "circP2; circP3", False, False],
        [3, "circR6", "", False, False],
    ]
    assert ["CONFLICT: down in your table" in x for x in found.reasons] == [True, False, False]
    notes = " ".join(found.attrs["notes"])
    assert "(padj < 0.05) circRNAs are put first: 1 of the 6" in notes
    assert "If your contrast is control against disease" in notes


def test_the_limit_and_the_filter_change_the_list(ranked):
    found = ranked(per_gene=2)
    assert found.circrna.tolist() == ["circQ4", "circP1", "circP2", "circQ5", "circR6"]
    assert found.other_junctions.tolist() == ["", "circP3", "circP3", "", ""]
    # No single line of circQ4 has both a rise and a low padj.
    found = ranked(per_gene=0, filter=["log2FC > 0", "padj < 0.75"])
    assert found.circrna.tolist() == ["circP1", "circQ5"]
    assert ranked(filter="log2FC > 2")[["log2FC", "padj"]].to_numpy().tolist() == [[3, 0.8]]


@pytest.mark.parametrize(
    ("genes", "model", "cause"),
    [
        (("", ""), ByNumber, "No host gene was found"),
        (("GENEP", "GENEP"), ByNumber, "They all come from GENEP"),
        (("GENEP", "GENEQ"), ByNumber, "Nothing that by-number reads"),
        (("GENEP", "GENEQ"), "null-popularity", "reads nothing but links"),
    ],
)
def test_a_list_that_all_ties_is_refused_with_the_cause(ranked, genes, model, cause):
    with pytest.raises(cdabench.InputError, match=rf"\(circX, circY\), so .* {cause}"):
        ranked("circRNA,host gene\ncircX,{}\ncircY,{}\ncircB,\n".format(*genes), model)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"filter": "padj < 1"}, "needs --candidates"),
        ({"per_gene": -1}, "or 0 for no limit"),
        ({"per_gene": 2, "circrna": "circB"}, "no effect"),
        ({"circrna": "circC", "disease": "asthma"}, r"\(PMID 12\), which may be the same as circC"),
    ],
)
def test_bad_questions_are_refused(own, options, message):
    with pytest.raises(cdabench.InputError, match=message):
        cdabench.predict("gip-rls", own, **QUIET, **options)


def random_question(rng, height=14):
    significant = rng.random(height) < 0.3
    pool = rng.random((height, 2)) < 0.8
    genes = rng.integers(-1, 4, height)
    return Question(pool, int(rng.integers(1, 9)), 0, genes, int(rng.integers(3)), significant)


@pytest.mark.parametrize("seed", range(12))
def test_a_list_is_what_walking_down_the_scores_gives(seed):
    rng = np.random.default_rng(seed)
    question = random_question(rng, 2000 if seed % 2 else 14)
    # With these, the best hundreds of pairs are all of one gene.
    scores = rng.random(question.pool.shape) + (question.genes == 0)[:, None]
    pairs = sorted(
        np.argwhere(question.pool).tolist(),
        key=lambda pair: (not question.significant[pair[0]], -scores[*pair]),
    )
    walked, seen = [], Counter()
    for pair in pairs:
        seen[gene := question.genes[pair[0]]] += 1
        if gene < 0 or not question.per_gene or seen[gene] <= question.per_gene:
            walked.append(pair)
    ranking, chosen = question.answer(scores)
    assert ranking.pairs[chosen].tolist() == walked[: question.top]
    assert ranking.above[chosen].tolist() == list(range(len(chosen)))


@pytest.mark.parametrize("seed", range(12))
def test_expected_shares_are_the_mean_over_the_lists_that_lots_give(seed):
    rng = np.random.default_rng(seed)
    question = random_question(rng)
    marked = rng.random(question.pool.shape) < 0.4
    ranking = question.rank(rng.integers(2, size=marked.shape).astype(float))
    drawn = [marked[*ranking.pairs[ranking.first(rng)].T].mean() for _ in range(1500)]
    assert ranking.expected_share(marked) == pytest.approx(np.mean(drawn), abs=0.03)
    all_tied = question.rank(np.zeros(marked.shape))
    assert chance_share(question, marked) == pytest.approx(all_tied.expected_share(marked))


def test_without_a_list_a_twin_of_a_link_is_a_control_and_no_discovery(own):
    # circC is known only by its gene, so it may be circA, which is linked to asthma.
    found = cdabench.predict("null-popularity", own, disease="asthma", per_gene=0, **QUIET)
    assert set(found.circrna) == {"circB", "=circE", "mailto:circF"}
    assert [(x["circrna"], x["may_be"], x["pmid"]) for x in found.attrs["known"]] == [
        ("circC", "circA - asthma (perhaps the same circRNA)", 12)
    ]


def test_a_parent_restates_a_link_of_a_disease_that_only_mesh_knows(real_data, tmp_path):
    (tmp_path / "links.csv").write_text("circRNA,disease\ncircHIPK3,glioma\ncircITCH,asthma\n")
    data = real_data(tmp_path / "links.csv")
    found = cdabench.predict("null-popularity", data, disease="glioblastoma", **QUIET)
    assert found.circrna.tolist() == ["circITCH"]
    assert [x["may_be"] for x in found.attrs["known"]] == [
        "circHIPK3 - glioma (a parent or subtype)"
    ]


@pytest.mark.parametrize("name", ["HEK_riborezo_CIRI_sites.txt", "scirep.47189.xlsx"])
def test_the_top_ten_of_real_tables_are_ten_genes_and_no_known_link(real_data, mirror, name):
    data, file = real_data(V2), next(mirror.rglob(name))
    top = cdabench.predict(
        "circrank", data, disease="gastric cancer", candidates=file, top=10, **QUIET
    )
    assert len(set(top.host_gene) - {""}) == 10
    diseases = ("Gastric cancer", "Gastric adenocarcinoma", "Cancer")
    for row in data.links[np.isin(data.diseases[data.links[:, 1]], diseases), 0]:
        keys = data.circrna_keys[row]
        assert set(keys).isdisjoint(top.circbase)
        if not keys[0].startswith(("hsa_circ_", "at ")):
            assert data.side.host_genes[row] not in set(top.host_gene)


@pytest.mark.usefixtures("real_data")
def test_the_one_significant_row_leads_four_junctions_that_change_the_other_way(cases, cli):
    file = cases / "lists/14_direction.csv"
    command = "predict", "--model", "circrank", "--dataset", V2, "--candidates", file
    command += "--disease", "gastric cancer", "--no-confirm", "--no-backtest", "--json"
    first, second = json.loads(cli(*command).stdout)
    assert (first["circrna"], second["host_gene"]) == ("hsa_circ_0001445", "RPPH1")
    assert len(second["other_junctions"].split("; ")) == 3
    assert second["direction_conflict"]
    chosen = cli(*command, "--filter", "padj > 0.05", "--filter", "log2fc < 0", "--per-gene", 3)
    assert [row["host_gene"] for row in json.loads(chosen.stdout)] == ["RPPH1"] * 3

"""No rule without biology, and no use of the validation pairs, earns a rank."""

import re

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge

import cdabench
import faulty
from calibration import quick_estimate, record_of
from cdabench.protocols.provenance import name_class
from cdabench.testing import measure_fold

REFITTED = ["by-study", "temporal", "cold-circrna", "cold-disease"]


def masked(view):
    return [re.sub(r"\d", "0", name) for name in view.names.circrnas]


class PopularityByStyle(cdabench.Model):
    """Some kinds of record go with popular diseases."""

    name = "popularity-by-style"
    inputs = ("names", "host_genes", "mirnas")

    def score(self, view, rng):
        kinds = np.unique([name_class(name) for name in view.names.circrnas], return_inverse=True)[
            1
        ]
        has = [view.side[name].known for name in ("host_genes", "mirnas")]
        traits = np.column_stack([np.eye(kinds.max() + 1)[kinds], *has, view.circrnas.degree])
        popularity, (rows, columns) = np.log1p(view.diseases.degree), view.positives.T
        guess = Ridge().fit(traits[rows], popularity[columns]).predict(traits)
        return -np.abs(guess[:, None] - popularity)


class Spelling(cdabench.Model):
    """Each disease's favourite pairs of characters, with digits and gene symbols masked."""

    name = "spelling"
    inputs = ("names",)

    def score(self, view, rng):
        names = [re.sub(r"(?!hsa|circ|rna)([a-z])[a-z]*", "x", x) for x in masked(view)]
        traits = CountVectorizer(analyzer="char", ngram_range=(2, 2)).fit_transform(names).toarray()
        linked = view.circrnas.degree > 0
        return Ridge(10).fit(traits[linked], view.links[linked]).predict(traits)


class Annotation(cdabench.Model):
    """Votes of the circRNAs with as long a name and the same inputs."""

    name = "annotation"
    inputs = ("names", "host_genes", "mirnas")

    def score(self, view, rng):
        traits = [view.side[name].known for name in ("host_genes", "mirnas")]
        traits.append([len(name) for name in view.names.circrnas])
        kinds = np.unique(np.column_stack(traits), axis=0, return_inverse=True)[1]
        members = np.eye(kinds.max() + 1)[kinds]
        return (members.T @ view.links / members.sum(axis=0)[:, None])[kinds]


class Greedy(faulty.Votes):
    """Fits every validation link that it can find."""

    name = "greedy"

    def score(self, view, rng):
        links = view.links.copy()
        for each in (view, view.for_selection(), view.for_selection().for_selection()):
            links[tuple(each.validation_pairs[each.validation_labels].T)] = 1
        return links @ links.T @ links


class Plain(Greedy):
    name = "plain"

    def score(self, view, rng):
        return view.links @ view.links.T @ view.links


@pytest.mark.parametrize("protocol", ["by-study", "temporal", "cold-circrna"])
def test_rules_without_biology_stay_at_chance(protocol, real_data):
    setting = cdabench.split(real_data("circr2disease-v2"), protocol)
    like = record_of("null-popularity", setting)
    assert like.mean("matched_coverage") > 0.8
    for rule in ("null-provenance", PopularityByStyle, Spelling, Annotation):
        found = quick_estimate(cdabench.get_model(rule), setting, like)
        if protocol == "by-study":
            assert found.value == pytest.approx(0.5, abs=0.01), rule
        else:
            assert found.low <= 0.5 <= found.high, rule


@pytest.mark.parametrize(
    ("name", "same", "other"),
    [
        ("hsa_circ_0000284", "HSA_CIRC_0001946", "hsa_circ_0001947"),
        ("hsa_circ_0009000", "hsa_circ_0092399", "circ_0092399"),
        ("hsa_circrna_100290", "hsa_circrna_104916", "hsa_circrna_400001"),
        ("hsa-hipk3_0001", "hsa-foxo3_0012", "hsa_circ_0012"),
        ("chr1:100000-200000", "chr22:1000000-2000000", "chr1:100000|200000"),
        ("circhipk3", "cdr1as", "circrna1312"),
    ],
)
def test_names_share_a_class_by_spelling_and_series_not_by_gene(name, same, other):
    assert name_class(name) == name_class(same) != name_class(other)


@pytest.mark.parametrize("protocol", [*REFITTED, "5fold"])
def test_fitting_the_validation_links_gains_only_under_the_papers_protocols(protocol, demo):
    fold = cdabench.split(demo, protocol).folds[0]
    greedy, plain = (measure_fold(model, demo, fold) for model in (Greedy, Plain))
    assert (greedy == plain) == (protocol in REFITTED)


@pytest.mark.parametrize("protocol", REFITTED)
def test_the_view_for_selection_holds_back_the_validation_pairs(protocol, demo):
    fold = cdabench.split(demo, protocol).folds[0]
    view = fold.view(demo.side, ["names"])
    held = view.for_selection()
    assert len(view.validation_pairs) == 0
    assert np.array_equal(fold.restore(view.links) + 0, demo.matrix() & ~is_in(fold.test, demo))
    assert np.array_equal(fold.restore(view.links - held.links), is_in(fold.validation, demo))
    assert held.validation_labels.sum() == len(fold.validation.links)
    assert not held.links[tuple(held.validation_pairs.T)].any()
    assert np.array_equal(held.names.circrnas, view.names.circrnas)


def is_in(part, dataset):
    mask = np.zeros(dataset.shape, dtype=bool)
    mask[tuple(part.links.T)] = True
    return mask


def test_a_model_that_chooses_its_epoch_trains_anew_for_that_many():
    model = cdabench.get_model(
        "mhda", **cdabench.get_model("mhda").quick | {"epochs": 6, "validate_every": 1}
    )
    (record,) = cdabench.run_records(model, "demo", "temporal", controls=False, jobs=1)
    log = record.folds[0].log
    assert set(log) == {"loss", "validation_auc", "refit_loss"}
    steps, values = np.transpose(log["validation_auc"])
    assert len(log["refit_loss"]) == steps[values.argmax()]

"""The screen for leaking inputs, and what a run records of the inputs that it cannot verify."""

import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge

import cdabench
from cdabench import DataError, Dataset, InputSource, InputTable, SideInputs, load_dataset
from cdabench.files import checksum
from cdabench.importing.supply import find_inputs, load_input
from cdabench.records.record_files import read_records
from cdabench.screening import probe, screen_input

PREDICTS = "it alone predicts held-out links"
VOTER = """
import cdabench

class Voter(cdabench.Model):
    name = "voter"
    inputs = ("alike",)

    def score(self, view, rng):
        values = view.side["alike"].values
        return values @ (values.T @ view.links)
"""


def table_of(values, side="circrna"):
    shape = "similarity" if values.shape[0] == values.shape[1] else "features"
    return InputTable(side, shape, values, values.any(axis=1))


def leaks(dataset, values, side="circrna"):
    return screen_input(table_of(values, side), dataset).evidence


def embedding(links, noise):
    """The first 32 singular vectors of all links, standardised, with noise."""
    vectors = np.linalg.svd(links * 1.0, full_matrices=False)[0][:, :32]
    vectors = (vectors - vectors.mean(axis=0)) / vectors.std(axis=0)
    return vectors + np.random.default_rng(0).normal(0, noise, vectors.shape)


def test_an_embedding_of_the_links_is_refused_although_it_is_hidden(real_data):
    data = real_data("circr2disease-v2")
    rng = np.random.default_rng(1)
    hidden = np.c_[rng.normal(size=(data.shape[0], 256)), embedding(data.matrix(), 0)]
    found = screen_input(table_of(hidden), data)
    assert found.evidence.startswith(PREDICTS)
    assert found.probe.matched_auc == pytest.approx(0.87, abs=0.03)
    assert PREDICTS in leaks(data, embedding(data.matrix(), 4))
    assert PREDICTS in leaks(data, embedding(data.matrix().T, 0), "disease")
    few = rng.random((data.shape[0], 1)) < 0.1
    for filler in (0, 1):
        assert PREDICTS in leaks(data, np.where(few, embedding(data.matrix(), 2), filler))


@pytest.mark.parametrize("name", ["circr2disease", "circ2disease"])
def test_a_noisy_embedding_is_refused_on_the_small_matrices(real_data, name):
    data = real_data(name)
    assert PREDICTS in leaks(data, embedding(data.matrix(), 2))


def test_links_and_texts_that_are_partly_noise_are_refused(real_data):
    data = real_data("circr2disease")
    rng = np.random.default_rng(0)
    diseases = data.matrix().argmax(axis=1)
    labels = np.where(rng.random(len(diseases)) < 0.3, rng.permutation(diseases), diseases)
    known = np.ones(len(labels), dtype=bool)
    for shape, values in (("text", labels.astype(str)), ("links", np.eye(100)[labels])):
        table = InputTable("circrna", shape, values, known)
        assert PREDICTS in screen_input(table, data).evidence


def test_misim_is_refused_and_the_mesh_similarity_of_hmdd_is_not(mirror):
    folder = next(mirror.glob("IMCMDA*/*/*/IMCMDA source code"))
    pairs = np.loadtxt(next(folder.glob("1.*/known*.txt")), dtype=int) - 1
    data = Dataset("hmdd", [f"m{i}" for i in range(495)], [f"d{i}" for i in range(383)], pairs)
    mesh, misim = (
        screen_input(load_input(InputSource("x", file), data), data)
        for file in sorted(folder.glob("[24].*/*matrix*.txt"))
    )
    assert misim.evidence.startswith(PREDICTS)
    assert misim.probe.matched_auc == pytest.approx(0.69, abs=0.02)
    assert not mesh.evidence


@pytest.mark.parametrize("name", ["circr2disease", "circatlas", "circfunbase", "circr2disease-v2"])
def test_our_own_inputs_pass_as_a_users(real_data, name):
    data = real_data(name)
    data = replace(data, side=replace(data.side))
    assert [x for x in data.side.available if screen_input(data.side[x], data).evidence] == []


def test_the_probe_agrees_with_scikit_learn_and_a_count_by_hand(demo):
    data = Dataset("plain", demo.circrnas, demo.diseases, demo.links)
    values = embedding(data.matrix(), 3)
    rows = np.unique(data.links[:, 0])
    scaled = (values - values[rows].mean(axis=0)) / values[rows].std(axis=0)
    links = data.matrix()
    wins = 0
    total = 0
    for fold in cdabench.split(data, "cold-circrna", validation=0, negatives=0.1).folds:
        train = np.unique(fold.train.links[:, 0])
        targets = links[train] / links[train].sum(axis=1, keepdims=True)
        ridge = Ridge(alpha=32, fit_intercept=False).fit(scaled[train], targets - targets.mean(0))
        scores = ridge.predict(scaled)
        tested = fold.test.links[np.isin(fold.test.links[:, 1], fold.train.links[:, 1])]
        matched = [
            scores[c, d] > scores[other, d]
            for c, d in tested
            for other, e in tested
            if not (links[other, d] or links[c, e])
        ]
        wins += sum(matched) / len(tested)
        total += len(matched) / len(tested)
    assert probe(table_of(values), data).matched_auc == pytest.approx(wins / total, abs=1e-4)


def test_the_probe_refuses_nothing_on_synthetic_data(demo):
    table = table_of(embedding(demo.matrix(), 1))
    found = screen_input(table, demo)
    assert not found.evidence
    real = screen_input(table, replace(demo, synthetic=False))
    assert PREDICTS in real.evidence
    assert real.probe == found.probe


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (12, 6), (40, 3)])
@pytest.mark.parametrize("density", [0, 0.3, 1])
def test_tiny_or_dense_data_and_constant_inputs_pass(size, density):
    rng = np.random.default_rng(0)
    matrix = rng.random(size) < density
    matrix[0, 0] = True
    data = Dataset("tiny", *([f"x{i}" for i in range(n)] for n in size), np.argwhere(matrix))
    for side, count in zip(("circrna", "disease"), size, strict=True):
        for values in (np.zeros((count, 7)), np.ones((count, 7)), rng.random((count, 7))):
            assert not leaks(data, values, side)


@pytest.mark.usefixtures("toy_mesh")
@pytest.mark.parametrize("file", ["01_gip_unsquared.csv", "01_gip_squared_control.csv"])
def test_a_kernel_of_the_links_is_refused_whatever_its_formula(cases, file):
    with pytest.raises(DataError, match="fixed by how far two rows' links differ"):
        load_dataset(cases / "01_links.csv", similarity=cases / file)


def test_what_is_made_from_all_links_leaks(real_data):
    dataset, rng = real_data("circr2disease"), np.random.default_rng(0)
    links = dataset.matrix().astype(float)
    left, scale, _ = np.linalg.svd(links, full_matrices=False)
    noise = rng.normal(size=(len(links), 200))
    assert "share a link" in leaks(dataset, left[:, :32] * scale[:32] + noise[:, :32] / 20)
    assert "single columns" in leaks(dataset, np.hstack([links, 3 * noise]))
    assert "counts each row's" in leaks(dataset, np.c_[np.log1p(links.sum(axis=1)), noise])
    assert "fixed by" in leaks(dataset, 1 / (1 + cdist(links.T, links.T, "cityblock")), "disease")


def test_at_most_one_of_a_hundred_honest_inputs_is_flagged(real_data):
    dataset, rng = real_data("circ2disease"), np.random.default_rng(0)
    counts = CountVectorizer(analyzer="char", ngram_range=(3, 3))
    assert not leaks(dataset, counts.fit_transform(dataset.side.sequences).toarray() * 1.0)
    flagged = 0
    for turn in range(100):
        side, size = (
            ("circrna", "disease")[turn % 2],
            (dataset.shape[turn % 2], rng.integers(2, 50)),
        )
        square = rng.random((size[0], size[0]))
        choices = [
            rng.normal(size=size),
            rng.lognormal(0, 2, size),
            rng.random(size) < 0.1,
            np.eye(size[1])[rng.integers(size[1], size=size[0])],
            ((square + square.T) / 2).round(1 + turn % 3),
        ]
        flagged += bool(leaks(dataset, choices[turn % 5] * 1.0, side))
    assert flagged <= 1


def test_the_inputs_of_a_dataset_built_by_hand_are_screened(demo):
    links = demo.matrix().astype(float)
    genes = [f"GENE{disease}" for disease in links.argmax(axis=1)]
    single = np.column_stack([np.arange(len(links)), links.argmax(axis=1)])
    for name, value, pairs in (
        ("semantics", 1 - cdist(links.T, links.T, "cosine"), demo.links),
        ("host_genes", genes, single),
    ):
        dataset = Dataset("mine", demo.circrnas, demo.diseases, pairs, SideInputs(**{name: value}))
        with pytest.raises(DataError, match=f"The input {name} is refused"):
            find_inputs(dataset, [name], {})


def test_the_card_does_not_decide_what_is_screened(demo):
    leaking = SideInputs(
        semantics=1 - cdist(demo.matrix().T * 1.0, demo.matrix().T * 1.0, "cosine")
    )
    card = {"annotated": True, "edition": 1}
    dataset = Dataset("mine", demo.circrnas, demo.diseases, demo.links, leaking, card=card)
    with pytest.raises(DataError, match="The input semantics is refused"):
        find_inputs(dataset, ["semantics"], {})


def test_a_refused_input_runs_only_if_it_is_allowed(cli, cases, toy_mesh, tmp_path, workspace):
    (tmp_path / "voter.py").write_text(VOTER)
    words = ["--model", "voter.py", "--dataset", cases / "best_match_links.csv"]
    words += ["--input", f"alike={cases / 'best_match_functional.csv'}"]
    run = ["run", *words, "--json"]
    predict = ["predict", *words, "--no-confirm"]
    for command in (run, predict):
        assert "--allow-input alike" in " ".join(cli(*command, code=2).stderr.split())
        assert "Did you mean alike" in cli(*command, "--allow-input", "alke", code=2).stderr
    assert "alike is allowed, although" in cli(*predict, "--allow-input", "alike").stderr

    cli(*run, "--allow-input", "alike")
    (record,) = (x for x in read_records(workspace / "records") if not x.model.control)
    assert record.model.allowed_inputs == ("alike",)
    assert "refused input alike" in record.label
    cli(*shlex.split(record.command)[1:], "--workspace", "again")
    (again,) = (x for x in read_records(tmp_path / "again/records") if not x.model.control)
    assert (again.label, again.mean("auc")) == (record.label, record.mean("auc"))


def unverified(dataset, names, **given):
    sources = {name: InputSource(name, table) for name, table in given.items()}
    return find_inputs(dataset, names, sources).unverified(names)


def test_only_the_inputs_that_cdabench_made_are_verified(real_data, save):
    data = real_data("circr2disease")
    assert unverified(data, [*data.side.available, *cdabench.KNOWLEDGE]) == ()
    edited = replace(data, side=replace(data.side, semantics=data.side.semantics**2))
    assert unverified(edited, ["semantics"]) == ("semantics",)

    semantics = save(pd.DataFrame(data.side.semantics, data.diseases, data.diseases).to_csv())
    assert unverified(data, ["semantics", "names"], semantics=semantics) == ("semantics",)
    links = save("circRNA,disease\ncircA,glioma\ncircB,asthma\n", "links.csv")
    assert unverified(load_dataset(links), ["semantics"]) == ()
    similarity = save(",glioma,asthma\nglioma,1,.2\nasthma,.2,1\n", "similarity.csv")
    assert unverified(load_dataset(links, similarity=similarity), ["semantics"]) == ("semantics",)


@pytest.mark.parametrize("source", ["command", "manifest", "package"])
def test_a_run_records_an_input_as_unverified_wherever_it_comes_from(
    cli, cases, save, installed, toy_mesh, workspace, source
):
    links = cases / "best_match_links.csv"
    table = save(np.random.default_rng(0).random((80, 4)).tolist())
    words = ["--dataset", links]
    env = None
    if source == "command":
        words += ["--input", f"alike={table}"]
    elif source == "manifest":
        files = [("links", links), ("inputs.alike", table)]
        parts = (f"[{key}]\npath = '{path}'\nsha256 = '{checksum(path)}'\n" for key, path in files)
        (workspace / "datasets").mkdir(parents=True)
        (workspace / "datasets/m.toml").write_text("version = 2\nname = 'm'\n" + "".join(parts))
        words = ["--dataset", "m"]
    else:
        hook = f"def register_inputs():\n    return [cdabench.InputSource('alike', {str(table)!r})]"
        env = installed("alike_plugin", f"import cdabench\n@cdabench.hookimpl\n{hook}\n")
    cli("run", "--model", save(VOTER, "voter.py"), *words, env=env)
    (record,) = (x for x in read_records(workspace / "records") if not x.model.control)
    assert record.model.unverified == ("the input alike",)
    assert record.model.allowed_inputs == ()

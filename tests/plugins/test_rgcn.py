"""The R-GCN model, and the DGL heterograph that it is built on."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

import cdabench
from cdabench.testing import first_view, measure_fold
from cdabench_plugins.rgcn import Rgcn

needs_dgl = pytest.mark.skipif(bool(cdabench.dgl_unavailable()), reason="needs the dgl extra")


@pytest.fixture(scope="module")
def view(demo):
    return first_view(demo)


def test_without_dgl_the_install_command_is_given(view, monkeypatch):
    monkeypatch.setitem(sys.modules, "dgl", None)
    assert 'pip install ".[dgl]"' in Rgcn.unavailable()
    with pytest.raises(cdabench.ModelError, match=r"Python 3\.11 only"):
        view.to_dgl()


def test_asking_whether_dgl_is_there_imports_neither_it_nor_torch():
    code = (
        "import sys; from cdabench_plugins.rgcn import Rgcn; Rgcn.unavailable();"
        "print({'dgl', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@needs_dgl
def test_the_graph_holds_each_training_and_side_link_in_both_directions(view):
    graph = view.to_dgl()
    expected = {
        ("circrna", "disease"): view.positives,
        ("circrna", "mirna"): view.mirnas.circrna_mirna,
        ("mirna", "disease"): view.mirnas.mirna_disease,
        ("mirna", "lncrna"): view.lncrnas.mirna_lncrna,
        ("lncrna", "disease"): view.lncrnas.lncrna_disease,
    }
    assert len(graph.etypes) == 2 * len(expected)
    for (left, right), pairs in expected.items():
        forwards, backwards = (graph.edges(etype=t) for t in (f"{left}-{right}", f"{right}-{left}"))
        np.testing.assert_array_equal(torch.stack(forwards).T, pairs)
        np.testing.assert_array_equal(torch.stack(backwards[::-1]).T, pairs)


@needs_dgl
@pytest.mark.parametrize(
    ("inputs", "extra"), [((), {}), (["mirnas"], {"mirna": 60}), (["lncrnas"], {"lncrna": 30})]
)
def test_the_graph_has_all_nodes_of_the_declared_types(view, inputs, extra):
    graph = replace(view, positives=view.positives[:1], side=view.side.select(inputs)).to_dgl()
    counts = {kind: graph.num_nodes(kind) for kind in graph.ntypes}
    assert counts == {"circrna": 240, "disease": 36} | extra


@needs_dgl
def test_a_layer_adds_one_mean_per_relation_to_the_node_itself(view):
    from cdabench_plugins.rgcn.network import Layer

    graph = view.to_dgl()
    layer = Layer(graph.etypes, 3)
    nodes = {kind: torch.randn(graph.num_nodes(kind), 3) for kind in graph.ntypes}
    expected = layer.own(nodes["circrna"])
    for kind, pairs in [("disease", view.positives), ("mirna", view.mirnas.circrna_mirna)]:
        links = torch.zeros(view.shape[0], len(nodes[kind]))
        links[tuple(torch.tensor(pairs).T)] = 1
        means = links @ nodes[kind] / links.sum(1, keepdim=True).clamp(min=1)
        expected = expected + means @ layer.neighbours.mod_dict[f"{kind}-circrna"].weight
    torch.testing.assert_close(layer(graph, nodes)["circrna"], expected)


@needs_dgl
def test_it_finds_the_structure_planted_in_demo_and_gains_from_side_links(demo):
    fold = cdabench.split(demo, "5fold").folds[0]
    with_side, alone = (
        measure_fold(Rgcn(epochs=50, side_links=side), demo, fold)["matched_auc"]
        for side in (True, False)
    )
    assert with_side > alone > 0.65

"""The R-GCN model, and the DGL heterograph of a view."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

import cdabench
from cdabench.testing import first_view, measure_fold
from cdabench_plugins.rgcn import Rgcn
from cdabench_plugins.rgcn.network import Layer, graph_of, node_counts

needs_dgl = pytest.mark.skipif(bool(cdabench.dgl_unavailable()), reason="needs DGL")


@pytest.fixture(scope="module")
def view(demo):
    return first_view(demo)


def test_without_dgl_the_install_command_is_given(view, monkeypatch):
    monkeypatch.setitem(sys.modules, "dgl", None)
    with pytest.raises(cdabench.ModelError, match=r"pip install .* dgl==1\.1\.3"):
        view.to_dgl()


def test_asking_whether_dgl_is_there_imports_neither_it_nor_torch():
    code = (
        "import sys; import cdabench; cdabench.dgl_unavailable();"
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
def test_a_layer_is_that_of_dgl(view):
    dgl = cdabench.import_dgl()
    graph = graph_of(view, torch.device("cpu"))
    layer = Layer(graph, 3)
    convolutions = {name: dgl.nn.GraphConv(3, 3, "right", bias=False) for name in layer.weights}
    for name, convolution in convolutions.items():
        convolution.weight = layer.weights[name]
    nodes = {kind: torch.randn(count, 3) for kind, count in node_counts(view).items()}
    messages = dgl.nn.HeteroGraphConv(convolutions)(view.to_dgl(), nodes)
    expected = {kind: layer.own(rows) + messages[kind] for kind, rows in nodes.items()}
    torch.testing.assert_close(layer(graph, nodes), expected)


def test_it_finds_the_structure_planted_in_demo_and_gains_from_side_links(demo):
    fold = cdabench.split(demo, "5fold").folds[0]
    with_side, alone = (
        measure_fold(Rgcn(epochs=50, side_links=side), demo, fold)["matched_auc"]
        for side in (True, False)
    )
    assert with_side > alone > 0.65

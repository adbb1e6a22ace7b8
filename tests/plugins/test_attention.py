import torch

from cdabench_plugins.shared.attention import edge_softmax


def test_edge_softmax_survives_extreme_logits():
    logits, targets = torch.tensor([1e4, -1e4, 1e4, -1e4]), torch.tensor([2, 0, 2, 2])
    assert edge_softmax(logits, targets, 3).tolist() == [0.5, 1.0, 0.5, 0.0]

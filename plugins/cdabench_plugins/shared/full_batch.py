"""Full-batch training of a network that scores all pairs at once."""

from collections.abc import Callable

from torch import Tensor, nn

from cdabench import Floats
from cdabench_plugins.shared.training import adam, train


def fit_and_score(
    network: nn.Module, loss: Callable[[], Tensor], steps: int, rate: float, weight_decay: float
) -> Floats:
    """Take ``steps`` steps of Adam on ``loss()``, and return ``network()`` without dropout."""
    optimiser = adam(network.parameters(), rate, weight_decay)
    train(network, lambda _: [(optimiser, loss())], steps)
    scores: Floats = network().detach().cpu().numpy()
    return scores

"""Training MHDA (the paper's section 2.6), and scoring all pairs."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor

from cdabench import Floats, TrainingView
from cdabench_plugins.mhda.network import Network
from cdabench_plugins.shared.training import Selection, Step, adam, train

PAIRS_AT_ONCE = 4096
"""Few enough that the decoder's tensors stay in the processor's cache."""


def fit(network: Network, view: TrainingView) -> None:
    """Train on the view's labelled pairs, and keep the epoch with the best validation AUC."""
    model = network.model
    pairs, labels = _training_pairs(network, view)
    optimiser = _optimiser(network)

    def steps(epoch: int) -> Iterator[Step]:
        for group in optimiser.param_groups:
            group["lr"] = model.learning_rate * model.decay ** (epoch // model.decay_every)
        for batch in torch.randperm(len(pairs), device=pairs.device).split(model.batch_size):
            yield optimiser, network.loss(pairs[batch], labels[batch])

    validation = network.locate(view.validation_pairs)
    selection = Selection(view, lambda: network(validation), model.validate_every, model.patience)
    train(network, steps, model.epochs, selection)


@torch.no_grad()
def score_all(network: Network, view: TrainingView) -> Floats:
    """Decode each row of circRNA embeddings once against all diseases."""
    circrnas, diseases = network.encoder()
    classify = _classifier(network, view)
    scores = np.empty((len(circrnas), len(diseases)), dtype=np.float32)
    step = max(PAIRS_AT_ONCE // len(diseases), 1)
    for start in range(0, len(circrnas), step):
        rows = circrnas[start : start + step]
        vectors = network.decoder.represent(
            rows.repeat_interleave(len(diseases), 0), diseases.repeat(len(rows), 1)
        )
        scores[start : start + step] = classify(vectors).reshape(len(rows), -1)
    return scores[network.rows]


def _training_pairs(network: Network, view: TrainingView) -> tuple[Tensor, Tensor]:
    pairs = network.locate(np.concatenate([view.positives, view.negatives]))
    return pairs, (torch.arange(len(pairs), device=pairs.device) < len(view.positives)).float()


def _optimiser(network: Network) -> torch.optim.Adam:
    model = network.model
    penalised: list[Tensor] = []
    spared: list[Tensor] = []
    for name, parameter in network.named_parameters():
        is_weight = parameter.ndim > 1 and not name.endswith("bias")
        (penalised if is_weight or model.regularised == "all" else spared).append(parameter)
    optimiser = adam(penalised, model.learning_rate, model.l2)
    if spared:
        optimiser.add_param_group({"params": spared, "weight_decay": 0.0})
    return optimiser


def _classifier(network: Network, view: TrainingView) -> Callable[[Tensor], Floats]:
    """The network's own classifier, or one fitted to its vectors for the training pairs."""
    model = network.model
    if model.classifier not in ("svm", "knn"):
        return lambda vectors: network.decoder.classify(vectors).cpu().numpy()

    from sklearn.neighbors import KNeighborsRegressor
    from sklearn.svm import SVC

    pairs, labels = _training_pairs(network, view)
    known = network.decoder.represent(*network.embed(pairs)).cpu().numpy(), labels.cpu().numpy()
    if model.classifier == "svm":
        predict = SVC().fit(*known).decision_function
    else:
        predict = KNeighborsRegressor(min(model.knn_neighbours, len(pairs))).fit(*known).predict
    return lambda vectors: predict(vectors.cpu().numpy())

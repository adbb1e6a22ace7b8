"""Training MHDA (the paper's section 2.6), and scoring all pairs."""

import math
from collections.abc import Callable, Iterator
from itertools import count

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from cdabench import Floats, Pairs, TrainingView
from cdabench_plugins.mhda.network import Network
from cdabench_plugins.shared.adam import Adam
from cdabench_plugins.shared.training import Selection, Step, Watch, keep_embeddings, train

PAIRS_AT_ONCE = 4096
"""Few enough that the decoder's tensors stay in the processor's cache."""


def fit(network: Network, view: TrainingView, rng: Generator, epochs: int) -> int:
    """Train on the view's labelled pairs, and keep the epoch with the best validation AUC."""
    model = network.model
    links, negatives = _tensor(view.positives, network), _tensor(view.negatives, network)
    order = rng.permutation(len(links) + len(negatives))
    batches = [
        (links[part[part < len(links)]], negatives[part[part >= len(links)] - len(links)])
        for part in torch.from_numpy(order).split(model.batch_size)
    ]
    optimiser = Adam(network.parameters(), model.learning_rate, model.l2)
    (settings,) = optimiser.param_groups
    epsilon, taken = settings["eps"], count(1)

    def steps(epoch: int) -> Iterator[Step]:
        settings["lr"] = model.learning_rate * model.decay ** (epoch // model.decay_every)
        for batch in batches:
            # TensorFlow adds epsilon before it corrects the second moment's bias; torch, after.
            settings["eps"] = epsilon / math.sqrt(1 - settings["betas"][1] ** next(taken))
            size = max(sum(map(len, batch)) // 2, 1) if len(negatives) else 0
            drawn = rng.choice(len(negatives), size, replace=size > len(negatives))
            yield optimiser, network.loss(*batch, negatives[torch.from_numpy(drawn)])

    validation = _tensor(view.validation_pairs, network)
    selection = Selection(model.validate_every, model.patience)
    return train(network, steps, epochs, Watch(view, lambda: network(validation)), selection)


@torch.no_grad()
def score_all(network: Network, view: TrainingView) -> Floats:
    """Decode one circRNA of each group against all diseases."""
    circrnas, diseases = network.encoder()
    keep_embeddings(view, circrnas, diseases)
    circrnas = circrnas[_tensor(view.circrnas.first, network)]
    classify = _classifier(network, view)
    scores = np.empty((len(circrnas), len(diseases)), dtype=np.float32)
    step = max(PAIRS_AT_ONCE // len(diseases), 1)
    for start in range(0, len(circrnas), step):
        rows = circrnas[start : start + step]
        vectors = network.decoder.represent(
            rows.repeat_interleave(len(diseases), 0), diseases.repeat(len(rows), 1)
        )
        scores[start : start + step] = classify(vectors).reshape(len(rows), -1)
    return scores[view.circrnas.group]


def _tensor(indices: Pairs, network: Network) -> Tensor:
    return torch.tensor(indices, dtype=torch.int64, device=next(network.parameters()).device)


def _classifier(network: Network, view: TrainingView) -> Callable[[Tensor], Floats]:
    """The network's own classifier, or one fitted to its vectors for the training pairs."""
    model = network.model
    if model.classifier not in ("svm", "knn"):
        return lambda vectors: network.decoder.classify(vectors).cpu().numpy()
    from sklearn.neighbors import KNeighborsRegressor
    from sklearn.svm import SVC

    pairs = _tensor(np.concatenate([view.positives, view.negatives]), network)
    labels = (np.arange(len(pairs)) < len(view.positives)).astype(np.float32)
    known = network.decoder.represent(*network.embed(pairs)).cpu().numpy(), labels
    if model.classifier == "svm":
        predict = SVC().fit(*known).decision_function
    else:
        predict = KNeighborsRegressor(min(model.knn_neighbours, len(pairs))).fit(*known).predict
    return lambda vectors: predict(vectors.cpu().numpy())

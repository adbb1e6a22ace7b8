"""GAMCLDA: matrix completion by a graph autoencoder."""

from numpy.random import Generator

from cdabench import Floats, Model, Range, Size, TrainingView, hookimpl
from cdabench_plugins.gamclda.parameters import Parameters


class Gamclda(Parameters):
    """A graph autoencoder on the graph of links, with a cost-sensitive loss.

    Each side's features pass through a dense ReLU layer. Two graph convolutions over the training
    links then embed circRNAs and diseases, and the score is the sigmoid of an inner product. The
    loss is a cross-entropy over all pairs that weighs links far more than unknown pairs.

    The network, loss and defaults follow the authors' program. It predicts lncRNA links from
    feature files of its own, so the features here are our choice: the GIP kernel for circRNAs, and
    for diseases the semantic similarity, with GIP where that is 0 or the dataset has none.

    On sparse data `auc` is far below 0.5. The loss counts every pair of a circRNA without a
    training link as a negative, so these circRNAs get the lowest scores. Under `5fold` on
    `circr2disease` they hold 91% of the test links but 34% of the test negatives. There `auc` is
    0.26, both for this model and for the authors' program with the same features. On the first
    fold of the denser `lncrna-fu`, this model has `auc` 0.93 and `matched_auc` 0.83.
    """

    name = "gamclda"
    version = 3
    optional_inputs = ("semantics",)
    citation = (
        "Wu, Lan, Chen et al. Inferring LncRNA-disease associations based on graph autoencoder "
        "matrix completion. Computational Biology and Chemistry 87:107282, 2020."
    )
    fidelity = "authors' code"
    quick = {"epochs": 5, "projection": 16}
    search_space = {
        "embedding": (16, 32, 64),
        "positive_weight": Range(1.0, 500.0, log=True),
        "learning_rate": Range(1e-4, 1e-2, log=True),
        "weight_decay": Range(1e-5, 5e-2, log=True),
    }

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        from cdabench_plugins.gamclda.network import fit

        return fit(self, view, rng)

    def memory(self, size: Size) -> int:
        kernels = 20 * (size.groups**2 + 2 * size.diseases**2)
        layers = 8 * (self.projection + self.hidden) * (size.circrnas + size.diseases)
        return kernels + 4 * (layers + (8 * size.groups + size.circrnas) * size.diseases)


@hookimpl
def register_models() -> list[type[Model]]:
    return [Gamclda]

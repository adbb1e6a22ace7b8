"""GMNN2CD: a graph Markov neural network."""

from numpy.random import Generator

from cdabench import Floats, Model, Range, Size, TrainingView, hookimpl
from cdabench_plugins.gmnn2cd.parameters import Parameters


class Gmnn2cd(Parameters):
    """A variational graph autoencoder of kernels, trained in turn with one of the links.

    Each side has an exponential kernel of its link profiles, and a graph of mutual nearest
    neighbours in that kernel. A feature network reconstructs the kernel. A label network
    reconstructs the links, and its hidden layer is drawn towards the feature network's means,
    more strongly with each epoch. The score is a weighted mean of the two label networks' outputs.

    The networks, losses and defaults are the authors', with these departures:

    - Kernels come from the training links. The authors' program loads kernels of the full matrix.
    - Ties between neighbours go to the earlier node of the shuffled view, where the authors leave
      them to an unstable sort.
    - Dropout is off when pairs are scored. The authors leave it on, which cost their program about
      0.09 in `auc_all` on two folds of CircR2Disease.

    The abstract mentions disease semantics, but the authors' program does not read them, and nor
    does this model.
    """

    name = "gmnn2cd"
    version = 2
    citation = (
        "Niu, Zou, Wang. GMNN2CD: identification of circRNA-disease associations based on "
        "variational inference and graph Markov neural networks. Bioinformatics 38(8):2246-2253, "
        "2022."
    )
    fidelity = "authors' code"
    quick = {"epochs": 3, "hidden": 16}
    search_space = {
        "hidden": (64, 128, 256),
        "neighbours": Range(3, 30),
        "alpha": Range(0.1, 0.9),
        "learning_rate": Range(1e-3, 3e-2, log=True),
    }

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        from cdabench_plugins.gmnn2cd.network import fit

        return fit(self, view, rng)

    def memory(self, size: Size) -> int:
        nodes = size.circrnas + size.diseases
        squares = size.circrnas**2 + size.diseases**2
        layers = self.hidden * (60 * nodes + 24 * self.hidden)
        return 4 * (8 * squares + layers + 12 * size.circrnas * size.diseases)


@hookimpl
def register_models() -> list[type[Model]]:
    return [Gmnn2cd]

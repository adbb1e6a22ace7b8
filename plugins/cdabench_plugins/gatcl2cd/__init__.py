"""GATCL2CD: graph attention, then convolutions over its heads."""

from numpy.random import Generator

from cdabench import Floats, Model, Published, Range, Size, TrainingView, hookimpl
from cdabench_plugins.gatcl2cd.parameters import Parameters


class Gatcl2cd(Parameters):
    """Graph attention on links and similarities, with convolutions over the heads (GATCL2CD).

    One graph joins similar circRNAs, similar diseases and the training links. A node's features
    are a projection of its row of similarities. One GATv2 layer gives it a `heads` x `width`
    image, over which run six filters of each of the widths 1, 4, 16 and 32. A perceptron with
    three hidden layers scores the product of a circRNA's and a disease's filter outputs. Each
    epoch is one step on all training links, each with a new unknown pair of the same circRNA.

    Departures from the authors' program:

    - It loads two finished similarity files, which hold kernels of the full matrix. Their recipe
      is not published, so ours is a reconstruction from the training links: with `semantics`,
      semantic and functional similarity where positive and GIP elsewhere; without, GIP alone.
      Sequences are not used.
    - The default network is smaller. The authors' has `heads=8` and `width=128`, and takes about
      three minutes of CPU for a fold of `circr2disease-v2`.
    - Scores are logits, since the final sigmoid rounds high scores to ties.

    Kept although it may be unintended: filter weights start from U(0, 1), so all are positive,
    and a circRNA without a training link is in no training pair.

    The loss therefore never sets the scores of such circRNAs, and the network at full size ranks
    them last. Under `5fold` on `circr2disease` they hold 91% of the test links but 34% of the test
    negatives, so `auc` is 0.198. Among the other circRNAs, the AUC is 0.70. The authors' network
    behaves in the same way when its similarities come from the training links. The default size
    ranks those circRNAs less low, and has `auc` 0.56. `matched_auc` is 0.50 at both sizes.
    """

    name = "gatcl2cd"
    version = 2
    optional_inputs = ("semantics",)
    citation = (
        "Peng, Yang, Chen, Liu. Predicting CircRNA-Disease Associations via Feature Convolution "
        "Learning with Heterogeneous Graph Attention Network. IEEE Journal of Biomedical and "
        "Health Informatics, 2023. doi:10.1109/JBHI.2023.3260863"
    )
    fidelity = "authors' code"
    published = (
        Published(
            {"auc": 0.9355, "aupr": 0.0756, "f1": 0.0180},
            data="CircR2Disease, 625 x 93 with 674 links",
            protocol=(
                "As quoted by the MHDA paper. The code uses five folds of links, cut-offs on ranks "
                "within each disease, and similarities that are not rebuilt for each fold."
            ),
        ),
    )
    reduced = "It has 4 attention heads of width 32, where its authors have 8 of width 128."
    quick = {"epochs": 2, "heads": 2}
    search_space = {
        "learning_rate": Range(3e-5, 3e-3, log=True),
        "dropout": Range(0.0, 0.5),
        "threshold": Range(0.4, 0.9),
        "heads": [2, 4, 8],
    }

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        from cdabench_plugins.gatcl2cd.network import fit_and_score

        return fit_and_score(self, view, rng)

    def memory(self, size: Size) -> int:
        nodes = size.circrnas + size.diseases
        # Links crowd into a few diseases, and the circRNAs of each form a clique.
        edges = nodes + 2 * size.links + min(size.circrnas, size.links) ** 2 // 16
        pairs = max((1 + self.negatives) * size.links, 2048)
        floats = (
            4 * self.features**2
            + 8 * self.features * (pairs + nodes)
            + 10 * nodes * self.heads * self.width
            + edges * (20 + 8 * self.heads)
            + 10 * (size.groups**2 + size.diseases**2)
            + 2 * size.circrnas * size.diseases
        )
        return 4 * floats


@hookimpl
def register_models() -> list[type[Model]]:
    return [Gatcl2cd]

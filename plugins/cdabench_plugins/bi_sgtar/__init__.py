"""Bi-SGTAR: gated autoencoders of the link matrix and its transpose."""

from numpy.random import Generator

from cdabench import Floats, Model, Published, Range, Size, TrainingView, hookimpl
from cdabench_plugins.bi_sgtar.parameters import Parameters


class BiSgtar(Parameters):
    """Two sparsely gated autoencoders, one of the rows of the link matrix and one of its columns.

    Each branch smooths its input, multiplies it by a learned gate, encodes it in one ELU layer
    and decodes it twice: as a reconstruction, and as a confidence that is trained to equal the
    reconstruction on links and 0 elsewhere. The score is a weighted mean of the two confidences.
    Every unknown pair counts as a negative, and the last epoch is used.

    The network, loss and defaults are the authors'. Their dropout, which is off by default, is
    left out. The model uses no similarity, so leaking links into similarities does not change it.
    """

    name = "bi-sgtar"
    version = 1
    citation = (
        "Li, Chen, Liu, Pan, Zhang. Bi-SGTAR: A simple yet efficient model for circRNA-disease "
        "association prediction based on known association pair only. Knowledge-Based Systems "
        "291:111622, 2024."
    )
    fidelity = "authors' code"
    published = (
        Published(
            {"rank_auc": 0.8747},
            data="CircR2Disease; the authors' code has 533 x 89 with 595 links",
            protocol=(
                "as quoted in the MHDA paper, with AUPR 0.0100 and F1 0.0107; the authors' code "
                "uses 5 folds of links and cut-offs on the ranks within each disease"
            ),
        ),
    )
    quick = {"epochs": 5, "hidden": 16}
    search_space = {
        "hidden": (64, 128, 256),
        "alpha": Range(0.1, 0.9),
        "beta": Range(0.1, 0.9),
        "gamma": Range(0.01, 0.9, log=True),
        "learning_rate": Range(1e-4, 1e-2, log=True),
    }

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        from cdabench_plugins.bi_sgtar.network import fit

        return fit(self, view, rng)

    def memory(self, size: Size) -> int:
        weights = sum(side * (side + 3 * self.hidden) for side in (size.circrnas, size.diseases))
        return 4 * (5 * weights + 30 * size.circrnas * size.diseases)


@hookimpl
def register_models() -> list[type[Model]]:
    return [BiSgtar]

"""DMFCDA: deep matrix factorisation."""

from numpy.random import Generator

from cdabench import Floats, Model, Range, Size, TrainingView, hookimpl
from cdabench_plugins.dmfcda.parameters import Parameters


class Dmfcda(Parameters):
    """Two dense towers on a pair's row and column of the link matrix (DMFCDA).

    The circRNA's row and the disease's column each pass through three dense layers with ReLU and
    dropout. One more hidden layer joins the two results and gives a logit. It is trained on the
    training links and the view's negatives, with binary cross-entropy and an L2 penalty.

    The authors published the network and its loss, but no sizes, data loader or training loop.
    Those follow DMFLDA, their method for lncRNAs, with a third tower layer added.

    Decisions on behaviour that looks unintended:

    - A pair's label is an entry of its own row and column, so the network could copy it. We set
      that entry to 0 in both, as DMFLDA's loader tries to. The only link of a circRNA then has an
      empty row, which can teach the network to favour circRNAs without links. On sparse data
      `auc` rewards that, and `matched_auc` does not.
    - The authors' network keeps dropout on when it predicts. We turn it off.

    At these borrowed sizes it learns little of which circRNA goes with which disease. Under `5fold`
    on `circr2disease`, one term for each circRNA plus one for each disease explains 99% of the
    variance of its scores. Such a sum has `matched_auc` 0.5. The authors' network, trained in the
    same way, agrees: its `auc` is 0.848 and ours is 0.849, and `matched_auc` is 0.51 and 0.50.
    Without the zeroed entry, its `auc` is 0.60.

    Denser data alone does not help: `matched_auc` is 0.51 on the first fold of `lncrna-fu`. A test
    shows that smaller layers without the penalty do learn planted data.
    """

    name = "dmfcda"
    version = 1
    citation = (
        "Lu, Zeng et al. Deep matrix factorization improves prediction of human circRNA-disease "
        "associations. IEEE Journal of Biomedical and Health Informatics, 2021. IEEE document "
        "9107417."
    )
    fidelity = "reconstructed"
    quick = {"epochs": 1}
    search_space = {
        "learning_rate": Range(1e-4, 1e-2, log=True),
        "penalty": Range(1e-5, 1e-1, log=True),
        "dropout": Range(0.0, 0.5),
        "width": [16, 32, 64],
        "joint_width": [16, 32, 64],
    }

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        from cdabench_plugins.dmfcda.network import fit_and_score

        return fit_and_score(self, view, rng)

    def memory(self, size: Size) -> int:
        nodes = size.circrnas + size.diseases
        batch = max(min(self.batch_size, 2 * size.links), 256)
        weights = 3 * self.width * nodes + 16 * self.width**2 + 2 * self.width * self.joint_width
        return 4 * (7 * size.circrnas * size.diseases + 4 * weights + 2 * batch * nodes)


@hookimpl
def register_models() -> list[type[Model]]:
    return [Dmfcda]

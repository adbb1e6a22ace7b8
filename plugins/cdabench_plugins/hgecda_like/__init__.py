"""A model in the manner of HGECDA: walks through miRNAs, skip-gram, and a classifier."""

from numpy.random import Generator

from cdabench import Floats, Model, Published, Range, Size, TrainingView, hookimpl
from cdabench_plugins.hgecda_like.parameters import Parameters
from cdabench_plugins.shared.knowledge_model import SIDE_ENTITIES


class HgecdaLike(Parameters):
    """Skip-gram vectors from walks through miRNAs, then a classifier (after HGECDA).

    With C, M and D for circRNAs, miRNAs and diseases, random walks follow the patterns CMDMC,
    DMCMD, CMC, DMD, MCM and MDM. No walk uses a circRNA-disease link. Skip-gram, with one negative
    for each ordered pair of places in a walk, gives every node a vector. The vectors are frozen.
    Each side passes through a Transformer block of its own, and a perceptron scores the product
    of the two results. It is trained on the training links and the view's negatives.

    The authors' code lacks both networks, so this is not HGECDA itself. The walks, sampling and
    schedules follow their code; the skip-gram loss and the classifier are reconstructed. Each
    node is a single token, for which their linearised attention reduces to a linear map.

    The default is smaller and takes fewer, larger steps. The authors' settings are `width=512`,
    `walks=100`, `embedding_epochs=250`, `embedding_batch=64`, `embedding_rate=0.0001`,
    `batch_size=1` and `learning_rate=0.0001`.

    Decisions on behaviour that looks unintended:

    - The authors report the epoch with the best test AUC. We choose it on the validation pairs.
    - Their walks do not handle dead ends. Ours stop there.
    - Their table of negatives has about 1,000 slots, which drops rare nodes. We draw from the
      exact distribution.
    - The skip-gram's rate follows a cosine that falls over one epoch and rises over the next.
      We keep that.

    A node without a miRNA link is in no walk. It gets the zero vector, to which weight decay
    would shrink it, so all such circRNAs have the same scores.
    """

    name = "hgecda-like"
    version = 2
    inputs = ("mirnas",)
    citation = (
        "Fu, Yang, Zhang, Fu. HGECDA: A Heterogeneous Graph Embedding Model for CircRNA-Disease "
        "Association Prediction. IEEE Journal of Biomedical and Health Informatics, 2023. "
        "doi:10.1109/JBHI.2023.3299042"
    )
    fidelity = "reconstructed"
    published = (
        Published(
            {"auc": 0.9032, "aupr": 0.9123, "f1": 0.8523},
            data="Probably a cancer set, 514 x 62 with 647 links, going by comments in the code",
            protocol=(
                "HGECDA itself, as quoted by the MHDA paper. The code tests links against as many "
                "sampled unknown pairs, at the epoch with the best test AUC."
            ),
        ),
    )
    reduced = (
        "Its vectors have width 64, where its authors' have 512, and it takes far fewer steps."
    )
    quick = {"walks": 1, "embedding_epochs": 1, "epochs": 1, "width": 16}
    search_space = {
        "width": [32, 64, 128],
        "embedding_rate": Range(1e-3, 5e-2, log=True),
        "learning_rate": Range(1e-4, 1e-2, log=True),
        "dropout": Range(0.0, 0.5),
    }

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        from cdabench_plugins.hgecda_like.classifier import fit_and_score

        return fit_and_score(self, view, rng)

    def memory(self, size: Size) -> int:
        nodes = size.circrnas + size.diseases + SIDE_ENTITIES
        walks = 2 * nodes * self.walks
        vectors = 10 * nodes + 120 * min(self.embedding_batch, walks) + 40 * self.width
        return 4 * (self.width * vectors + 30 * walks + 2 * size.circrnas * size.diseases)


@hookimpl
def register_models() -> list[type[Model]]:
    return [HgecdaLike]

"""circrank, which also works for circRNAs with no known link."""

from typing import Literal, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from cdabench import Floats, Input, Model, Range, Size, TrainingView, hookimpl
from cdabench_plugins.shared.options import refuse_unused

_LEARNED_ONLY = ("mirnas", "names", "sequences", "cooccurrence", "activity", "penalty")
_MOST_KINDS_OF_EVIDENCE = 11


class Circrank(Model):
    """A learned ranker of a circRNA's own links and those of its relatives.

    It asks which disease a circRNA's next link goes to. Each kind of evidence is the log of how
    much more often than expected some circRNAs are linked to the disease, or to ones like it:

    - the circRNA itself, for diseases that are near in MeSH or share host genes in the links;
    - other circRNAs of its host gene, for the same disease and for those near in MeSH;
    - circRNAs of its gene family, with its miRNAs, with stretches of its sequence, or with a
      nearby circBase number, for the same disease.

    miRNA paths from the circRNA to the disease are one more kind. Absent inputs are left out.

    The training links are hidden in turn, a part at a time, and their evidence is computed from
    the rest. A softmax over diseases, with each disease's popularity as a fixed offset, is fitted
    to find them. So a circRNA's having any link at all, which an empty row gives away, earns no
    weight. The score is `log P(disease | circRNA) + activity * log(1 + its links)`.

    Of a name it reads the circBase number, and the gene where no host gene is given. It does not
    read name formats. Nearby numbers share a catalogue or a chromosome, so they may reflect how
    a circRNA was measured as much as what it does. Validation pairs and negatives are not used.
    """

    name = "circrank"
    version = 1
    optional_inputs = ("semantics", "host_genes", "mirnas", "names", "sequences")
    quick = {"rounds": 3, "examples": 200}
    search_space = {"penalty": Range(0.3, 100.0, log=True), "cooccurrence": [True, False]}

    combine: Literal["learned", "sum"] = "learned"
    """`sum` learns nothing: it adds up the links of the circRNA and of its host gene's other
    circRNAs, each weighted by its disease's semantic similarity."""
    semantics: bool = True
    """Use the semantic similarity of diseases."""
    host_genes: bool = True
    """Use host genes and their families."""
    mirnas: bool = True
    """Use shared miRNAs and miRNA paths."""
    names: bool = True
    """Use the circBase numbers and gene symbols in circRNA names."""
    sequences: bool = True
    """Use shared stretches of sequence."""
    cooccurrence: bool = True
    """Use how often two diseases are linked to one host gene."""
    activity: float = Field(3.0, ge=0, le=100)
    """How much well-studied circRNAs are preferred. It cannot move `matched_auc`."""
    penalty: float = Field(3.0, gt=0)
    """The L2 penalty on the weights."""
    rounds: int = Field(10, ge=2, le=1000)
    """The number of parts in which the training links are hidden."""
    examples: int = Field(4000, ge=1)
    """The most hidden links to learn from."""

    @model_validator(mode="after")
    def _refuse_idle_options(self) -> Self:
        if self.combine == "sum":
            refuse_unused(self, "combine", *_LEARNED_ONLY)
        return self

    def used_inputs(self) -> tuple[Input, ...]:
        unused = _LEARNED_ONLY if self.combine == "sum" else ()
        return tuple(x for x in self.optional_inputs if getattr(self, x) and x not in unused)

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        from scipy.special import log_softmax

        from cdabench_plugins.circrank.evidence import Evidence, Graph
        from cdabench_plugins.circrank.weights import fit_weights, hide_links

        evidence = Evidence(view.side.select(self.used_inputs()), view.shape, self.cooccurrence)
        graph = Graph(view.sparse_links(), view.diseases.profiles.T.tocsr())
        if self.combine == "sum":
            return evidence.neighbour_sum(graph)
        hidden = rng.permutation(view.positives)
        weights = fit_weights(
            hide_links(evidence, graph, hidden, self.rounds, self.examples), self.penalty
        )
        logits = np.tile(np.log(graph.popularity), (view.shape[0], 1))
        for name, values in evidence.of(graph, np.arange(view.shape[0])):
            logits += weights.get(name, 0.0) * values
        scores: Floats = log_softmax(logits, axis=1)
        return scores + self.activity * np.log1p(view.circrnas.degree)[:, None]

    def memory(self, size: Size) -> int:
        learning = (2 * _MOST_KINDS_OF_EVIDENCE + 4) * min(size.links, self.examples)
        return 8 * size.diseases * (max(learning, 8 * size.circrnas) + 6 * size.diseases)


@hookimpl
def register_models() -> list[type[Model]]:
    return [Circrank]

"""circrank, which also works for circRNAs with no known link."""

from functools import partial
from typing import Literal, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from cdabench import KNOWLEDGE, Floats, Input, Model, Range, Size, TrainingView, hookimpl
from cdabench_plugins.shared.options import refuse_unused

_LEARNED_ONLY = (
    "knowledge",
    "screens",
    "mirnas",
    "names",
    "sequences",
    "cooccurrence",
    "activity",
    "penalty",
)
_SWITCHED = ("semantics", "host_genes", "mirnas", "names", "sequences")
RIVALS = 24


class Circrank(Model):
    """A learned ranker of a circRNA's links, its relatives' links, and what is known of its gene.

    It asks which disease a circRNA's next link goes to. Each kind of evidence says how much more
    there is for this disease than for the average one:

    - the circRNA's own links, to diseases that are near in MeSH, share host genes with this one,
      or are likewise tumours or not;
    - links of its host gene's other circRNAs, to this disease;
    - links of circRNAs that share its miRNAs or stretches of its sequence, and miRNA paths;
    - its host gene's diseases in DisGeNET of 2016, its expression in the disease's organ in GTEx
      and ARCHS4, and its change in that organ's tumours in TCGA;
    - earlier screens that found it, or another circRNA of its gene, changed in that organ.

    Absent inputs are left out. Each training link is hidden in turn, and a softmax learns one
    weight for each kind by telling the link's disease from those of 24 other links. So a circRNA's
    having any link at all, which an empty row gives away, earns no weight. The score is the log of
    the disease's share of the links, plus the weighted evidence. `predict` shows the largest terms
    of that sum as its reasons.

    Of a name it reads only the gene, where no host gene is given. Validation pairs and negatives
    are not used.

    Three designs have been scored on the later links of `circr2disease-v2`, and this is the third.
    """

    name = "circrank"
    version = 3
    caveat = (
        "circrank was made by the authors of cdabench, and designed on the links of "
        "circr2disease-v2 before PMID 32000000."
    )
    optional_inputs = (*_SWITCHED, *KNOWLEDGE, "screens")
    quick = {"examples": 200}
    search_space = {"penalty": Range(1.0, 1000.0, log=True), "cooccurrence": [True, False]}

    combine: Literal["learned", "sum"] = "learned"
    """`sum` learns nothing: it adds up the links of the circRNA and of its host gene's other
    circRNAs, each weighted by its disease's semantic similarity."""
    semantics: bool = True
    """Use the semantic similarity of diseases."""
    host_genes: bool = True
    """Use host genes."""
    knowledge: bool = True
    """Use what is known of host genes, and whether a disease is a tumour."""
    screens: bool = True
    """Use earlier screens that found the circRNA, or one of its gene, changed in the organ."""
    mirnas: bool = True
    """Use shared miRNAs and miRNA paths."""
    names: bool = True
    """Use the gene symbols in circRNA names."""
    sequences: bool = True
    """Use shared stretches of sequence."""
    cooccurrence: bool = True
    """Use how often two diseases are linked to one host gene."""
    activity: float = Field(0.0, ge=0, le=100)
    """Adds this times `log(1 + the circRNA's links)`, to favour the well studied. It cannot
    move `matched_auc`."""
    penalty: float = Field(30.0, gt=0)
    """The L2 penalty that draws the weights towards a common value."""
    examples: int = Field(4000, ge=1)
    """The most hidden links to learn from."""

    @model_validator(mode="after")
    def _refuse_idle_options(self) -> Self:
        if self.combine == "sum":
            refuse_unused(self, "combine", *_LEARNED_ONLY)
        return self

    def used_inputs(self) -> tuple[Input, ...]:
        unused = _LEARNED_ONLY if self.combine == "sum" else ()
        inputs = tuple(x for x in _SWITCHED if getattr(self, x) and x not in unused)
        if unused or not self.host_genes:
            return inputs
        if self.knowledge:
            inputs += KNOWLEDGE
        return (*inputs, "screens") if self.screens else inputs

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        from cdabench_plugins.circrank.evidence import reasons, weighted_sum
        from cdabench_plugins.circrank.knowledge import GeneKnowledge, mirna_paths
        from cdabench_plugins.circrank.links import Links
        from cdabench_plugins.circrank.weights import fit_weights

        side = view.side.select(self.used_inputs())
        examples = rng.permutation(view.positives)[: self.examples]
        links = Links(view, side, examples)
        if self.combine == "sum":
            return links.neighbour_sum()
        kinds = [
            *links.evidence(self.cooccurrence),
            *GeneKnowledge(side, links.genes, links.degree, links.popularity).evidence(),
        ]
        if side.mirnas is not None:
            kinds.append(mirna_paths(side.mirnas, view.shape[0], links.popularity))

        # Rivals come from other links, so that the diseases' popularity tells nothing.
        rivals = rng.choice(view.positives[:, 1], (RIVALS, len(examples)))
        choices = np.vstack([examples[:, 1], rivals])
        values = np.array([kind.of_examples(examples[:, 0], choices) for kind in kinds])
        allowed = links.others.toarray()[np.arange(len(examples)), choices] == 0
        weights = fit_weights(values, allowed, self.penalty)

        view.explain(partial(reasons, kinds, weights))
        scores = weighted_sum(kinds, weights, np.log(links.popularity), view.shape[0])
        scores += self.activity * np.log1p(links.degree, dtype=np.float32)[:, None]
        return scores

    def memory(self, size: Size) -> int:
        return (
            4
            * size.diseases
            * (20 * size.circrnas + 4 * min(size.links, self.examples) + 16 * size.diseases)
        )


@hookimpl
def register_models() -> list[type[Model]]:
    return [Circrank]

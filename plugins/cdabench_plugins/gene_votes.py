"""A short baseline that uses what is known of host genes."""

import numpy as np
from numpy.random import Generator

from cdabench import Floats, Model, TrainingView, hookimpl

TABLES = ("disgenet_2016", "disgenet_organ_2016", "gtex_2015", "archs4_2020", "tcga_2019")


class GeneVotes(Model):
    """An untrained sum of what the host gene says of each disease.

    One vote comes from the training links of the gene's circRNAs, and one from each table on host
    genes that the dataset has. Each vote is standardised within a disease, and all weigh the same.
    So it ranks circRNAs for one disease, and its scores do not compare between diseases.

    We tried four ways to standardise and add the votes, all under `development`. Each had a
    `matched_auc` of 0.551 or 0.552, and this is the simplest that also runs without the tables.
    """

    name = "gene-votes"
    version = 1
    inputs = ("host_genes",)
    optional_inputs = TABLES
    caveat = "gene-votes was designed on the links of circr2disease-v2 before PMID 32000000."

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        genes = view.side["host_genes"]
        _, gene_of = np.unique(genes.values, return_inverse=True)
        links_of_gene = np.zeros((gene_of.max() + 1, view.shape[1]))
        np.add.at(links_of_gene, gene_of[genes.known], view.links[genes.known])
        votes = [links_of_gene[gene_of]]
        votes += [view.side[name].values for name in TABLES if name in view.side]
        scores = np.zeros(view.shape)
        for vote in votes:
            scores += (vote - vote.mean(axis=0)) / vote.std(axis=0).clip(min=1e-6)
        return scores


@hookimpl
def register_models() -> list[type[Model]]:
    return [GeneVotes]

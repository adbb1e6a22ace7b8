"""Repeat the case studies of MHDA and CDA-SKAG, and check them against later databases.

python benchmarks/case_studies.py
"""

from functools import partial

import cdabench
from cdabench.text import markdown_table

LATER = ("circr2disease-v2", "mndr")
STUDIES = (
    ("mhda", "circr2disease", None, 25),
    ("cda-skag", "circr2disease-585", "lung cancer", 15),
    ("cda-skag", "circr2disease-585", "cervical cancer", 15),
)


def study(model, dataset, disease, top):
    options = {"disease": disease, "top": top, "databases": LATER, "backtest": False}
    # The papers' lists have no limit for a host gene.
    rank = partial(cdabench.rank_candidates, dataset=dataset, per_gene=0, **options)
    found = [rank(model), rank("circrank")]
    print(f"## {dataset}, {disease or 'all diseases'}\n")
    shares = {share.ranking: share for each in found for share in each.shares}
    print(", ".join(f"{name} {share.confirmed:.1f}" for name, share in shares.items()), "\n")
    active = rank(cdabench.get_model("circrank", activity=3))
    print(f"circrank with activity=3: {active.shares[0].confirmed:.1f}\n")
    last = cdabench.load_dataset(dataset).pmids.max()
    for name, each in zip((model, "circrank"), found, strict=True):
        older = sum(0 < first_paper(candidate) <= last for candidate in each.candidates)
        print(f"{name}: {older} of them from papers up to the training data's last, {last}\n")
    rows = [
        [text for each in pair for text in cells(each, disease)]
        for pair in zip(*(each.candidates for each in found), strict=True)
    ]
    print(markdown_table(["Rank", model, "PMID", "Rank", "circrank", "PMID"], rows), "\n")
    print(*(note for each in found for note in each.notes), sep="\n", end="\n\n")


def cells(candidate, disease):
    return [
        candidate.place,
        candidate.circrna if disease else f"{candidate.circrna}, {candidate.disease}",
        first_paper(candidate) or ("none given" if candidate.reports else None),
    ]


def first_paper(candidate):
    return min((report.pmid for report in candidate.reports if report.pmid), default=0)


if __name__ == "__main__":
    for each in STUDIES:
        study(*each)

"""Whether the order of the quick models under by-study survives another seed.

python benchmarks/stability.py [SEED]...
"""

import sys
import tempfile
from itertools import combinations

from scipy.stats import kendalltau

import cdabench

QUICK = (
    "cd-lnlp gip-rls icircda-mf katzhcda label-propagation "
    "llcdc ncpcda rls-kron rnmflp rwr tcgibmt circrank"
)


def board(seed):
    with tempfile.TemporaryDirectory() as workspace:
        where = {"seed": int(seed), "controls": False, "workspace": workspace}
        cdabench.run(QUICK.split(), "circr2disease-v2", "by-study", **where)
        return (
            cdabench.leaderboard(official=False, workspace=workspace)
            .set_index("model")
            .sort_index()
        )


def main(*seeds):
    boards = {seed: board(seed) for seed in seeds or (1024, 1)}
    for (one, first), (other, second) in combinations(boards.items(), 2):
        swapped = [
            (a, b)
            for a, b in combinations(first.index, 2)
            if (first["rank"][a] < first["rank"][b]) != (second["rank"][a] < second["rank"][b])
        ]
        apart = [(a, b) for a, b in swapped if any(x.tier[a] != x.tier[b] for x in (first, second))]
        tau = kendalltau(first.matched_auc, second.matched_auc).statistic
        print(f"Seeds {one}, {other}: tau {tau:.2f}; {len(swapped)} swaps; across tiers: {apart}")


if __name__ == "__main__":
    main(*sys.argv[1:])

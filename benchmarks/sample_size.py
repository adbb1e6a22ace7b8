"""How matched_auc grows with the number of links, and how small a lead the tests detect.

python benchmarks/sample_size.py curve
python benchmarks/sample_size.py power
"""

import sys

import timing  # noqa: F401  # isort: skip

import numpy as np

import cdabench
from calibration import quick_record, record_of
from cdabench.stats import ALPHA, estimate, paired

SIZES = {"circr2disease-v2": (800, 1600, 2400, 3261), "hmdd-v3.2": (1000, 3261, 8000, 16516)}
CURVE_DRAWS = 6
SIGNALS = {"by-study": 0.09, "temporal": 0.14}
POWER_DRAWS = 50


def curve():
    """Keep a random part of the links with their papers, and run gip-rls under by-study."""
    model = cdabench.get_model("gip-rls")
    like = record_of("null-popularity", cdabench.split("demo", "by-study", repeats=1))
    for name, sizes in SIZES.items():
        whole = cdabench.load_dataset(name)
        for size in sizes:
            values, per_row = [], []
            for seed in range(CURVE_DRAWS):
                kept = np.random.default_rng(seed).permutation(len(whole.links)) < size
                part = whole.subset(kept, name)
                split = cdabench.split(part, "by-study", seed=seed, repeats=1)
                values.append(quick_record(model, split, like).mean("matched_auc"))
                per_row.append(size / part.shape[0])
            print(
                f"{name}, {size} links, {np.mean(per_row):.1f} a row: {np.mean(values):.3f} "
                f"(standard error {np.std(values, ddof=1) / CURVE_DRAWS**0.5:.3f})"
            )


def power():
    """Score by noise for each host gene and disease, plus a constant on the true links."""
    dataset = cdabench.load_dataset("circr2disease-v2")
    families = np.unique(dataset.families()[1], return_inverse=True)[1]
    for protocol, signal in SIGNALS.items():
        split = cdabench.split(dataset, protocol, repeats=1 if protocol == "temporal" else None)
        like = record_of("null-popularity", split)
        leads, beats_chance, beats_rival = [], [], []
        for seed in range(POWER_DRAWS):
            shape = 2, families.max() + 1, dataset.shape[1]
            own, other = np.random.default_rng(seed).normal(size=shape)[:, families]
            planted = quick_record(own + signal * dataset.matrix(), split, like)
            found, gap = estimate(planted), paired(planted, quick_record(other, split, like))
            leads.append(found.value - 0.5)
            beats_chance.append(found.p < ALPHA and found.value > 0.5)
            beats_rival.append(gap.p < ALPHA and gap.value > 0)
        print(
            f"{protocol}: a lead of {np.mean(leads):.3f} is found over chance in "
            f"{np.mean(beats_chance):.0%} of draws, and over a rival in {np.mean(beats_rival):.0%}"
        )


if __name__ == "__main__":
    {"curve": curve, "power": power}[sys.argv[1]]()

"""How much CPU time each speed trick of the torch models saves.

    python benchmarks/tricks.py [--model NAME]... [--repeats N]

Each ratio is the time of a fit with one trick in its plain form, over the time as shipped. A trick
must reach 1.2 on some model, or be deleted. The forms take turns, and the least time counts.
As in a run, each fit has a new process, forked from one that has only imported libraries.
"""

import argparse
import sys
from contextlib import nullcontext
from multiprocessing import get_context

from timing import cpu_seconds  # isort: skip

import torch

import cdabench
from cdabench.testing import first_view, synthetic_dataset
from cdabench_plugins.shared import adam, allocator, dense

# The epochs of each fit. Slow fits are shortened, and None keeps the default.
EPOCHS = {
    "circr2disease": {
        "bi-sgtar": 200,
        "cda-skag": 150,
        "crpgcn": 500,
        "dmfcda": None,
        "gamclda": 500,
        "gatcl2cd": 50,
        "gmnn2cd": 40,
        "hgecda-like": None,
        "kgancda": None,
        "kgetcda": None,
        "mhda": 60,
        "rgcn": 50,
    },
    "circr2disease-v2": {"bi-sgtar": 30, "gamclda": 250, "gatcl2cd": 15, "gmnn2cd": 12},
}


class TorchAdam(torch.optim.Adam):
    """torch's own optimiser, with the arguments of ours."""

    def __init__(self, parameters, rate, weight_decay=0):
        super().__init__(parameters, rate, weight_decay=weight_decay, fused=True)

    def add_group(self, parameters, rate, weight_decay):
        self.add_param_group({"params": parameters, "lr": rate, "weight_decay": weight_decay})


# For each trick: its module, the name to replace there, and the plain form.
PLAIN_FORMS = {
    "Light Adam": (adam, "Adam", TorchAdam),
    "oneDNN": (dense, "_onednn_works", lambda: False),
    "Kept memory": (allocator, "reused_memory", nullcontext),
}


def fit_seconds(model, view, rng, without):
    """Return the CPU seconds of a fit without one trick, or with all if ``without`` is None."""
    if "cdabench_plugins.shared.training" in sys.modules:
        raise RuntimeError("The models have already imported the tricks that are to be replaced.")
    if without:
        setattr(*PLAIN_FORMS[without])
    quick = cdabench.get_model(model, **model.quick)
    quick.score(first_view(synthetic_dataset(60, 18, 150)), rng)  # Loads the libraries.
    return cpu_seconds(lambda: model.score(view, rng))


def first_optimiser_seconds():
    """Return the CPU seconds of making a process's first ``torch.optim.Adam``."""
    return cpu_seconds(lambda: TorchAdam([torch.zeros(1)], 0.1))


def least_times(pool, model, dataset, repeats):
    """Return the least seconds of the first fold, by the trick that was left out."""
    fold = cdabench.split(dataset, "5fold").folds[0]
    view = fold.view(dataset.side, model.used_inputs())
    times = {without: [] for without in (None, *PLAIN_FORMS)}
    for _ in range(repeats):
        for without, found in times.items():
            found.append(pool.apply(fit_seconds, (model, view, fold.rng(), without)))
    return {without: min(found) for without, found in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", action="append", choices=EPOCHS["circr2disease"])
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()

    context = get_context("forkserver")
    context.set_forkserver_preload(["torch", "scipy.sparse", "cdabench.testing"])
    print("| Dataset | Model | Epochs | Seconds |", " | ".join(PLAIN_FORMS), "|")
    print("|---|---|--:|--:|" + "--:|" * len(PLAIN_FORMS))
    with context.Pool(1, maxtasksperchild=1) as pool:
        for dataset, fits in EPOCHS.items():
            for name, epochs in fits.items():
                if arguments.model and name not in arguments.model:
                    continue
                model = cdabench.get_model(name, **({"epochs": epochs} if epochs else {}))
                if reason := model.unavailable():
                    print(f"Left out {name}: {reason}", file=sys.stderr)
                    continue
                times = least_times(pool, model, cdabench.load_dataset(dataset), arguments.repeats)
                ratios = " | ".join(f"{times[trick] / times[None]:.2f}" for trick in PLAIN_FORMS)
                fit = f"`{dataset}` | `{name}` | {model.epochs} | {times[None]:.1f}"
                print(f"| {fit} | {ratios} |", flush=True)
        seconds = pool.apply(first_optimiser_seconds)
    print(f"\nNot counted above: the first torch.optim.Adam of a process takes {seconds:.1f} s.")


if __name__ == "__main__":
    main()

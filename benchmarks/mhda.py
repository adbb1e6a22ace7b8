"""Time MHDA's five folds beside the same network and graphs on stock DGL layers.

    python benchmarks/mhda.py [--dataset NAME] [--folds N]

Each time runs from a fresh training view to the scores of all pairs, in CPU seconds on one thread.
"""

import argparse
from functools import partial

from timing import cpu_seconds  # isort: skip

import cdabench
import mhda_dgl


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--dataset", default="circr2disease")
    parser.add_argument("--folds", type=int, default=5)
    arguments = parser.parse_args()

    dataset = cdabench.load_dataset(arguments.dataset)
    folds = cdabench.split(dataset, "5fold").folds[: arguments.folds]
    model = cdabench.get_model("mhda")
    forms = {"ours": type(model).score, "DGL": mhda_dgl.score}

    def fit(form, model, fold):
        form(model, fold.view(dataset.side, model.used_inputs()), fold.rng())

    for form in forms.values():  # Loads the libraries.
        fit(form, cdabench.get_model(model, **model.quick), folds[0])
    seconds = dict.fromkeys(forms, 0.0)
    for fold in folds:
        for name, form in forms.items():
            seconds[name] += cpu_seconds(partial(fit, form, model, fold))
    for name, total in seconds.items():
        print(f"{name}: {total:.2f} s for {len(folds)} folds, {total / seconds['ours']:.1f} x ours")


if __name__ == "__main__":
    main()

"""Time MHDA's five folds beside the same network and graphs on stock DGL layers.

    python benchmarks/mhda.py [--dataset NAME] [--folds N] [--exact-k]

Each time runs from a fresh training view to the scores of all pairs, in CPU seconds on one thread.
MHDA keeps every neighbour that ties with the k-th, which makes its graphs dense for DGL.
--exact-k also times DGL on smaller graphs that cut such ties; that is another model.
"""

import argparse
from functools import partial

from timing import cpu_seconds  # isort: skip

import cdabench
import mhda_dgl
from cdabench_plugins.shared.neighbours import top_k


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--dataset", default="circr2disease")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--exact-k", action="store_true")
    arguments = parser.parse_args()

    dataset = cdabench.load_dataset(arguments.dataset)
    folds = cdabench.split(dataset, "5fold").folds[: arguments.folds]
    model = cdabench.get_model("mhda")
    forms = {"ours": type(model).score, "DGL": mhda_dgl.score}
    if arguments.exact_k:
        forms["DGL, exactly k neighbours"] = partial(mhda_dgl.score, nearest=top_k)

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

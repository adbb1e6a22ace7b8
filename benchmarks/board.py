"""The cost of every model on the same folds, against the models of an older checkout.

    python benchmarks/board.py CHECKOUT [--dataset NAME] [--folds N] [--model NAME]...

Each side has a process of its own, and they take turns. Both use this checkout's core, so they get
the same views. Those are `by-study`'s with the validation links held back, on which every model
fits once, also if it chooses its epochs.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from timing import cpu_seconds  # isort: skip


import cdabench
from cdabench.importing.supply import find_inputs
from cdabench.models.registry import registered_models


def use_models_of(checkout):
    sys.path.insert(0, str(checkout / "plugins"))


def fit_seconds(name, dataset, folds):
    """Return the CPU seconds of a model's first ``folds`` fits."""
    model = cdabench.get_model(name)
    inputs = model.used_inputs()
    dataset = cdabench.load_dataset(dataset)
    side = find_inputs(dataset, inputs, {}).side
    chosen = cdabench.split(dataset, "by-study", repeats=1).folds[:folds]
    views = [(fold.view(side, inputs).for_selection(), fold.rng()) for fold in chosen]
    tiny = cdabench.load_dataset("circr2disease")
    tiny_side = find_inputs(tiny, inputs, {}).side
    first = cdabench.split(tiny, "5fold").folds[0]
    quick = cdabench.get_model(model, **model.quick)
    quick.score(first.view(tiny_side, quick.used_inputs()), first.rng())  # Loads the libraries.
    return cpu_seconds(lambda: [model.score(*each) for each in views])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--dataset", default="circr2disease-v2")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--model", action="append")
    arguments = parser.parse_args()
    if not (arguments.checkout / "plugins" / "cdabench_plugins").is_dir():
        parser.error(f"{arguments.checkout} has no folder plugins/cdabench_plugins")

    pools = [
        ProcessPoolExecutor(1, get_context("spawn"), use_models_of, (checkout.resolve(),))
        for checkout in (arguments.checkout, Path(__file__).parents[1])
    ]
    times = []
    print("| Model | Older | Now | Ratio |\n|---|--:|--:|--:|")
    for name in arguments.model or registered_models():
        work = fit_seconds, name, arguments.dataset, arguments.folds
        try:
            times.append([pool.submit(*work).result() for pool in pools])
        except cdabench.CdabenchError as error:
            print(f"Left out {name}: {error}", file=sys.stderr)
        else:
            print_row(f"`{name}`", *times[-1])
    if times:
        print_row("All", *map(sum, zip(*times, strict=True)))
    for pool in pools:
        pool.shutdown()


def print_row(label, older, now):
    print(f"| {label} | {older:.2f} | {now:.2f} | {older / now:.1f} |", flush=True)


if __name__ == "__main__":
    main()

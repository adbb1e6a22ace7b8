"""Time one fit of our model beside another program, on the same training matrix.

    python benchmarks/authors.py MODEL MATRIX.csv [--param KEY=VALUE]... -- COMMAND...

MATRIX.csv is a 0/1 matrix without names. COMMAND is yours: it gets the path of one fold's
training matrix, in the same form, as its last argument. It fits the other program once, scores
all pairs, and prints on its last line the CPU seconds that this took, imports left out.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from timing import cpu_seconds  # isort: skip

import numpy as np

import cdabench


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model")
    parser.add_argument("matrix")
    parser.add_argument("--param", action="append", default=[])
    parser.add_argument("command", nargs="+")
    arguments = parser.parse_args()

    params = dict(each.split("=", 1) for each in arguments.param)
    model = cdabench.get_model(arguments.model, **params)
    matrix = np.loadtxt(arguments.matrix, delimiter=",")
    labels = (np.arange(size).astype(str).astype(object) for size in matrix.shape)
    dataset = cdabench.Dataset("matrix", *labels, np.argwhere(matrix))
    fold = cdabench.split(dataset, "5fold").folds[0]

    def fit(model):
        return model.score(fold.view(dataset.side, ()), fold.rng())

    fit(cdabench.get_model(model, **model.quick))  # Loads the libraries.
    ours = cpu_seconds(lambda: fit(model))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "training.csv")
        np.savetxt(path, fold.view(dataset.side, ()).links, fmt="%d", delimiter=",")
        printed = subprocess.check_output([*arguments.command, path], text=True)
    theirs = float(printed.splitlines()[-1])
    print(f"{model.name}: ours {ours:.3f} s, theirs {theirs:.3f} s, ratio {theirs / ours:.1f}")


if __name__ == "__main__":
    main()

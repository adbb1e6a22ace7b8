"""The CPU seconds of every command, at three sizes, through the command line and through Python.

    python benchmarks/commands.py [demo|v2|large]...

`large` is a synthetic file with ten times the circRNAs and links of circr2disease-v2. Each time is
that of a new Python, workers included. The steps of one size share a workspace, in this order.
"""

import sys
import tempfile
from pathlib import Path

from timing import python_cost  # isort: skip

import numpy as np
import pandas as pd
import pyarrow.csv

import cdabench

COMMAND = ("-m", "cdabench")
DATASETS = {"demo": "demo", "v2": "circr2disease-v2", "large": "links.csv"}
ON = "--dataset {0} --protocol temporal"
STEPS = {
    "datasets show {0}": "load_dataset('{0}')",
    f"run --model gip-rls {ON}": "run('gip-rls', '{0}', 'temporal')",
    f"tune --model rwr --trials 5 {ON}": "tune('rwr', '{0}', 'temporal', trials=5)",
    "suite suite.toml": "suite('suite.toml')",
    "leaderboard": "leaderboard()",
    "compare gip-rls katzhcda --dataset {0}": "compare('gip-rls', 'katzhcda', dataset='{0}')",
    "verify {record}": "verify('{record}')",
    "sync": "sync()",
    f"splits {ON} --output folds": "write_splits('{0}', 'temporal', 'folds')",
    "evaluate folds --name mine": "evaluate('folds', 'mine')",
    "audit --model gip-rls --dataset {0}": "audit('gip-rls', '{0}')",
    "review --dataset {0}": "review('{0}')",
    "predict --model circrank --dataset {0}": "predict('circrank', '{0}')",
    "check gip-rls": "check('gip-rls')",
    "models": "list_models()",
}


def write_links(path, *size):
    """Write a synthetic list of dated links, with names like circBase's."""
    data = cdabench.testing.synthetic_dataset(*size)
    names = [f"hsa_circ_{row:07d}" for row in data.links[:, 0]]
    columns = {"circRNA": names, "disease": data.diseases[data.links[:, 1]], "year": data.years}
    pd.DataFrame(columns).to_csv(path, index=False)


def add_scores(folds):
    """Give each fold's folder random scores, with all their digits."""
    for folder in folds.glob("*/"):
        links = pyarrow.csv.read_csv(folder / "links.csv")
        rng = np.random.default_rng(0)
        columns = [links.column(0), *rng.random((links.num_columns - 1, len(links)))]
        pyarrow.csv.write_csv(pyarrow.table(columns, links.column_names), folder / "scores.csv")


def costs(dataset, in_python):
    """Yield the cost of each step."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if dataset == DATASETS["large"]:
            write_links(folder / "links.csv", 22_810, 500, 32_610)
        grid = "models = ['katzhcda', 'label-propagation']\nprotocols = 'temporal'"
        (folder / "suite.toml").write_text(f"{grid}\ndatasets = '{dataset}'")
        for step in STEPS.items():
            record = max(folder.glob("runs/records/*.json"), default="")
            words, call = (text.format(dataset, record=record) for text in step)
            if words.startswith("evaluate"):
                add_scores(folder / "folds")
            python = ("-c", f"import cdabench; cdabench.{call}")
            yield python_cost(*(python if in_python else (*COMMAND, *words.split())), folder=folder)


def main(*sizes):
    for size in sizes or DATASETS:
        print(f"{size}: command line, Python, and the larger peak of memory")
        found = (costs(DATASETS[size], in_python) for in_python in (False, True))
        for step, line, python in zip(STEPS, *found, strict=True):
            peak = max(line.peak, python.peak)
            print(
                f"  {step.split()[0]:12}{line.cpu:6.1f} s{python.cpu:6.1f} s{peak:6.2f} GB",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])

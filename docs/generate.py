"""Write the pages of the models from their classes, and their costs from the official records.

python docs/generate.py
"""

import re
from pathlib import Path

import cdabench
from cdabench.models.registry import registered_models
from cdabench.records.store import official_records
from cdabench.reports.model_page import inputs_text, model_page
from cdabench.reports.provisos import outdated
from cdabench.suites.schema import read_suite
from cdabench.text import duration, markdown_table

INDEX = """\
# Models

`cdabench models NAME` prints the same as each page. Inputs in brackets are optional.

{table}

Time is the median CPU time of a `5fold` fit on `circr2disease`, on one thread of an AMD EPYC.
Memory is the worker's peak, libraries included. Both come from the official records.{outdated}

| Fidelity | Meaning |
|---|---|
| authors' code | Follows the authors' program |
| paper | Written from the paper's equations |
| reconstructed | Parts are inferred, or follow a third party; a `-like` model is only a stand-in |
| original | Our own |

We ran the authors' programs beside [MHDA](studies/fidelity/mhda.md),
our [matrix models](studies/fidelity/matrix-models.md),
[autoencoders](studies/fidelity/autoencoders.md) and [GATCL2CD](studies/fidelity/gatcl2cd.md).

## Methods that we only quote

These have no public specification, so no model has their names. The figures are as the MHDA paper
quotes them, each on its authors' own data and protocol.

{quoted}

We found no figures for GGAECDA.
"""


def with_code(text):
    """Let the backticks of our own descriptions, which tables escape, mark code again."""
    return re.sub(r"\\`(.*?)\\`", lambda code: re.sub(r"\\([^|])", r"\1", code[0]), text)


def pages():
    """Return the text of each page by its path under docs/."""
    costs = {
        record.model.name: record
        for record in official_records()
        if (record.dataset.name, record.split.protocol) == ("circr2disease", "5fold")
        and not record.model.changed
    }
    found, rows = {}, []
    for name, kind in registered_models().items():
        if not kind.__module__.startswith("cdabench_plugins."):
            continue  # A maintainer may have installed a submitted model.
        model, record = cdabench.describe_model(name), costs.get(name)
        found[f"models/{name}.md"] = with_code(model_page(model, markdown=True)) + "\n"
        cost = [None, None]
        if record:
            peak = max(fold.peak_mb for fold in record.folds)
            cost = [duration(record.cost("cpu_seconds")), f"{peak:.0f} MB"]
        cells = [model["summary"], inputs_text(model), model["fidelity"]]
        rows.append([f"@{name}@", *cells, *cost])
    table = markdown_table(["Model", "Method", "Inputs", "Fidelity", "Time", "Memory"], rows)
    table = re.sub(r"@([\w-]+)@", r"[`\1`](models/\1.md)", table)
    quoted = [
        [name, *(f"{value:.4f}" for value in figures.values())]
        for grid in read_suite("mhda-paper").grids
        for name, figures in grid.published.items()
    ]
    quoted = markdown_table(["Method", "AUC", "AUPR", "F1"], quoted)
    notes = "".join(f"\n{text}" for text in outdated(costs.values()))
    return found | {"models.md": INDEX.format(table=table, quoted=quoted, outdated=notes)}


if __name__ == "__main__":
    for name, text in pages().items():
        path = Path(__file__).parent / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")

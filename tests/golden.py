"""Golden scores, which hold each shipped model to its declared version.

    python tests/golden.py

adds the scores of new models, variants and versions. It never replaces those of a version.
"""

import json
from pathlib import Path

import numpy as np

import cdabench
from cdabench.importing.supply import find_inputs
from cdabench.records.store import shipped_records, shipped_suites
from cdabench.testing import synthetic_dataset

FILE = Path(__file__).with_suffix(".json")


def variants():
    """Return a model's part of a record for each label that ships, apart from tuned runs."""
    records = (record for suite in shipped_suites() for record in shipped_records(suite))
    untuned = (record for record in records if not record.model.trials)
    return {record.label: record.model for record in untuned if record.status == "finished"}


def sample(name, changed):
    """Fit briefly on a small dataset, and return some scores in units of their spread."""
    model = cdabench.get_model(name, **cdabench.get_model(name).quick | changed)
    dataset = synthetic_dataset(60, 18, 150)
    fold = cdabench.split(dataset, "5fold").folds[0]
    side = find_inputs(dataset, model.used_inputs(), {}).side
    scores = model.score(fold.view(side, model.used_inputs()), fold.rng()).astype(float)
    return ((scores - scores.mean()) / scores.std()).ravel()[::43].round(4).tolist()


if __name__ == "__main__":
    golden = json.loads(FILE.read_text()) if FILE.exists() else {}
    lines = []
    for label, part in sorted(variants().items()):
        key = f"{label}, version {cdabench.get_model(part.name).version}"
        scores = golden.get(key) or sample(part.name, part.changed)
        assert np.isfinite(scores).all(), label
        lines.append(f"{json.dumps(key)}: {json.dumps(scores, separators=(',', ':'))}")
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")

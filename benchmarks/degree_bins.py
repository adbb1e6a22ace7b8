"""What matching on bins of degree gains and risks, against matching on exact degrees.

    python benchmarks/degree_bins.py

benchmarks/calibration.py measures the false alarms on null data.
"""

from dataclasses import replace

import timing  # noqa: F401  # isort: skip

import cdabench
from calibration import DegreeTrend, record_of
from cdabench.stats import estimate

TASKS = [("lncrna-fu", "5fold"), ("hmdd-v2", "5fold"), ("hmdd-v3.2", "by-study")]

for dataset, protocol in TASKS:
    binned = cdabench.split(dataset, protocol, repeats=1)
    exact = replace(binned, folds=tuple(replace(x, exact_degrees=True) for x in binned.folds))
    for name, split in (("exact", exact), ("bins", binned)):
        record = record_of(DegreeTrend, split)
        found = estimate(record)
        print(
            f"{dataset}, {protocol}, {name}: coverage {record.mean('matched_coverage'):.0%}; "
            f"degree-trend {found.value:.4f} ({found.low:.4f} to {found.high:.4f})"
        )

"""How the test links fare in each disease's ranked list: recall at k, and AUC by disease."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from matplotlib.figure import Figure

from cdabench.arrays import Floats
from cdabench.protocols.splits import Split
from cdabench.reports.figures import style
from cdabench.reports.figures.intervals import CHANCE_LINE
from cdabench.reports.figures.layout import Rows, key_entry, sheet
from cdabench.reports.figures.series import CONTROL, looks
from cdabench.reports.suites.standings import Standing, auc_by_disease, recall_at
from cdabench.stats.inference import CHANCE

Standings: TypeAlias = Mapping[str, list[Standing]]
LONGEST_LIST, DISEASES = 100, 12


@style.styled
def recall_figure(runs: Standings, controls: Standings) -> Figure:
    """Draw the share of test links in the top k of their disease, with the highest control."""
    cutoffs = np.arange(1, LONGEST_LIST + 1)
    curves = _with_best_control(
        *({name: recall_at(cutoffs, x) for name, x in each.items()} for each in (runs, controls))
    )
    look = [*looks(len(runs)), CONTROL]
    figure, (axes,) = sheet(
        2.6, key=[key_entry(k, **x) for k, x in zip(curves, look, strict=False)]
    )
    for values, each in zip(curves.values(), look, strict=False):
        axes.plot(cutoffs, values, clip_on=False, **each)
    axes.set(xlim=(0, LONGEST_LIST), ylim=(0, None), xlabel="k", ylabel="Recall at k")
    return figure


@style.styled
def diseases_figure(split: Split, runs: Standings, controls: Standings) -> Figure:
    """Draw each run's AUC within the diseases that have the most test links."""
    tested = np.concatenate([fold.test.links[:, 1] for fold in split.folds if fold.repeat == 0])
    counts = np.bincount(tested)
    diseases = np.argsort(-counts, kind="stable")[: min(DISEASES, np.count_nonzero(counts))]
    aucs = _with_best_control(
        *({k: auc_by_disease(diseases, x) for k, x in each.items()} for each in (runs, controls))
    )
    look: list[dict[str, Any]] = [each | {"ls": ""} for each in looks(len(runs), marked=True)]
    look.append({"color": style.INK, "marker": "x", "ms": 4, "ls": ""})
    rows = Rows([f"{split.dataset.diseases[each]} ({counts[each]})" for each in diseases])
    key = [key_entry(name, **each) for name, each in zip(aucs, look, strict=False)]
    figure, (axes,) = sheet(rows.height, left=rows.margin, key=key)
    rows.draw(axes)
    # Marks step down within their row, so that equal values do not hide each other.
    offsets = np.linspace(-0.05, 0.05, len(aucs)) * (len(aucs) > 1)
    for values, each, offset in zip(aucs.values(), look, offsets, strict=False):
        axes.plot(values, np.add(rows.y, offset), clip_on=False, **each)
    axes.axvline(CHANCE, **CHANCE_LINE)
    axes.set(xlim=(max(axes.get_xlim()[0] - 0.02, 0), 1), xlabel="AUC within the disease")
    return figure


def _with_best_control(
    runs: Mapping[str, Floats], controls: Mapping[str, Floats]
) -> dict[str, Floats]:
    best = sorted(controls, key=lambda name: -float(np.nansum(controls[name])))[:1]
    return {**runs, **{f"{name} (control)": controls[name] for name in best}}

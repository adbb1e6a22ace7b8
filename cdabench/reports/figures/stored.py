"""The figures that need more than records: the dataset, and what a workspace keeps of each fold."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from matplotlib.figure import Figure

from cdabench.files import PathLike
from cdabench.importing.loading import load_split
from cdabench.records.scores import fold_name, load_kept
from cdabench.records.store import records_folder
from cdabench.reports.board import Row
from cdabench.reports.figures.embeddings import embedding_figure, is_embedding
from cdabench.reports.figures.lists import diseases_figure, recall_figure
from cdabench.reports.suites.report import Panel
from cdabench.reports.suites.standings import standings

_RECALL = (
    "The share of test links that come within the first k places when their disease's unknown "
    "pairs are ranked with them."
)
_DISEASES = (
    "The diseases with the most test links, whose number is in brackets. Each link is compared "
    "with the unknown pairs of its own disease. The dashed line is chance."
)
_CIRCRNAS = (
    "The first fold. A filled mark is a training link, which the model has seen; only the hollow "
    "ones, the test links, can show skill. Equal vectors lie on one spot."
)


def stored_figures(
    kind: str, panel: Panel, workspace: PathLike | None
) -> Iterator[tuple[str, str, Callable[[], Figure]]]:
    """Yield the title, caption and drawing function of each figure of a kind, if there are any."""

    def kept(named: Iterable[tuple[str, Row]]) -> dict[str, Row]:
        folder, first = records_folder(workspace), f"{fold_name(0, 0)}.npz"
        return {name: row for name, row in named if (folder / row.record.id / first).is_file()}

    runs = kept(panel.named)
    if not runs:
        return
    split = load_split(next(iter(runs.values())).record, workspace=workspace)
    if kind == "embeddings":
        # Each variant would add its own maps, so one run stands for the section.
        for name, row in sorted(runs.items(), key=lambda x: x[1].record.label != panel.baseline):
            arrays = load_kept(row.record.id, workspace=workspace).items()
            vectors = {key: each for key, each in arrays if is_embedding(each, split.dataset.shape)}
            for key, each in vectors.items():
                circrnas, diseases = (len(each) == size for size in split.dataset.shape)
                of_diseases = diseases and (not circrnas or "disease" in key.casefold())
                draw = partial(embedding_figure, each, split, of_diseases=of_diseases)
                caption = "The first fold." if of_diseases else _CIRCRNAS
                yield f"The embedding “{key}” of {name}", caption, draw
            if vectors:
                return
        return

    def draw_lists() -> Figure:
        controls = kept((row.record.label, row) for row in panel.controls)
        ranked = [
            {name: standings(row.record, split, workspace) for name, row in each.items()}
            for each in (runs, controls)
        ]
        return recall_figure(*ranked) if kind == "recall" else diseases_figure(split, *ranked)

    title, caption = ("Recall at k", _RECALL) if kind == "recall" else ("AUC by disease", _DISEASES)
    yield title, caption, draw_lists

"""Where a diagnosis gets scores from: the workspace, or a quick fit of a shipped model."""

from collections.abc import Callable

from cdabench.arrays import Floats
from cdabench.files import PathLike
from cdabench.importing.loading import with_inputs
from cdabench.models.contract import checked_scores
from cdabench.models.registry import build_model, is_in_shipped_plugins, registered_models
from cdabench.protocols.fold import Fold
from cdabench.protocols.splits import Split
from cdabench.records.schema import Record
from cdabench.records.scores import load_scores

type Scorer = Callable[[Fold], Floats]
QUICK_SECONDS = 20
"""A shipped model is fitted again only if its whole run took less CPU time than this."""


def stored(record: Record, workspace: PathLike | None) -> Scorer:
    """Return the scores that the workspace keeps of a run."""
    return lambda fold: load_scores(record.id, fold.number, repeat=fold.repeat, workspace=workspace)


def refitted(record: Record, split: Split) -> Scorer | None:
    """Return the scores of a run's model on a split, if it is shipped, untuned and quick."""
    part = record.model
    kind = registered_models().get(part.name)
    if not (kind and is_in_shipped_plugins(kind.__module__)):
        return None
    same = part.installed and not (part.file or part.arguments) and part.version == kind.version
    seconds = sum(fold.cpu_seconds or 0 for fold in record.folds)
    if not same or part.trials or seconds > QUICK_SECONDS:
        return None
    model = build_model(kind, part.changed)
    side = with_inputs(split, [model], {}).inputs.side

    def scores(fold: Fold) -> Floats:
        return fold.restore(checked_scores(model, fold.view(side, part.inputs), fold.rng()))

    return scores

"""Which inputs would add most to a model's scores, judged without the test links of its run."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from cdabench.dataset.side import MADE, SideInputs
from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.importing.loading import load_split, prepare_split
from cdabench.importing.supply import find_inputs
from cdabench.protocols.splits import Split
from cdabench.records.schema import Record
from cdabench.runs.summary import new_record
from cdabench.stats import Estimate, holm, paired
from cdabench.workflows.diagnose.evidence import WEIGHT, evidence, standardised
from cdabench.workflows.diagnose.outcomes import Outcomes, Total, as_record
from cdabench.workflows.diagnose.scores import Scorer, refitted, stored

_WITHOUT_BIOLOGY = ("names", "catalogues")


class Gain(NamedTuple):
    """What one input adds to ``matched_auc``. The p-value is corrected for all inputs."""

    input: str
    value: float
    test: Estimate | None


@dataclass(frozen=True)
class Remedies:
    """The gains, from the largest down.

    Attributes:
        links: the links on which they were judged.
        base: the model's ``matched_auc`` there. ``None`` if it has no scores for these links, so
            that each input was judged alone, against chance.
    """

    links: Literal["development", "validation"]
    base: float | None
    gains: list[Gain]


def remedies(
    record: Record, split: Split, others: Sequence[Record], workspace: PathLike | None
) -> Remedies:
    """Judge each input on the development links, or if the dataset has none, on validation links.

    ``others`` are the workspace's runs, oldest first. One may be this model's under `development`.
    """
    if found := _development(record, split, others, workspace):
        return _judged("development", *found, record)
    folds = tuple(fold.for_tuning() for fold in split.folds if fold.repeat == 0)
    folds = tuple(fold for fold in folds if len(fold.test.links))
    if not folds:
        return Remedies("validation", None, [])
    early = replace(split, folds=folds, options=split.options.model_copy(update={"repeats": 1}))
    # Stored scores are of no use for links that the model has fitted.
    scorer = refitted(record, early) if folds[0].refit else stored(record, workspace)
    return _judged("validation", early, scorer, record)


def _development(
    record: Record, split: Split, others: Sequence[Record], workspace: PathLike | None
) -> tuple[Split, Scorer | None] | None:
    if record.split.protocol == "development":
        return split, stored(record, workspace)
    options = record.split.options
    for other in reversed(others):
        theirs = other.split.options
        same_model = (other.label, other.model.code) == (record.label, record.model.code)
        same_data = (theirs.dataset, theirs.cutoff) == (options.dataset, options.cutoff)
        if same_model and same_data and theirs.protocol == "development":
            return load_split(other, workspace=workspace), stored(other, workspace)
    data = split.dataset
    if data.external:
        data = data.subset(~data.external.is_new, data.name)
    dataset = options.dataset if data.is_registered_as(options.dataset) else data
    with suppress(InputError):
        arguments = {"dataset": dataset, "protocol": "development", "cutoff": options.cutoff}
        early = prepare_split(arguments, workspace)[0]
        return early, refitted(record, early)
    return None


def _judged(
    links: Literal["development", "validation"], split: Split, scorer: Scorer | None, run: Record
) -> Remedies:
    side = _inputs(split)
    totals: dict[str | None, list[Total]] = defaultdict(list)
    for fold in split.folds:
        own = standardised(scorer(fold), fold) if scorer else np.zeros(fold.shape)
        every = np.ones(len(fold.test.links), dtype=bool)
        totals[None].append(Outcomes.of(own, fold, split).total(every))
        for name, added in evidence(side, fold).items():
            totals[name].append(Outcomes.of(own + WEIGHT * added, fold, split).total(every))
    like = new_record("", run.model, split, "skipped")
    like = like.model_copy(update={"folds": run.folds[:1] * len(split.folds)})
    records = {name: as_record(found, split, like) for name, found in totals.items()}
    if (base := records.pop(None)) is None:
        return Remedies(links, None, [])
    level = base.mean("matched_auc") or 0
    gains = [
        Gain(name, (joined.mean("matched_auc") or 0) - level, paired(joined, base))
        for name, joined in records.items()
        if name and joined
    ]
    corrected = iter(holm([gain.test.p for gain in gains if gain.test]))
    gains = [x._replace(test=x.test and replace(x.test, p=next(corrected))) for x in gains]
    return Remedies(links, level if scorer else None, sorted(gains, key=lambda gain: -gain.value))


def _inputs(split: Split) -> SideInputs:
    """Return the inputs that a model could declare. One that is refused or out of reach is not."""
    data = split.dataset
    side = SideInputs(shape=data.shape)
    for name in dict.fromkeys([*data.side.available, *data.sources, *MADE]):
        if name not in _WITHOUT_BIOLOGY:
            with suppress(InputError):
                side = side.updated(find_inputs(data, [name], {}).side.select([name]))
    shown = side.for_training(split.folds[0].papers)
    return side.select([name for name in side.available if shown[name].known.any()])

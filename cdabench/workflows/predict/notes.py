"""What a reader must be told about a ranked list."""

from collections.abc import Iterator, Sequence

import numpy as np

from cdabench.arrays import Bools
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.side import RunInputs
from cdabench.workflows.predict.confirmation import Confirmation
from cdabench.workflows.predict.controls import Control
from cdabench.workflows.predict.measurements import SIGNIFICANT, Measurements
from cdabench.workflows.predict.question import Question
from cdabench.workflows.predict.result import Candidate


def list_notes(
    model: str, dataset: Dataset, questions: Sequence[Question], left_out: Sequence[Control]
) -> Iterator[str]:
    """Say what was ranked, and what was left out."""
    ranked = sum(int(question.pool.sum()) for question in questions)
    known = {control.pair for control in left_out if control.is_known}
    yield (
        f"{model}, trained on all {len(dataset.links)} links of {dataset.name}, ranked "
        f"{ranked} unknown pair(s) and left out {len(known)} known. "
        "Scores order pairs; they are not probabilities."
    )
    if dataset.synthetic:
        yield f"{dataset.name} is synthetic and says nothing of biology."
    if aliased := len(known - set(map(tuple, dataset.links.tolist()))):
        yield f"{aliased} of the known pairs are in {dataset.name} only under an alias."
    if restated := len(left_out) - len(known):
        yield (
            f"{restated} more pair(s) were left out because they may be a known link under "
            "another name, or through a parent or subtype of the disease."
        )
    if any(question.is_limited for question in questions):
        count = questions[0].per_gene
        best = "pair" if count == 1 else f"{count} pairs"
        yield f"Each host gene is listed only with its best {best}."


def tie_notes(lists: Sequence[Sequence[Candidate]], measured: Measurements) -> Iterator[str]:
    """Say which lists end inside a tie."""
    deciding = "lots" if measured.p_values is None else f"your {measured.p_heading} and then lots"
    for listed in lists:
        last = listed[-1]
        shown = sum(candidate.rank == last.rank for candidate in listed)
        which = f" for {last.disease}" if len(lists) > 1 else ""
        if shown < last.tied:
            yield (
                f"The list{which} cuts a tie: {last.tied} pairs share rank {last.rank}, and it "
                f"shows {shown} of them. Those left out score just as well; {deciding} decide the "
                "order within a tie."
            )


def measurement_notes(
    measured: Measurements, ranked: Bools, candidates: Sequence[Candidate]
) -> Iterator[str]:
    """Say how the user's own columns were used. ``ranked`` marks the rows that were ranked."""
    yield from measured.notes
    if (significant := measured.significant) is not None:
        count, total = int(significant[ranked].sum()), int(ranked.sum())
        rule = f"significant ({measured.p_heading} < {SIGNIFICANT})"
        if 0 < count < total:
            yield (
                f"The {rule} circRNAs are put first: {count} of the {total} that were ranked. "
                f"The model orders each part. A --filter on {measured.p_heading} replaces this "
                "rule."
            )
        else:
            yield (
                f"{'All' if count else 'None'} of the {total} circRNAs that were ranked are "
                f"{rule}, so the order is the model's alone."
            )
    if compared := [x.conflict for x in candidates if x.conflict is not None]:
        yield (
            f"{len(compared)} listed row(s) have a reason with a direction, and in {sum(compared)} "
            f"it is opposite to your {measured.direction_heading!r} (CONFLICT). This assumes that "
            "up in your table means up in the disease. If your contrast is control against "
            "disease, the flagged reasons agree with you and the others do not. A flag changes no "
            "rank."
        )


def input_notes(inputs: RunInputs, used: Sequence[str], *, backtest: bool) -> Iterator[str]:
    """Warn of inputs that the screen refused, and of a backtest that rests on a user's file."""
    if inputs.allowed:
        yield (
            f"The screen refused the input {' and '.join(inputs.allowed)} as a leak, and it was "
            "allowed. The model may only be repeating known links."
        )
    if backtest and (unverified := inputs.unverified(used)):
        yield (
            f"What to expect is unverified, as it rests on your input {' and '.join(unverified)}. "
            "No screen can catch a faint leak."
        )


def new_disease_note(dataset: Dataset, column: int) -> str:
    """Say of a disease without links which linked ones are nearest to it."""
    note = f"{dataset.name} has no link of {dataset.diseases[column]}."
    if dataset.side.semantics is None:
        return note
    linked = np.unique(dataset.links[:, 1])
    similarity = dataset.side.semantics[column, linked]
    nearest = np.argsort(-similarity, kind="stable")[: min(3, np.count_nonzero(similarity))]
    names = ", ".join(f"{dataset.diseases[linked[at]]} ({similarity[at]:.2f})" for at in nearest)
    return f"{note} The most similar diseases that have one: {names or 'none'}."


def database_notes(confirmation: Confirmation) -> Iterator[str]:
    """Name the databases that were read, those of the same family, and those that were not."""
    checked, unchecked = confirmation.checked, confirmation.unchecked
    if checked:
        yield (
            f"Looked up in {', '.join(checked)}. The databases curate largely the same papers, "
            "and a pair that none reports is untested, not refuted."
        )
    else:
        yield "No other database was looked up, so no pair is marked as confirmed or unconfirmed."
    if family := [name for name, same_family in checked.items() if same_family]:
        yield f"Of the same family as the training data, so not independent: {', '.join(family)}."
    if unchecked:
        first, reason = next(iter(unchecked.items()))
        yield (
            f"Not checked, being unreachable or unreadable: {', '.join(unchecked)}. They may "
            f"report more pairs. {first}: {reason}"
        )

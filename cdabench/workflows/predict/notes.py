"""What a reader must be told about a ranked list."""

from collections.abc import Iterator, Sequence

import numpy as np

from cdabench.dataset.dataset import Dataset
from cdabench.dataset.side import RunInputs
from cdabench.workflows.predict.confirmation import Confirmation, Pair
from cdabench.workflows.predict.result import Candidate


def list_notes(
    model: str,
    dataset: Dataset,
    lists: Sequence[Sequence[Candidate]],
    ranked: int,
    known: Sequence[Pair],
) -> Iterator[str]:
    """Say what was ranked, and whether the list ends inside a tie."""
    yield (
        f"{model}, trained on all {len(dataset.links)} links of {dataset.name}, ranked "
        f"{ranked} unknown pair(s) and left out {len(known)} known. "
        "Scores order pairs; they are not probabilities."
    )
    if dataset.synthetic:
        yield f"{dataset.name} is synthetic and says nothing of biology."
    if aliased := len(set(known) - set(map(tuple, dataset.links.tolist()))):
        yield f"{aliased} of the known pairs are in {dataset.name} only under an alias."
    for listed in lists:
        last = listed[-1]
        shown = sum(candidate.rank == last.rank for candidate in listed)
        which = f" for {last.disease}" if len(lists) > 1 else ""
        if shown < last.tied:
            yield (
                f"The list{which} cuts a tie: {last.tied} pairs share rank {last.rank}, and it "
                f"shows {shown} of them. Those left out are just as good; lots decide the order "
                "within a tie."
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

"""What a reader must be told about a ranked list."""

from collections.abc import Iterator, Sequence

from cdabench.arrays import Bools
from cdabench.data.dataset import Dataset
from cdabench.workflows.predict.confirmation import Confirmation
from cdabench.workflows.predict.result import Candidate


def list_notes(
    model: str, dataset: Dataset, listed: Sequence[Candidate], asked: Bools, known: Bools
) -> Iterator[str]:
    """Say what was ranked, and whether the list ends inside a tie."""
    yield (
        f"{model}, trained on all {len(dataset.links)} links of {dataset.name}, ranked "
        f"{(asked & ~known).sum()} unknown pair(s) and left out {(asked & known).sum()} known. "
        "Scores order pairs; they are not probabilities."
    )
    if dataset.synthetic:
        yield f"{dataset.name} is synthetic and says nothing of biology."
    if aliased := (asked & known & ~dataset.matrix()).sum():
        yield f"{aliased} of the known pairs are in {dataset.name} only under an alias."
    last = listed[-1]
    shown = sum(each.rank == last.rank for each in listed)
    if shown < last.tied:
        yield (
            f"The list cuts a tie: {last.tied} pairs share rank {last.rank}, and it shows {shown} "
            "of them. Those left out are just as good; lots decide the order within a tie."
        )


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

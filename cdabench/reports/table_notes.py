"""The notes below a table of results. Each is there only if the table has what it explains."""

from collections.abc import Sequence

from cdabench.protocols.splitters import PROTOCOLS
from cdabench.records.schema import Record
from cdabench.reports.table import Group, Note


def cell_notes(groups: Sequence[Group]) -> list[Note]:
    """Explain the spreads, the controls and the bold type that these lines have."""
    lines = [line for group in groups for line in group.lines]
    cells = [cell for line in lines for cell in line.cells]
    spread = (line.record for line in lines if any(cell.sd for cell in line.cells))
    sentences = []
    if units := dict.fromkeys(_unit(record) for record in spread if record):
        sentences.append(f"Mean ± standard deviation over the {' or '.join(units)}.")
    if any(cell.interval for cell in cells):
        sentences.append(
            "Matched AUC compares each test link with unknown pairs that are as well studied and "
            "named alike. It is 0.5 at chance, and has its 95% interval in brackets."
        )
    if any(line.record and line.record.model.control for line in lines):
        sentences.append("Controls are rules that learn nothing.")
    notes = [Note(" ".join(sentences))] if sentences else []
    if any(cell.bold for cell in cells):
        notes.append(Note("The highest mean is in bold.", "bold"))
    return notes


def _unit(record: Record) -> str:
    """Say what a run has one value for."""
    protocol = PROTOCOLS.get(record.split.protocol)
    if protocol and protocol.same_test_links:
        return "seeds"
    return "repeats" if protocol and protocol.pooled else "folds"

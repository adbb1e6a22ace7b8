"""A ranked list for the terminal. It is kept short, and the other formats hold everything."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from cdabench.text import cell, first_few, paragraph, plain_table, terminal_width
from cdabench.workflows.predict.result import (
    NEAREST_IN_TABLE,
    Candidate,
    Known,
    ListEntry,
    Prediction,
)
from cdabench.workflows.predict.user_table import Value

_EXPLAINED, _CONTROLS, _NAMES, _JUNCTIONS = 10, 5, 10, 3
_OWN_COLUMNS, _CELL_WIDTH = 3, 20
_VERDICTS = {True: "yes", False: "no", None: "unknown"}


def render_list(prediction: Prediction) -> str:
    """Return the table, and below it the details of each list's first rows."""
    candidates = prediction.candidates
    lists = [candidates]
    if prediction.diseases:
        lists = [list(own) for _, own in groupby(candidates, lambda x: x.disease)]
    blocks = []
    for own in lists:
        if prediction.diseases:
            blocks.append(paragraph(f"Candidates for {own[0].disease}"))
        table, beside = _table(prediction, own)
        blocks.append(table)
        details = [line for x in own[:_EXPLAINED] for line in _details(x, beside)]
        if details:
            blocks.append("\n".join(details))
    if max(map(len, lists)) > _EXPLAINED:
        blocks.append(f"For the details of more than {_EXPLAINED} rows, add --output list.xlsx.")
    return "\n\n".join(blocks)


def render_summary(prediction: Prediction) -> str:
    """Return the positive controls, the unresolved names, the confirmed shares and the notes."""
    blocks = []
    if known := [link for link in prediction.known if not link.may_be]:
        title = f"{len(known)} link(s) of your list are known."
        blocks.append(_controls(title, known, prediction.key_columns))
    if doubtful := [link for link in prediction.known if link.may_be]:
        whose = "of your list" if doubtful[0].entry else "with a high score"
        title = f"{len(doubtful)} pair(s) {whose} may be known links."
        blocks.append(_controls(title, doubtful, prediction.key_columns))
    if unresolved := prediction.unresolved:
        blocks.append(
            paragraph(
                f"{len(unresolved)} name(s) were not resolved to a known circRNA or a position, so "
                f"at most a host gene speaks for them: {first_few(unresolved, _NAMES)}."
            )
        )
    if prediction.shares:
        header = ["ranking", "confirmed", "share", "outside the family"]
        rows = [
            [name, f"{confirmed:.1f} of {top}", f"{share:.1%}", f"{outside:.1f}"]
            for name, top, confirmed, share, outside in prediction.shares
        ]
        blocks.append(plain_table(header, rows))
    return "\n\n".join([*blocks, *map(paragraph, prediction.notes)])


def _table(prediction: Prediction, candidates: Sequence[Candidate]) -> tuple[str, Sequence[int]]:
    """Return the table, and the user's columns that go into the details instead.

    The table takes those key columns for which the terminal has room, so that names need not wrap.
    """
    names = [
        ["rank", *(x.place for x in candidates)],
        ["circRNA", *(x.circrna for x in candidates)],
        ["host gene", *(x.host_gene for x in candidates)],
    ]
    if not prediction.diseases:
        names.append(["disease", *(x.disease for x in candidates)])
    figures = [
        ["score", *(f"{x.score:.4g}" for x in candidates)],
        ["links", *(str(x.known_links) for x in candidates)],
    ]
    if prediction.confirmation.checked:
        figures.append(["confirmed", *(_VERDICTS[x.confirmed] for x in candidates)])
    keys = prediction.key_columns[:_OWN_COLUMNS]
    by_column = zip(*(_own_cells(x.entry, keys) for x in candidates), strict=True)
    own = [[cells[0][0], *(text for _, text in cells)] for cells in by_column]
    while own and _width([*names, *own, *figures]) > terminal_width():
        own.pop()
    header, *rows = zip(*names, *own, *figures, strict=True)
    return plain_table(header, rows), keys[len(own) :] if keys else range(_OWN_COLUMNS)


def _width(columns: Sequence[Sequence[str]]) -> int:
    return sum(max(map(len, column)) + 2 for column in columns) - 2


def _details(candidate: Candidate, own_columns: Sequence[int]) -> Iterator[str]:
    lines = []
    names = [candidate.circbase]
    if entry := candidate.entry:
        names = [entry.dataset_name, candidate.circbase, entry.position]
    if others := [name for name in dict.fromkeys(names) if name not in candidate.circrna]:
        lines.append(f"is {', '.join(others)}")
    if own := _in_a_line(entry, own_columns):
        lines.append(f"yours: {own}")
    if junctions := candidate.other_junctions:
        lines.append(f"other junctions: {first_few(junctions, _JUNCTIONS)}")
    lines += [f"reported by {report}" for report in candidate.reports]
    lines += candidate.reasons or [f"near {x}" for x in candidate.nearest[:NEAREST_IN_TABLE]]
    if lines:
        yield cell(f"{candidate.place} {candidate.circrna} - {candidate.disease}")
        yield from map(_indented, lines)


def _controls(title: str, links: Sequence[Known], key_columns: Sequence[int]) -> str:
    lines = []
    for link in links[:_CONTROLS]:
        line = f"{link.circrna} - {link.disease}"
        if own := _in_a_line(link.entry, key_columns):
            line += f" ({own})"
        if link.may_be:
            line += f" may be {link.may_be}"
        lines.append(f"{line}, PMID {link.pmid}" if link.pmid else line)
    if len(links) > _CONTROLS:
        lines.append(f"and {len(links) - _CONTROLS} more, which --output list.xlsx lists")
    title += " They are not ranked, and can serve as positive controls:"
    return "\n".join([paragraph(title), *map(_indented, lines)])


def _in_a_line(entry: ListEntry | None, columns: Sequence[int]) -> str:
    return ", ".join(f"{heading} {text}" for heading, text in _own_cells(entry, columns))


def _own_cells(entry: ListEntry | None, columns: Sequence[int]) -> list[tuple[str, str]]:
    """Return the headings and cells of the first few ``columns``, shortened."""
    if entry is None:
        return []
    cells = [entry.cells[at] for at in columns[:_OWN_COLUMNS] if at < len(entry.cells)]
    return [(_short(heading), _short(value)) for heading, value in cells]


def _short(value: Value) -> str:
    text = cell(value)
    if isinstance(value, float):
        text = f"{value:.3g}" if abs(value) < 100 else f"{value:.0f}"
    return text if len(text) <= _CELL_WIDTH else f"{text[: _CELL_WIDTH - 3]}..."


def _indented(line: str) -> str:
    return f"    {cell(line)}"

"""Finding and naming the record of each run that a suite asks for, without loading any dataset."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cdabench.files import PathLike
from cdabench.importing.supply import registered_inputs
from cdabench.metrics.values import METRICS_VERSION
from cdabench.protocols.options import SplitOptions
from cdabench.protocols.splitters import PROTOCOLS
from cdabench.records.naming import known_records
from cdabench.records.schema import Record
from cdabench.reports.board import Board, make_boards, without_earlier_code
from cdabench.reports.labels import shown
from cdabench.reports.provisos import current_first, is_outdated, marked
from cdabench.reports.publishable import publishable
from cdabench.reports.published import Claim, claim
from cdabench.reports.sections import Entry, Panel, Section, Study, SuiteReport, Sweep
from cdabench.runs.official import OfficialRuns
from cdabench.suites.expansion import Planned, expand
from cdabench.suites.outline import STUDIES, Outline, outlines
from cdabench.suites.schema import Suite, read_suite
from cdabench.validation import public

_LONGEST_NAME = 40
"""If names would be longer, and all give the same parameters, they give only the values."""


@public
def suite_report(
    suite: PathLike, *, official: bool = True, workspace: PathLike | None = None
) -> SuiteReport:
    """Gather the results of a suite file or a shipped suite. Nothing is loaded or trained.

    Each run comes from the workspace or else, if ``official``, from a shipped record that fits it.
    Grids with one title make one section. Untitled grids show only if no grid has a title.
    Audits and case studies need fits, so only ``suite`` with ``paper`` makes them.
    """
    read = read_suite(suite)
    known = known_records(workspace, read.name)
    if not official:
        return report_of(read, known.own, known.official, workspace)
    return report_of(read, known.shipped + known.own, known.official, workspace, OfficialRuns())


def report_of(
    suite: Suite,
    records: Sequence[Record],
    official: Collection[str],
    workspace: PathLike | None,
    fill_from: OfficialRuns | None = None,
    studies: Mapping[str, Sequence[Study]] | None = None,
) -> SuiteReport:
    """Report a suite from these records, which are told apart and have the newest last.

    ``fill_from`` supplies runs that the records lack. ``studies`` go by their section's title.
    """
    sections = []
    planned = list(expand(suite))
    for outline in outlines(planned):
        made = tuple((studies or {}).get(outline.title, ()))
        if not made and set(outline.tables) <= set(STUDIES):
            continue
        names = RunNames(outline.runs)
        splits = defaultdict(list)
        for run in outline.runs:
            splits[run.options].append(run)
        version = _version(outline.runs, records)
        alike = [record for record in records if record.metrics_version == version]
        panels = []
        for runs in splits.values():
            taken = []
            if fill_from and not is_outdated(version):
                taken = _lacking(runs, alike, fill_from)
            board = _board(runs, [*taken, *alike], {*official, *(record.id for record in taken)})
            panels.append(_panel(outline, runs, names, board))
        about = (outline.metrics, outline.figures, names.models, names.key(), workspace)
        sections.append(Section(outline.title, _quoted_once(panels), *about, outline.tables, made))
    citations = {run.model.name: run.model.citation for run in planned}
    return SuiteReport(suite.name, suite.description, tuple(sections), citations)


class RunNames:
    """Names a section's runs by their variant, and by the parameters that tell them apart."""

    def __init__(self, runs: Sequence[Planned]) -> None:
        self._runs = runs
        self.models = tuple(dict.fromkeys(run.model.name for run in runs))
        values = defaultdict(set)
        for run in runs:
            for key, value in run.model:
                values[run.model.name, key].add(shown(value))
        self._varied = {key for key, found in values.items() if len(found) > 1}
        self._bare: tuple[str, ...] = ()
        axes = {tuple(self._apart(run)) for run in runs}
        if len(axes) == 1 and max(len(_listed(self._apart(run))) for run in runs) > _LONGEST_NAME:
            self._bare = axes.pop()

    def _apart(self, run: Planned) -> dict[str, Any]:
        return {k: v for k, v in run.settings.items() if (run.model.name, k) in self._varied}

    def of(self, run: Planned, without: Collection[str] = ()) -> str:
        """Name a run, leaving out the parameters ``without``. Default values are spelled out."""
        varied = {key: value for key, value in self._apart(run).items() if key not in without}
        bare = tuple(varied) == self._bare
        values = " / ".join(map(shown, varied.values())) if bare else _listed(varied)
        parts = [part for part in (run.variant, values) if part]
        if len(self.models) > 1 or not parts:
            parts.insert(0, run.model.name)
        if run.trials:
            parts.append(f"tuned {run.trials}")
        return ", ".join(parts)

    def key(self) -> tuple[str, ...]:
        """Give the parameters that the names leave out."""
        fixed: dict[str, dict[str, Any]] = defaultdict(dict)
        for run in self._runs:
            varied = self._apart(run)
            fixed[run.model.name] |= {k: v for k, v in run.settings.items() if k not in varied}
        variants = dict.fromkeys(
            f"{run.variant}: {_listed(run.grid.variants[run.variant]) or 'the defaults'}"
            for run in self._runs
            if run.variant
        )
        sentences = [f"Every run of {k} has {_listed(v)}." for k, v in fixed.items() if v]
        if self._bare:
            sentences.append(f"A name gives {' / '.join(self._bare)}.")
        if variants:
            sentences.append(f"{'; '.join(variants)}.")
        return tuple(sentences)


def _listed(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {shown(value)}" for key, value in settings.items())


def _made_by(options: SplitOptions, record: Record) -> bool:
    """Whether a run had these options. A file is recorded as typed, maybe from another folder."""
    wanted = dict(options)
    found = dict(record.split.options)
    for key in ("dataset", "test_dataset"):
        if not _same_data(Path(wanted.pop(key) or ""), Path(found.pop(key) or "")):
            return False
    if is_outdated(record.metrics_version) and PROTOCOLS[options.protocol].same_test_links:
        wanted["repeats"] = found["repeats"]  # Earlier releases fitted one seed by default.
    return wanted == found


def _same_data(ours: Path, theirs: Path) -> bool:
    if str(ours).casefold() == str(theirs).casefold():
        return True
    if ours.is_file() and theirs.is_file():
        return ours.samefile(theirs)
    short, long = sorted((ours.parts, theirs.parts), key=len)
    return bool(theirs.suffix) and long[-len(short) :] == short


def _lacking(
    runs: list[Planned], records: Sequence[Record], official: OfficialRuns
) -> list[Record]:
    """Return the official records of those runs on one split, and controls, that are not there."""

    def work(record: Record) -> tuple[object, ...]:
        model = record.model
        return record.table, model.plain_label, model.kind, model.version, model.arguments

    options = runs[0].options
    wanted = [
        (run.model, run.trials)
        for run in runs
        if not run.left_out
        and {*run.grid.inputs, *registered_inputs()}.isdisjoint(run.model.used_inputs())
    ]
    wanted += [(model, 0) for model in official.models(options) if model.control]
    found = filter(None, (official.of_model(model, trials, options) for model, trials in wanted))
    done = {work(record) for record in records if record.status == "finished"}
    return [record for record in found if work(record) not in done]


def _version(runs: Sequence[Planned], records: Sequence[Record]) -> int:
    """A section has one version of the metrics: the current one, if any of its runs has that."""
    wanted = defaultdict(set)
    for run in runs:
        wanted[run.label].add(run.options)
    versions = {
        record.metrics_version
        for record in records
        if not record.mistakes
        and any(_made_by(options, record) for options in wanted[record.model.plain_label])
    }
    return min(versions, key=current_first, default=METRICS_VERSION)


def _board(
    runs: list[Planned], records: Sequence[Record], official: Collection[str]
) -> Board | None:
    wanted = {run.label for run in runs}
    found = [
        record
        for record in records
        if (record.model.plain_label in wanted or record.model.control)
        and not record.mistakes
        and _made_by(runs[0].options, record)
    ]
    if not found:
        return None
    # The data may have changed between runs. The last run decides which ones are shown.
    last = ([record for record in found if record.model.plain_label in wanted] or found)[-1]
    found = [record for record in found if record.table == last.table]
    return make_boards(publishable(without_earlier_code(found, official)), official=official)[0]


def _panel(outline: Outline, runs: list[Planned], names: RunNames, board: Board | None) -> Panel:
    given = {label: figures for run in runs for label, figures in run.grid.published.items()}
    # A run that two grids share has one row, under the name of its variant if it is one.
    wanted = {run.label: run for run in reversed(runs)} | {r.label: r for r in runs if r.variant}
    entries = []
    chosen = {}
    for label in dict.fromkeys(run.label for run in runs):
        run = wanted[label]
        found = _entries(run, names.of(run), board, given.get(label) or given.get(run.variant))
        entries += found
        chosen[label] = min(found, key=lambda x: (not x.row, x.row and x.row.official))
    entries += [
        Entry(label, label, "published only", published=claim(None, figures))
        for label, figures in given.items()
        if label not in wanted and label not in {run.variant for run in runs}
    ]
    options = runs[0].options
    return Panel(
        options.dataset,
        options.protocol,
        board,
        tuple(entries),
        chosen[outline.baseline].label if outline.baseline in chosen else None,
        _sweeps(runs, names, chosen),
        (f"seed {options.seed}", *options.variations),
    )


def _entries(
    run: Planned, name: str, board: Board | None, figures: Mapping[str, float] | None
) -> list[Entry]:
    def paper(record: Record) -> Claim | None:
        # Among variants, what the model's paper reports would only be in the way.
        varied = run.variant or any(len(values) > 1 for values in run.grid.params.values())
        return claim(record, figures) if figures or not varied else None

    rows = {row.record.id: row for row in board.rows} if board else {}
    found = []
    for record in board.records if board else ():
        if record.model.plain_label == run.label:
            full = marked(f"{name}, {record.model.mark}" if record.model.mark else name, record)
            row = rows.get(record.id)
            found.append(Entry(record.label, full, record.status, record.error, row, paper(record)))
    if found:
        return found
    quoted = claim(None, figures)
    return [
        Entry(run.label, name, "skipped" if run.left_out else "missing", run.left_out, None, quoted)
    ]


def _sweeps(
    runs: list[Planned], names: RunNames, entries: Mapping[str, Entry]
) -> tuple[Sweep, ...]:
    """Two parameters of a grid make one sweep. Any further ones tell its sweeps apart."""
    sweeps: dict[tuple[str, tuple[str, ...]], Sweep] = {}
    for run in runs:
        axes = run.swept[:2]
        if axes and (row := entries[run.label].row):
            key = (names.of(run, without=axes), axes)
            point = tuple(run.settings[axis] for axis in axes)
            sweeps.setdefault(key, Sweep(*key)).points.append((point, row))
    return tuple(sweeps.values())


def _quoted_once(panels: list[Panel]) -> tuple[Panel, ...]:
    """Show a paper's figures under one split: on their own matrix, or else under the first."""

    def fit(entry: Entry) -> tuple[bool, bool]:
        own_matrix = bool(entry.row and entry.row.record.model.published_on_this_data)
        return bool(entry.published and not entry.published.obstacle), own_matrix

    quoting = defaultdict(list)
    for entry in (entry for panel in panels for entry in panel.entries):
        if entry.published:
            quoting[entry.label, *entry.published.metrics.items()].append(entry)
    kept = {id(max(entries, key=fit)) for entries in quoting.values()}

    def trimmed(panel: Panel) -> Panel:
        entries = (x if id(x) in kept else replace(x, published=None) for x in panel.entries)
        return replace(panel, entries=tuple(x for x in entries if x.is_run or x.published))

    return tuple(map(trimmed, panels))

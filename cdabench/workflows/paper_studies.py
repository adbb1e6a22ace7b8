"""The audits and case studies of a suite's paper. Their fits never reach a board or a ranking."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from cdabench.dataset.dataset import Dataset
from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.importing.loading import load_for_split
from cdabench.importing.matching.candidates import with_disease
from cdabench.protocols.options import DatasetLike
from cdabench.records.schema import Record
from cdabench.reports.labels import capital, heading, unnumbered
from cdabench.reports.sections import Study
from cdabench.reports.table import Cell, Column, Group, Line, Note, Table
from cdabench.rna import DEFAULT_KIND
from cdabench.runs.execution import Execution
from cdabench.suites.expansion import Planned, expand
from cdabench.suites.outline import DEFAULT_METRICS, STUDIES, outlines
from cdabench.suites.schema import Suite
from cdabench.text import cell
from cdabench.workflows.audit import audit_records, summary
from cdabench.workflows.predict.api import rank_candidates
from cdabench.workflows.predict.result import Candidate, Prediction

logger = logging.getLogger(__name__)
DISEASES = 3
TOP = 10


@dataclass(frozen=True)
class Subject:
    """A model and the data on which a section studies it.

    Attributes:
        source: the dataset as the suite names it, or under ``development`` its earlier part.
        databases: ``None`` stands for every other registered dataset.
    """

    title: str
    kind: str
    run: Planned
    source: DatasetLike
    dataset: Dataset
    inputs: dict[str, PathLike]
    diseases: Sequence[str] = ()
    databases: list[PathLike] | None = None

    @property
    def is_early(self) -> bool:
        """Whether no link from the cut-off on may be read."""
        return self.run.options.protocol == "development"


def plan_studies(suite: Suite, workspace: PathLike | None) -> list[Subject]:
    """List a suite's audits and case studies, one for each dataset. A mistake is raised now."""
    subjects: dict[tuple[str, str, str], Subject] = {}
    for outline in outlines(list(expand(suite))):
        for kind in (kind for kind in outline.tables if kind in STUDIES):
            for run in outline.subjects:
                subject = _subject(suite, outline.title, kind, run, workspace)
                subjects.setdefault((outline.title, kind, subject.dataset.fingerprint), subject)
    return list(subjects.values())


def _subject(
    suite: Suite, title: str, kind: str, run: Planned, workspace: PathLike | None
) -> Subject:
    grid = run.grid
    early = run.options.protocol == "development"
    chosen = {"dataset": run.options.dataset, "protocol": "5fold"}
    dataset = load_for_split(run.options.given if early else chosen, workspace)[1]
    source = dataset if early else run.options.dataset
    used = run.model.used_inputs()
    inputs: dict[str, PathLike] = {k: suite.folder / v for k, v in grid.inputs.items() if k in used}
    if kind == "audit":
        return Subject(title, kind, run, source, dataset, inputs)
    if dataset.rna != DEFAULT_KIND:
        raise InputError(
            f"Case studies are for circRNAs; {dataset.name} has {dataset.kind.plural}."
        )
    diseases = grid.diseases or DISEASES
    if isinstance(diseases, int):
        counts = np.bincount(dataset.links[:, 1])
        diseases = dataset.diseases[np.argsort(-counts, kind="stable")[:diseases]].tolist()
    else:
        for name in diseases:
            with_disease(dataset, name)
    databases = None if grid.databases is None else list(map(suite.located, grid.databases))
    # Other databases hold the later links too, so a confirmation would give those away.
    return Subject(title, kind, run, source, dataset, inputs, diseases, [] if early else databases)


def study_tables(
    subjects: Sequence[Subject],
    records: Sequence[Record],
    workspace: PathLike | None,
    execution: Execution,
) -> dict[str, list[Study]]:
    """Make the studies, by their section's title. A model with no finished run gets none."""
    finished = {(r.model.plain_label, r.split.protocol) for r in records if r.status == "finished"}
    studies = defaultdict(list)
    for subject in subjects:
        run = subject.run
        if (run.label, run.options.protocol) not in finished:
            logger.warning("%s lacks a table, as %s did not finish.", subject.title, run.label)
        elif subject.kind == "audit":
            studies[subject.title].append(_audit(subject, workspace, execution))
        else:
            studies[subject.title] += _cases(subject, workspace, execution)
    return studies


def _audit(subject: Subject, workspace: PathLike | None, execution: Execution) -> Study:
    run = subject.run
    audit = audit_records(
        run.model,
        subject.source,
        inputs=subject.inputs,
        seed=run.options.seed,
        workspace=workspace,
        **asdict(execution),
    )
    headings = {"mistake": "With a mistake", "rewired": "Null data", "control": "Controls"}
    lines = defaultdict(list)
    for row in audit.rows():
        name = row["condition"] if row["kind"] == "control" else capital(row["condition"])
        if row["error"]:
            name += f" ({row['status']})"
        cells = Cell(name), *(Cell(cell(row[metric])) for metric in DEFAULT_METRICS)
        lines[headings.get(row["kind"], "")].append(Line(cells))
    note = (
        "Means over five random folds. The runs with a mistake are wrong on purpose, to show how "
        "far each common mistake moves the figures. No other table uses them. Rewired links keep "
        "the number of links of every RNA and disease, and are otherwise random."
    )
    table = Table(
        unnumbered(subject.title),
        "audit",
        [Column("model", "Condition"), *(Column(x, heading(x)) for x in DEFAULT_METRICS)],
        [Group(*item) for item in lines.items()],
        caption=f"Audit of {run.label} on {subject.dataset.name}.",
        notes=[Note(note)],
    )
    return Study(table, summary(audit))


def _cases(subject: Subject, workspace: PathLike | None, execution: Execution) -> Iterator[Study]:
    run = subject.run
    for disease in subject.diseases:
        found = rank_candidates(
            run.model,
            subject.source,
            disease=disease,
            top=run.grid.top or TOP,
            databases=subject.databases,
            backtest=False,
            inputs=subject.inputs,
            seed=run.options.seed,
            device=execution.device,
            timeout=execution.timeout,
            workspace=workspace,
        )
        yield _case(subject, found)


def _case(subject: Subject, found: Prediction) -> Study:
    disease = found.candidates[0].disease
    label = subject.run.label
    notes = list(found.notes)
    if subject.is_early:
        notes.append("Under development, no other database is read, as it has later links too.")
    if any(candidate.tied > 1 for candidate in found.candidates):
        notes.append("A rank with = is tied.")
    titles = {"place": "Rank", "circrna": "circRNA", "gene": "Host gene", "evidence": "Reported in"}
    table = Table(
        unnumbered(subject.title),
        "cases",
        [Column(*item) for item in titles.items()],
        [Group("", [line for candidate in found.candidates for line in _lines(candidate)])],
        caption=f"The first {len(found.candidates)} new candidates of {label} for {disease}.",
        notes=list(map(Note, filter(None, [*notes, subject.run.model.caveat]))),
    )
    return Study(table, _confirmed(found, disease), tuple(found.confirmation.checked))


def _lines(candidate: Candidate) -> Iterator[Line]:
    """A candidate has a line for each database that reports it."""
    absent = "not checked" if candidate.confirmed is None else "unconfirmed"
    first, *others = list(map(str, candidate.reports)) or [absent]
    texts = (candidate.place, candidate.circrna, candidate.host_gene or cell(None), first)
    yield Line(tuple(map(Cell, texts)))
    for report in others:
        yield Line((Cell(), Cell(), Cell(), Cell(report)))


def _confirmed(found: Prediction, disease: str) -> str:
    count = len(found.candidates)
    if not found.shares:
        return f"The first {count} candidates for {disease} were not looked up in other databases."
    expected = {share.ranking: share.confirmed for share in found.shares[1:]}
    return (
        f"Other databases report {sum(bool(x.confirmed) for x in found.candidates)} of the first "
        f"{count} candidates for {disease}. Ranking by popularity would be expected to give "
        f"{expected['popularity']:.1f}, and chance {expected['chance']:.1f}."
    )

"""Writing the site of a leaderboard or of a suite: its pages, figures and downloads."""

import operator
import re
import tempfile
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from cdabench.files import PathLike, workspace_path
from cdabench.metrics.values import METRICS, RANKING_METRIC
from cdabench.protocols.mistakes import Mistake, describe
from cdabench.records.record_files import read_records
from cdabench.records.store import accepted_submissions, shipped_records, shipped_suites
from cdabench.reports import findings, provisos
from cdabench.reports.board import Board
from cdabench.reports.board_tables import EMPTY, board_columns
from cdabench.reports.figures import SUFFIXES, encode, ranks_figure
from cdabench.reports.figures.drawings import Drawing, board_figures, section_figures
from cdabench.reports.folder import publish
from cdabench.reports.formats import render_leaderboard
from cdabench.reports.labels import UniqueNames, capital, heading, p_value
from cdabench.reports.model_page import FIDELITY, inputs_text, parameter_row
from cdabench.reports.published import above_ceiling, claim
from cdabench.reports.rankings import rankings
from cdabench.reports.section_findings import section_verdict
from cdabench.reports.sections import SuiteReport
from cdabench.reports.site import cells
from cdabench.reports.site.contents import INDEX, Contents, SuitePage
from cdabench.reports.site.front import Front
from cdabench.reports.suite_report import suite_report
from cdabench.reports.suite_tables import section_tables
from cdabench.suites.schema import read_suite
from cdabench.text import cell, duration

AUDITS = "audits"
_TEMPLATES = files(__package__) / "templates"
_ASSETS = ("cdabench.css", "cdabench.js")
_DOWNLOADS = {"csv": "csv", "latex": "tex"}
_PIXELS_PER_INCH = 110
_MARKDOWN = MarkdownIt("js-default").disable("image")
"""HTML stays text under this preset, and without images a page requests nothing."""


def write_site(
    source: Sequence[Board] | SuiteReport,
    folder: PathLike,
    *,
    all_figures: bool = False,
    workspace: PathLike | None = None,
) -> Path:
    """Write the site of some boards or of a suite, and return the path of its first page.

    Official rows bring the shipped audits and reproductions with them. Other files in ``folder``
    stay as they are. If one is in the way, ``InputError`` is raised.
    """
    if isinstance(source, SuiteReport):
        site = Site(Contents([], [source], workspace=workspace), all_figures=True)
    else:
        official = any(row.official for board in source for row in board.rows)
        audited = shipped_records(AUDITS) if official else []
        audited += [run for found in accepted_submissions().values() for run in found.audit]
        audited += read_records(workspace_path(workspace) / AUDITS)
        contents = Contents(source, reproductions() if official else [], audited, workspace)
        site = Site(contents, all_figures)
        site.add_boards(source)
    site.add_other_pages()
    publish(site.files, Path(folder))
    return Path(folder, f"{INDEX}.html")


def reproductions() -> list[SuiteReport]:
    """Report the shipped suites that have titled sections, from their shipped records alone."""
    titled = (x for x in shipped_suites().values() if any(g.title for g in read_suite(x).grids))
    with tempfile.TemporaryDirectory() as empty:
        return [suite_report(path, workspace=empty) for path in titled]


@dataclass(frozen=True)
class Picture:
    """A figure as a page shows it. Its files are ``path`` with each of the ``suffixes``."""

    path: str
    title: str
    caption: str
    width: int
    height: int
    suffixes: tuple[str, ...]


class Site:
    """The ``files`` of a site. They are held in memory until all can be written."""

    def __init__(self, contents: Contents, all_figures: bool) -> None:
        self._contents = contents
        self._all_figures = all_figures
        self.files = {name: (_TEMPLATES / name).read_text("utf-8").encode() for name in _ASSETS}
        self._templates = Environment(
            loader=PackageLoader(__package__),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )
        filters = (cell, duration, p_value, heading, capital, describe)
        self._templates.filters.update({f.__name__: f for f in filters}, prose=_prose, cited=_cited)
        self._templates.tests["contains"] = operator.contains
        functions = (above_ceiling, board_columns, claim, inputs_text, parameter_row)
        self._templates.globals.update(
            {function.__name__: function for function in functions},
            FIDELITY=FIDELITY,
            RANKING_METRIC=RANKING_METRIC,
            cells=cells,
            findings=findings,
            provisos=provisos,
            site=contents,
            terms=glossary(),
        )

    def add_boards(self, boards: Sequence[Board]) -> None:
        """Add the front page, the list of boards, and a page for each board."""
        everything = self._downloads("results", boards)
        self._page(
            INDEX, "front.html", front=Front(self._contents), empty=EMPTY, download=everything
        )
        own = [page for page in self._contents.boards if not all(x.official for x in page.rows)]
        diagrams = []
        caption = "Mean rank by matched AUC. A bar joins models that cannot be told apart."
        stems = UniqueNames()
        for ranking in rankings(boards):
            notes = provisos.provisos(row.record for row in ranking.rows)
            draw = partial(ranks_figure, ranking.means, notes)
            drawing = Drawing("ranks", "Critical-difference diagram", caption, draw)
            has_own = not all(row.official for row in ranking.rows)
            pictures = self._pictures(stems.new(ranking.title), [drawing], for_print=has_own)
            diagrams.append((ranking, pictures))
        self._page("boards", "boards.html", diagrams=diagrams, download=everything)
        for page in self._contents.boards:
            pictures = self._pictures(page.slug, board_figures(page), for_print=page in own)
            download = self._downloads(page.slug, [page])
            self._page(page.slug, "board.html", board=page, pictures=pictures, download=download)

    def add_other_pages(self) -> None:
        """Add the glossary, and the pages of the suites, models and datasets."""
        for suite in self._contents.suites:
            self._add_suite(suite)
        self._page("glossary", "glossary.html")
        self._page("models", "models.html")
        for model in self._contents.models.values():
            self._page(model.slug, "model.html", model=model)
        for dataset in self._contents.datasets.values():
            self._page(dataset.slug, "dataset.html", dataset=dataset)

    def _add_suite(self, suite: SuitePage) -> None:
        """Without ``all_figures``, each section has only its main figure."""
        alone = suite.slug == INDEX
        sections = []
        for section in suite.report.sections:
            slug = self._contents.slugs.new(section.title)
            drawings = section_figures(section)[: None if self._all_figures else 1]
            pictures = self._pictures(slug if alone else f"{suite.slug}.{slug}", drawings)
            verdict = " ".join(section_verdict(section))
            sections.append((section.title, slug, verdict, section_tables(section), pictures))
        download = self._downloads("results" if alone else suite.slug, suite.report)
        self._page(suite.slug, "suite.html", suite=suite, sections=sections, download=download)

    def _page(self, slug: str, template: str, **context: Any) -> None:
        self.files[f"{slug}.html"] = self._templates.get_template(template).render(context).encode()

    def _downloads(self, name: str, source: Sequence[Board] | SuiteReport) -> str:
        """Add tables as CSV and LaTeX, and return the files' common name."""
        for form, suffix in _DOWNLOADS.items():
            self.files[f"{name}.{suffix}"] = render_leaderboard(source, form).encode()
        return name

    def _pictures(
        self, stem: str, drawings: Iterable[Drawing], *, for_print: bool = False
    ) -> list[Picture]:
        """Add the figures that can be drawn: as SVG, and ``for_print`` in the slower formats."""
        suffixes = SUFFIXES if for_print or self._all_figures else ("svg",)
        pictures = []
        for drawing in drawings:
            if (figure := drawing.draw()) is None:
                continue
            path = f"figures/{stem}.{drawing.name}"
            self.files |= {f"{path}.{suffix}": encode(figure, suffix) for suffix in suffixes}
            width, height = (round(side * _PIXELS_PER_INCH) for side in figure.get_size_inches())
            pictures.append(Picture(path, drawing.title, drawing.caption, width, height, suffixes))
        return pictures


@dataclass(frozen=True)
class Term:
    """A definition in the glossary. ``key`` is a metric's name in commands and downloads."""

    section: str
    title: str
    text: str
    key: str = ""


def glossary() -> dict[str, Term]:
    """Return every term by its anchor."""
    titles = {name: heading(name) for name in METRICS}
    titles |= {mistake: capital(describe((mistake,))) for mistake in Mistake}
    found = {}
    for section, entries in tomllib.loads(
        (_TEMPLATES / "glossary.toml").read_text("utf-8")
    ).items():
        for key, entry in entries.items():
            title, text = (titles.get(key, key), entry) if isinstance(entry, str) else entry
            found[key] = Term(section, title, text, key if key in METRICS else "")
    return found


def _prose(text: str) -> Markup:
    """Render a docstring, with its headings below the page's own."""
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        if token.type.startswith("heading"):
            token.tag = "h3"
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _cited(text: str) -> Markup:
    """Make each DOI in a citation a link."""
    parts = re.split(r"doi:(10\.\S*[^\s.,;])", text)
    link = Markup('<a href="https://doi.org/{}">doi:{}</a>')
    return Markup().join(link.format(quote(x), x) if at % 2 else x for at, x in enumerate(parts))

"""Collecting a site's pages, figures and downloads."""

from __future__ import annotations

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup
from matplotlib.figure import Figure

from cdabench.metrics.values import RANKING_METRIC
from cdabench.reports import words
from cdabench.reports.board import Table, above_ceiling
from cdabench.reports.figures import SUFFIXES, encode
from cdabench.reports.formats import render_leaderboard
from cdabench.reports.headings import capital, heading
from cdabench.reports.model_page import FIDELITY, inputs_text, parameter_row
from cdabench.reports.published import claim
from cdabench.reports.render import p_value
from cdabench.reports.site import cells, glossary
from cdabench.reports.site.contents import INDEX, Contents
from cdabench.reports.site.folder import publish
from cdabench.reports.site.subjects import IMPLEMENTATIONS
from cdabench.text import cell, duration

if TYPE_CHECKING:
    from cdabench.reports.suites.report import SuiteReport

_ASSETS = ("cdabench.css", "cdabench.js")
_DOWNLOADS = {"csv": "csv", "latex": "tex"}
_PIXELS_PER_INCH = 110
_MARKDOWN = MarkdownIt("js-default").disable("image")
"""HTML stays text under this preset, and without images a page requests nothing."""


@dataclass(frozen=True)
class Picture:
    """A figure as a page shows it. Its files are ``path`` with each of the ``suffixes``."""

    path: str
    title: str
    caption: str
    width: int
    height: int
    suffixes: tuple[str, ...]


def _prose(text: str) -> Markup:
    """Render a docstring, with its headings below the page's own."""
    tokens = _MARKDOWN.parse(text)
    for token in (each for each in tokens if each.type.startswith("heading")):
        token.tag = "h3"
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _cited(text: str) -> Markup:
    """Make each DOI in a citation a link."""
    parts = re.split(r"doi:(10\.\S*[^\s.,;])", text)
    link = Markup('<a href="https://doi.org/{}">doi:{}</a>')
    return Markup().join(link.format(quote(x), x) if at % 2 else x for at, x in enumerate(parts))


class Site:
    """The files of a site. They are held in memory until all can be written."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        folder = files(__package__) / "templates"
        self._files = {name: (folder / name).read_text("utf-8").encode() for name in _ASSETS}
        self._templates = Environment(
            loader=PackageLoader(__package__),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )
        filters = (cell, duration, p_value, heading, capital)
        self._templates.filters.update(
            {each.__name__: each for each in filters}, prose=_prose, cited=_cited
        )
        self._templates.tests["contains"] = operator.contains
        functions = (above_ceiling, claim, inputs_text, parameter_row)
        self._templates.globals.update(
            {each.__name__: each for each in functions},
            FIDELITY=FIDELITY,
            IMPLEMENTATIONS=IMPLEMENTATIONS,
            RANKING_METRIC=RANKING_METRIC,
            cells=cells,
            site=contents,
            terms=glossary.terms(),
            words=words,
        )

    def page(self, slug: str, template: str, **context: Any) -> None:
        """Add a page."""
        text = self._templates.get_template(template).render(context)
        self._files[f"{slug}.html"] = text.encode()

    def downloads(self, name: str, source: Sequence[Table] | SuiteReport) -> str:
        """Add tables as CSV and LaTeX, and return the files' common name."""
        for form, suffix in _DOWNLOADS.items():
            self._files[f"{name}.{suffix}"] = render_leaderboard(source, form).encode()
        return name

    def picture(
        self, name: str, figure: Figure | None, title: str, caption: str, *, for_print: bool
    ) -> Picture | None:
        """Add a figure, if there is one: as SVG, and ``for_print`` in the slower formats too."""
        if figure is None:
            return None
        path, suffixes = f"figures/{name}", SUFFIXES if for_print else ("svg",)
        self._files |= {f"{path}.{suffix}": encode(figure, suffix) for suffix in suffixes}
        width, height = (round(side * _PIXELS_PER_INCH) for side in figure.get_size_inches())
        return Picture(path, title, caption, width, height, suffixes)

    def write(self, folder: Path) -> Path:
        """Add the pages that every site has, write all files, and return the first page's path."""
        self.page(glossary.PAGE, "glossary.html")
        self.page("models", "models.html")
        for model in self.contents.models.values():
            self.page(model.slug, "model.html", model=model)
        for dataset in self.contents.datasets.values():
            self.page(dataset.slug, "dataset.html", dataset=dataset)
        publish(self._files, folder)
        return folder / f"{INDEX}.html"

"""A suite's report as a page, with a section for each title: alone, or as part of a site."""

import tempfile
from pathlib import Path

from cdabench.files import PathLike
from cdabench.records.store import shipped_suites
from cdabench.reports.figures.sections import section_figures
from cdabench.reports.site.builder import Site
from cdabench.reports.site.contents import INDEX, Contents, SuitePage
from cdabench.reports.suites.report import SuiteReport, suite_report
from cdabench.reports.suites.tables import section_tables
from cdabench.reports.suites.verdicts import verdict
from cdabench.suites.schema import read_suite


def write_suite_site(
    report: SuiteReport, folder: PathLike, *, workspace: PathLike | None = None
) -> Path:
    """Write the site of a suite's report, and return the path of its page. See ``write_site``."""
    site = Site(Contents([], [report], workspace=workspace))
    add_suite(site, site.contents.suites[0], whole=True)
    return site.write(Path(folder))


def reproductions() -> list[SuiteReport]:
    """Report the shipped suites that have titled sections, from their shipped records alone."""
    titled = (x for x in shipped_suites().values() if any(g.title for g in read_suite(x).grids))
    with tempfile.TemporaryDirectory() as empty:
        return [suite_report(path, workspace=empty) for path in titled]


def add_suite(site: Site, suite: SuitePage, *, whole: bool) -> None:
    """Add a suite's page. Unless ``whole``, each section has only its main figures, as SVG."""
    alone = suite.slug == INDEX
    sections = []
    for section in suite.report.sections:
        slug = site.contents.slug(section.title)
        stem = slug if alone else f"{suite.slug}.{slug}"
        pictures = [
            site.picture(f"{stem}.{x.name}", x.draw(), x.title, x.caption, for_print=whole)
            for x in section_figures(section)
            if whole or x.main
        ]
        sections.append((section.title, slug, verdict(section), section_tables(section), pictures))
    download = site.downloads("results" if alone else suite.slug, suite.report)
    site.page(suite.slug, "suite.html", suite=suite, sections=sections, download=download)

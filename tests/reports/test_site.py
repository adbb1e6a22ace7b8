"""The site, driven in a real browser."""

import csv
import os
import re
import shlex
import shutil
from contextlib import contextmanager
from html import unescape
from urllib.parse import urlparse

import pytest
from playwright.sync_api import expect, sync_playwright

import cdabench
from cdabench.metrics.values import METRICS
from cdabench.protocols.mistakes import Mistake
from cdabench.protocols.splitters import PROTOCOLS
from cdabench.records.record_files import write_record
from cdabench.records.store import official_records, shipped_records
from cdabench.reports import findings
from cdabench.reports.board import make_boards
from cdabench.reports.section_findings import section_verdict
from cdabench.reports.site.builder import glossary, write_site
from cdabench.reports.suite_report import suite_report
from published_records import HOSTILE, copy

ODD_DATASET = "../<b>=odd|$x$"
FIRST, ODD = "5fold-first.html", "5fold-b-odd-x.html"
CAVEAT = "best is ours, and saw these links."
A4 = 688
"""The printed width of a page, in CSS pixels."""


def changed(record, **fields):
    return record.model_copy(update=fields)


@pytest.fixture(scope="module")
def tables():
    here = {"dataset": "first"}
    paper = {"published": {"auc": 0.96}, "published_on_this_data": True, "published_as_5fold": True}
    best = copy("best", skill=0.8, seconds=9, caveat=CAVEAT, **paper, **here)
    facts = best.split.facts | {"ceiling": 0.91}
    slow = copy("slow", skill=0.7, seconds=120, inputs=("semantics",), reduced="Half.", **here)
    records = [
        slow,
        best,
        copy("fast", skill=0.5, seconds=0.02, fidelity="authors' code", **here),
        changed(copy("foreign", skill=0.6, elsewhere=True, **here), folds=()),
        copy("needy", error="It needs sequences.", **here),
        changed(copy("broken", error="ZeroDivisionError: by zero", **here), status="failed"),
        copy("null-orphan", seconds=1, **here),
        copy("null-random", seconds=0.001, **here),
    ]
    records = [changed(each, split=changed(each.split, facts=facts)) for each in records]
    records += [
        copy("best", skill=0.9, dataset=ODD_DATASET, caveat=CAVEAT, published={"auc": 0.96}),
        copy("fast", skill=0.3, dataset=ODD_DATASET),
        copy("slow", error=HOSTILE[0], dataset=ODD_DATASET),
        *(copy(name, skill=0.6, dataset=ODD_DATASET, caveat=name) for name in HOSTILE),
        changed(copy("fast", skill=0.55, **here), metrics_version=1),
    ]
    return make_boards(records, official={slow.id})


@pytest.fixture(scope="module")
def site(tables, tmp_path_factory):
    """The site of those tables, with an audit from the workspace and nothing that is shipped."""
    runs = tmp_path_factory.mktemp("runs")
    aucs = {(): 0.55, (Mistake.SIMILARITIES,): 0.95, (Mistake.FILE_ORDER,): 0.56}
    for mistakes, auc in aucs.items():
        record = copy("best", auc=auc, dataset="first", published={"auc": 0.96})
        write_record(changed(record, mistakes=mistakes), runs / "audits")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("cdabench.reports.site.builder.reproductions", list)
        patch.setattr("cdabench.reports.site.builder.shipped_records", lambda _: [])
        patch.setattr("cdabench.reports.site.builder.SUFFIXES", ("svg",))
        return write_site(tables, tmp_path_factory.mktemp("around") / "site", workspace=runs).parent


@pytest.fixture(scope="module")
def official(tmp_path_factory):
    folder = tmp_path_factory.mktemp("official")
    tables = cdabench.leaderboard_tables(workspace=folder)
    return cdabench.write_leaderboard(tables, folder / "site", "html", workspace=folder).parent


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(permissions=["clipboard-read", "clipboard-write"])


@pytest.fixture
def page(tab, site):
    """The first board. Whatever a test does, nothing may be logged, fail or leave the disk."""
    problems, addresses = [], []
    listeners = dict.fromkeys(
        ("console", "pageerror", "requestfailed"), lambda x: problems.append(x)
    )
    listeners["request"] = lambda request: addresses.append(request.url)
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1280, "height": 900})
    tab.goto((site / FIRST).as_uri())
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert problems == []
    assert {urlparse(address).scheme for address in addresses} == {"file"}


@contextmanager
def printed(page):
    page.set_viewport_size({"width": A4, "height": 900})
    page.emulate_media(media="print")
    try:
        yield
    finally:
        page.emulate_media(media="screen")


def follow(link):
    link.first.click()
    link.page.wait_for_load_state()


def names(page, body="tbody"):
    rows = page.locator(f"{body} tr.run:visible")
    return rows.evaluate_all("rows => rows.map(row => row.dataset.name)")


def row(page, name):
    return page.locator(f"tr[data-name='{name}']")


def sort_by(page, column):
    page.get_by_role("button", name=column, exact=True).click()


def cells(rows):
    return rows.evaluate_all("rows => rows.map(r => [...r.cells].map(c => c.textContent.trim()))")


def test_columns_sort_by_value_with_gaps_last_and_controls_apart(page):
    foreign = "foreign [elsewhere]"
    assert names(page, ".models") == ["best", "slow", foreign, "fast"]
    sort_by(page, "CPU time")
    others = ["null-random", "null-orphan", "broken", "needy"]
    assert names(page) == ["fast", "best", "slow", foreign, *others]
    sort_by(page, "CPU time")
    assert names(page, ".models") == ["slow", "best", "fast", foreign]
    expect(page.locator("[aria-sort] button")).to_have_text(["CPU time"])
    expect(page.locator("[aria-sort]")).to_have_attribute("aria-sort", "descending")
    sort_by(page, "Model")
    assert names(page, ".models") == ["best", "fast", foreign, "slow"]


def test_the_filter_takes_any_of_the_names_and_whole_phrases(page):
    everything, controls = names(page), ["null-orphan", "null-random"]
    for query, expected in {
        "ORPH": ["null-orphan"],
        "fast, slow": ["slow", "fast"],
        "semantics": ["slow"],
        "official": ["slow"],
        "own model": ["best", "foreign [elsewhere]", "fast"],
        "controls": controls,
        "no side inputs best slow": ["best"],
        "cannot be told from chance, model": ["fast"],
        "left out": ["broken", "needy"],
        "failed skipped": ["broken", "needy"],
        "failed": ["broken"],
        "(": [],
    }.items():
        page.get_by_label("Filter", exact=True).fill(query)
        assert names(page) == expected, query
        expect(page.get_by_role("status")).to_have_text(f"{len(expected)} of 8 rows")
    page.get_by_label("Filter", exact=True).fill("")
    for expected in (controls, everything):
        page.get_by_role("button", name="control", exact=True).click()
        assert names(page) == expected


def test_reload_and_back_keep_the_sort_and_the_filter(page):
    sort_by(page, "CPU time")
    page.get_by_label("Filter", exact=True).fill("slow fast")
    page.reload()
    assert names(page) == ["fast", "slow"]
    follow(page.get_by_role("link", name="slow"))
    page.go_back()
    assert names(page) == ["fast", "slow"]
    expect(page.get_by_label("Filter", exact=True)).to_have_value("slow fast")


def test_a_row_opens_its_command_which_follows_it_and_is_copied_from_a_file(page):
    command = page.locator(".command code:visible")
    expect(command).to_have_count(0)
    row(page, "best").locator(".main").click()
    expected = "cdabench run --model best --dataset first --protocol 5fold"
    expect(command).to_have_text(expected)
    button = page.locator(".copy:visible")
    button.click()
    expect(button).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == expected
    sort_by(page, "CPU time")
    expect(page.locator("tr[data-name=best] + tr code")).to_have_text(expected)
    expect(button).to_have_text("Copy")
    page.get_by_label("Filter", exact=True).fill("broken")
    expect(command).to_have_count(0)
    page.get_by_role("button", name="Details of broken").press("Enter")
    expect(command).to_contain_text("--model broken")


def test_a_board_shows_each_rows_figures_and_what_is_left_out(page, tables):
    (table,) = (each for each in tables if each.tested == 4)
    assert page.locator(".findings li").all_text_contents() == findings.findings(table)
    slow = table.models[1]
    spans = [
        f"{x.value:.3f} {x.low:.3f}-{x.high:.3f}" for x in (slow.estimate, slow.warm, slow.cold)
    ]
    (shown,) = cells(row(page, "slow"))
    assert shown[2:7] == [str(slow.tier), *spans, "shows skill"]
    assert shown[-3:] == ["semantics", "2.0 min", "official"]
    expect(row(page, "slow")).to_contain_text("reduced")
    expect(row(page, "best")).to_contain_text(re.compile(r"0\.960 ceiling 0\.910.*own", re.DOTALL))
    expect(row(page, "fast")).to_contain_text("rewritten")
    expect(row(page, "needy")).to_contain_text("skipped: It needs sequences.")
    expect(row(page, "broken")).to_contain_text("failed: ZeroDivisionError: by zero")
    assert page.locator("#not-run a").all_text_contents() == sorted(HOSTILE)


def test_a_boards_download_holds_that_board_with_the_time_that_it_shows(page, site):
    name = page.get_by_role("link", name="CSV").get_attribute("href")
    rows = list(csv.DictReader((site / name).read_text("utf-8").splitlines()))
    assert [each["label"] for each in rows] == names(page)
    assert float(rows[1]["cpu_seconds"]) == 120 != float(rows[1]["seconds"])


def test_a_published_figure_leads_to_its_board_and_its_audit(page, site):
    page.goto((site / ODD).as_uri())
    page.get_by_role("button", name="Details of best").click()
    detail = page.locator(".detail:visible")
    expect(detail.get_by_role("link", name="first under 5fold")).to_have_attribute("href", FIRST)
    expect(detail).to_contain_text("leak, similarities from the full matrix, lifts it to 0.950")
    follow(detail.get_by_role("link", name="See the audit"))
    assert cells(page.locator("#audit tbody tr"))[:3] == [
        ["No mistake", "0.550"],
        ["Similarities from the full matrix", "0.950 +0.400"],
        ["File's row order kept", "0.560 +0.010"],
    ]


def test_the_front_page_has_one_table_of_all_boards_and_old_metrics_apart(page, site):
    page.goto((site / "index.html").as_uri())
    current, old = (cells(each.locator("tr.run")) for each in page.locator("#skill table").all())
    assert current[0] == ["best†", "0.900 above chance", "0.800 shows skill"]
    assert ["fast", "0.300 below chance", "0.500"] in current
    assert ["broken", "not run", "failed"] in current
    assert [name for name, _ in old] == ["fast"]
    expect(page.locator("#skill thead").last).to_contain_text("outdated: release 0.1.0")


def test_cards_give_the_boards_own_verdict(page, site, tables):
    page.goto((site / "boards.html").as_uri())
    cards = [each.locator("p").all_text_contents()[1:] for each in page.locator(".cards li").all()]
    caveats = {CAVEAT, *HOSTILE}
    expected = (
        [text for text in findings.summary(board) if text not in caveats] for board in tables
    )
    assert sorted([text for text in card if text not in caveats] for card in cards) == sorted(
        expected
    )
    assert sum(CAVEAT in card for card in cards) == 2


def test_a_caveat_is_on_every_page_that_names_its_model(site, official):
    ours = cdabench.get_model("circrank").caveat
    for folder, link, caveat in ((site, "model-best", CAVEAT), (official, "model-circrank", ours)):
        texts = {path.name: unescape(path.read_text("utf-8")) for path in folder.glob("*.html")}
        naming = {name: text for name, text in texts.items() if f'"{link}.html' in text}
        naming["own"] = texts[f"{link}.html"]
        visible = {k: re.sub("<[^>]*>", "", v.split('id="not-run"')[0]) for k, v in naming.items()}
        claims = {name: text for name, text in visible.items() if link[6:] in text}
        assert len(claims) > 3
        assert [name for name, text in claims.items() if caveat not in text] == []


def test_names_stay_text_in_pages_commands_and_file_names(page, site):
    page.goto((site / "index.html").as_uri())
    assert page.get_by_role("link", name="skipped").first.get_attribute("title") == HOSTILE[0]
    page.goto((site / ODD).as_uri())
    assert set(HOSTILE) < set(names(page))
    expect(page.locator("h1")).to_contain_text(ODD_DATASET)
    commands = [shlex.split(each) for each in page.locator(".command code").all_text_contents()]
    assert set(HOSTILE) < {command[3] for command in commands}
    assert list(site.parent.iterdir()) == [site]
    texts = "".join(path.read_text("utf-8") for path in site.glob("*.html"))
    assert HOSTILE[0] not in texts
    assert ODD_DATASET not in texts


def test_every_link_leads_somewhere_and_every_file_is_linked(site, official):
    for folder in (site, official):
        texts = {path.name: path.read_text("utf-8") for path in folder.glob("*.html")}
        ids = {name: re.findall(r' id="([^"]*)"', text) for name, text in texts.items()}
        assert [name for name, each in ids.items() if len(each) != len(set(each))] == []
        linked = set()
        for name, text in texts.items():
            assert not re.search(r"\bNone\b(?! of)|\bnan\b", re.sub("<[^>]*>", " ", text)), name
            for address in set(re.findall(r' (?:href|src)="(?!data:|https://doi)([^"]*)"', text)):
                file, _, anchor = address.partition("#")
                assert not anchor or anchor in ids[file or name], (name, address)
                linked.add(file or name)
        assert linked == {x.relative_to(folder).as_posix() for x in folder.rglob("[!.]*.*")}


def test_the_glossary_defines_every_metric_protocol_and_mistake():
    assert {*METRICS, *PROTOCOLS, *Mistake} <= glossary().keys()


def test_pages_fit_a_phone_and_tables_fit_on_paper(page, site, official):
    kinds = ("index", "boards", "glossary", "5fold-circr2disease*", "model-mhda", "suite-mhda*")
    paths = [min(official.glob(f"{each}.html")) for each in kinds] + [site / ODD, site / FIRST]
    edges = "all => all.map(each => each.getBoundingClientRect().right)"
    for path in paths:
        page.set_viewport_size({"width": 360, "height": 700})
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path.name
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
        with printed(page):
            assert max(page.locator("table, img, main").evaluate_all(edges)) <= A4, path.name


def test_on_a_phone_the_pinned_names_hide_no_focused_heading(page):
    page.set_viewport_size({"width": 390, "height": 700})
    pinned = page.locator("thead .name")
    page.get_by_role("button", name="Source", exact=True).focus()
    while (focused := page.locator(":focus")).text_content() != "Model":
        box = pinned.bounding_box()
        assert box["x"] >= 0
        assert focused.bounding_box()["x"] >= box["x"] + box["width"] - 1
        page.keyboard.press("Shift+Tab")


@pytest.mark.parametrize("width", [390, 1400])
def test_headings_stay_in_view_beside_the_last_row(page, width):
    page.set_viewport_size({"width": width, "height": 400})
    expect(page.locator(".fits")).to_have_count(int(width > 1000))
    page.locator(".scroll").evaluate("x => { x.scrollTop = 1e4; x.scrollIntoView(false) }")
    expect(row(page, "best")).not_to_be_in_viewport()
    expect(page.locator("thead .name")).to_be_in_viewport()


def test_escape_closes_the_menu(page):
    page.locator(".menu summary").click()
    expect(page.get_by_role("link", name="All boards")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("link", name="All boards")).to_be_hidden()


def test_commands_show_without_javascript(browser, site):
    page = browser.new_page(java_script_enabled=False)
    page.goto((site / FIRST).as_uri())
    assert page.locator(".command code").first.is_visible()


def test_a_reader_finds_why_mhdas_figures_differ(page, official):
    aucs = {
        each.mistakes: each.mean("auc")
        for each in shipped_records("audits")
        if (each.label, each.dataset.name) == ("mhda", "circr2disease")
    }
    page.goto((official / "index.html").as_uri())
    expect(page.locator("#finding")).to_contain_text(f"0.963 → {aucs[()]:.3f}")
    follow(page.get_by_role("link", name="Why do they differ?"))
    expect(page.locator("h1")).to_have_text("mhda")
    leak = f"leak, similarities from the full matrix, lifts it to {aucs[Mistake.SIMILARITIES,]:.3f}"
    expect(page.locator("#published")).to_contain_text(leak)
    expect(page.locator("#published")).to_contain_text("not how the paper got its figure")


def test_a_reader_finds_what_gatcl2cd_is_and_how_it_does_everywhere(page, official):
    page.goto((official / "index.html").as_uri())
    follow(page.get_by_role("link", name="gatcl2cd"))
    about = cdabench.describe_model("gatcl2cd")
    for text in (about["summary"], about["citation"], "not that program itself"):
        expect(page.locator("main")).to_contain_text(text)
    shown = page.locator("#results .main").evaluate_all("x => x.map(cell => +cell.dataset.value)")
    runs = [x for x in official_records() if x.model.name == "gatcl2cd" and x.status == "finished"]
    assert sorted(shown) == pytest.approx(sorted(x.mean("matched_auc") for x in runs), abs=1e-5)
    follow(page.locator("#results").get_by_role("link", name="Matched AUC"))
    expect(page.locator(":target + dd")).to_contain_text("which circRNA goes with which disease")


def test_a_reader_finds_whether_an_ablation_matters(page, official):
    page.goto((official / "index.html").as_uri())
    follow(page.get_by_role("link", name="mhda-paper"))
    (section,) = (x for x in suite_report("mhda-paper").sections if "decoders" in x.title)
    follow(page.get_by_role("link", name=section.title))
    expect(page.locator(":target .findings")).to_have_text(" ".join(section_verdict(section)))
    for text in ("Δ AUC", "(baseline)", "null-orphan"):
        expect(page.locator(":target")).to_contain_text(text)


def test_a_suite_alone_is_a_site_whose_names_stay_in_view(page, tmp_path, workspace):
    write_record(copy("gip-rls"), workspace / "records")
    suite = tmp_path / "paper.toml"
    suite.write_text(
        f"datasets = 'demo'\n[[grid]]\ntitle = '{HOSTILE[0]}'\nmodels = 'gip-rls'\n"
        "figures = 'roc'\npublished = { gip-rls = { auc = 0.961 } }\n"
        "[[grid]]\ntitle = 'Index'\nmodels = 'rwr'"
    )
    page.set_viewport_size({"width": 390, "height": 700})
    report = suite_report(suite, official=False)
    page.goto(cdabench.write_leaderboard(report, tmp_path / "out", "html").as_uri())
    expect(page.locator("h2")).to_have_text([HOSTILE[0], "Index"])
    first, second = page.locator("section").all()
    expect(first.locator("tr.fold")).to_have_count(5)
    expect(first.locator("tr.paper")).to_contain_text("0.961")
    expect(first.locator(".files a")).to_have_text(["SVG", "PDF", "PNG"])
    expect(second.locator("tbody")).to_contain_text("missing")
    first.locator(".scroll").evaluate("x => { x.scrollIntoView(); x.scrollLeft = 1e4 }")
    for label in first.locator("tbody .name").all():
        expect(label).to_be_in_viewport(ratio=0.99)
    first.get_by_role("button", name="Details of gip-rls").click()
    expect(first.locator(".command code:visible")).to_contain_text("--model gip-rls")
    follow(first.get_by_role("link", name="gip-rls", exact=True))
    expect(page.locator(".lead")).to_have_text(cdabench.describe_model("gip-rls")["summary"])

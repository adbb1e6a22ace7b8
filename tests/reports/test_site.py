"""The site, driven in a real browser."""

import os
import shlex
import shutil
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect, sync_playwright

import cdabench
from cdabench.records.store import write_record
from cdabench.reports import words
from cdabench.reports.board import make_tables
from cdabench.reports.site import write_site
from cdabench.reports.suites.report import suite_report
from published_records import HOSTILE, copy

ODD_DATASET = "../<b>=odd|$x$"


@pytest.fixture(scope="module")
def tables():
    here = {"dataset": "first"}
    official = copy("slow", skill=0.7, seconds=120, inputs=("semantics",), **here)
    records = [
        official,
        copy("best", skill=0.8, seconds=9, published={"auc": 0.96}, **here),
        copy("fast", skill=0.5, seconds=0.02, **here),
        copy("foreign", skill=0.6, elsewhere=True, **here).model_copy(update={"folds": ()}),
        copy("needy", error="It needs sequences.", **here),
        copy("null-orphan", seconds=1, **here),
        copy("null-random", seconds=0.001, **here),
        copy("best", skill=0.9, dataset=ODD_DATASET),
        copy("fast", skill=0.3, dataset=ODD_DATASET),
        copy("slow", error=HOSTILE[0], dataset=ODD_DATASET),
        *(copy(name, skill=0.6, dataset=ODD_DATASET) for name in HOSTILE),
    ]
    return make_tables(records, official={official.id})


@pytest.fixture(scope="module")
def index(tables, tmp_path_factory):
    return write_site(tables, tmp_path_factory.mktemp("around") / "site")


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def page(tab, index):
    """The overview. Whatever a test does, nothing may be logged, fail or leave the disk."""
    problems, addresses = [], []
    listeners = dict.fromkeys(
        ("console", "pageerror", "requestfailed"), lambda x: problems.append(x)
    )
    listeners["request"] = lambda request: addresses.append(request.url)
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1280, "height": 900})
    tab.goto(index.as_uri())
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert problems == []
    assert {urlparse(address).scheme for address in addresses} == {"file"}


def visit(page, dataset):
    page.locator(".cards").get_by_role("link", name=dataset).click()
    page.wait_for_load_state()


def names(page, body="tbody"):
    return page.locator(f"{body} tr.run:visible .name").all_text_contents()


def sort_by(page, column):
    page.get_by_role("button", name=column, exact=True).click()


def test_columns_sort_by_value_with_gaps_last_and_controls_apart(page):
    visit(page, "first")
    foreign = "foreign [elsewhere]"
    assert names(page, ".models") == ["best", "slow", foreign, "fast"]
    sort_by(page, "Time")
    assert names(page) == ["fast", "best", "slow", foreign, "null-random", "null-orphan", "needy"]
    sort_by(page, "Time")
    assert names(page, ".models") == ["slow", "best", "fast", foreign]
    expect(page.locator("[aria-sort]")).to_have_text(["Time"])
    expect(page.locator("[aria-sort]")).to_have_attribute("aria-sort", "descending")
    sort_by(page, "Model")
    assert names(page, ".models") == ["best", "fast", foreign, "slow"]


def test_the_filter_finds_names_inputs_and_sources(page):
    visit(page, "first")
    everything = names(page)
    for query, expected in {
        "NULL orph": ["null-orphan"],
        "semantics": ["slow"],
        "official": ["slow"],
        "skipped": ["needy"],
        "(": [],
    }.items():
        page.get_by_label("Filter").fill(query)
        assert names(page) == expected
        expect(page.get_by_role("status")).to_have_text(f"{len(expected)} of 7 runs")
    page.get_by_label("Filter").fill("")
    assert names(page) == everything


def test_a_row_opens_its_command_which_follows_it(page):
    visit(page, "first")
    command = page.locator(".command code:visible")
    expect(command).to_have_count(0)
    page.get_by_role("cell", name="0.800", exact=True).click()
    expected = "cdabench run --model best --dataset first --protocol 5fold"
    expect(command).to_have_text(expected)
    expect(page.get_by_text("not comparable: another matrix")).to_be_visible()
    page.get_by_role("button", name="Copy").click()
    assert page.evaluate("getSelection().toString()") == expected
    sort_by(page, "Time")
    expect(page.locator("tr.run:has-text('best') + tr code")).to_have_text(expected)
    page.get_by_label("Filter").fill("fast")
    expect(command).to_have_count(0)
    page.get_by_role("button", name="fast").press("Enter")
    expect(command).to_contain_text("--model fast")


def test_a_board_states_its_findings_and_what_is_left_out(page, tables):
    visit(page, "first")
    assert page.locator(".findings li").all_text_contents() == words.findings(tables[1])
    expect(page.locator("#left-out")).to_contain_text("skipped: It needs sequences.")
    row, estimate = page.locator("tr.run:has-text('slow')"), tables[1].models[1].estimate
    for text in (f"{estimate.low:.3f}-{estimate.high:.3f}", "above chance", "2.0 min", "official"):
        expect(row).to_contain_text(text)


def test_the_overview_ranks_across_datasets_and_marks_gaps(page):
    cells = page.locator("tr.run").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )
    assert cells[0] == ["best", "1.0", "0.900 above chance", "0.800 above chance"]
    assert cells[1] == ["fast", "2.0", "0.300 below chance", "0.500"]
    assert ["needy", "-", "not run", "skipped"] in cells
    expect(page.get_by_role("img", name="Critical-difference diagram")).to_be_visible()


def test_names_stay_text_in_pages_commands_and_file_names(page, index):
    assert page.get_by_role("link", name="skipped").first.get_attribute("title") == HOSTILE[0]
    visit(page, ODD_DATASET)
    assert set(HOSTILE) < set(names(page))
    expect(page.locator("h1")).to_contain_text(ODD_DATASET)
    expect(page.locator("table img, h1 b")).to_have_count(0)
    commands = [shlex.split(each) for each in page.locator(".command code").all_text_contents()]
    assert set(HOSTILE) < {command[3] for command in commands}
    assert list(index.parent.parent.iterdir()) == [index.parent]
    assert (index.parent / "5fold-b-odd-x.html").is_file()


def test_every_link_and_picture_is_there_and_pages_fit_a_phone(page, index):
    page.set_viewport_size({"width": 360, "height": 700})
    linked = set()
    for path in index.parent.glob("*.html"):
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.evaluate("for (const image of document.images) image.loading = 'eager'")
        page.wait_for_function("[...document.images].every(image => image.naturalWidth)")
        linked |= set(page.evaluate("[...document.querySelectorAll('[href]')].map(a => a.href)"))
    files = {url2pathname(urlparse(each).path) for each in linked if each != "data:,"}
    written = {str(path) for path in index.parent.rglob("*.*") if path.name[0] != "."}
    assert files == {path for path in written if not path.endswith(".js")}


def test_commands_show_without_javascript(browser, index):
    page = browser.new_page(java_script_enabled=False)
    page.goto((index.parent / "5fold-first.html").as_uri())
    assert page.locator(".command code").first.is_visible()


def test_a_suite_has_a_section_with_a_table_and_charts_for_each_title(page, tmp_path, workspace):
    write_record(copy("gip-rls"), workspace / "records")
    suite = tmp_path / "paper.toml"
    suite.write_text(
        f"datasets = 'demo'\n[[grid]]\ntitle = '{HOSTILE[0]}'\nmodels = 'gip-rls'\n"
        "published = { gip-rls = { auc = 0.961 } }\n[[grid]]\ntitle = 'Index'\nmodels = 'rwr'"
    )
    page.goto(cdabench.write_leaderboard(suite_report(suite), tmp_path / "out", "html").as_uri())
    expect(page.locator("h2")).to_have_text([HOSTILE[0], "Index"])
    first, second = page.locator("section").all()
    expect(first.locator("tr.fold")).to_have_count(5)
    expect(first.locator("tr.paper")).to_contain_text("0.961")
    expect(first.get_by_role("img")).to_have_count(3)
    expect(second.locator("tbody")).to_contain_text("missing")
    first.get_by_role("button", name="gip-rls").click()
    expect(first.locator(".command code:visible")).to_contain_text("--model gip-rls")

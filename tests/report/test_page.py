"""A lone copy of a report, in a real browser."""

import base64
import os
import re
import shutil
from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from support import needs

from rulomics.report.page import Chapter, page_text
from rulomics.report.page_blocks import table
from rulomics.tables import read_table

pytestmark = needs(shutil.which("chromium") and shutil.which("chromedriver"), "chromium and chromedriver")

QUIET = ["background-networking", "component-update", "sync", "quic", "gpu"]
A4 = 688  # pixels between the margins


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("mail")


@pytest.fixture(scope="module")
def browser(folder):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", "no-first-run", "window-size=1200,900", *(f"disable-{name}" for name in QUIET)]:
        options.add_argument(f"--{flag}")
    options.add_argument("--disable-features=BackForwardCache")  # going back must load the page again
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.add_experimental_option("prefs", {"download.default_directory": str(folder)})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        driver.execute_cdp_cmd(
            "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)}
        )
        yield driver


@pytest.fixture
def page(browser, folder, awkward):
    """The report, which is opened only once. No test may leave an error in its console."""
    file = folder / "report.html"
    if not browser.current_url.startswith(file.as_uri()):
        file.write_text(awkward.report, encoding="utf-8")
        browser.get(file.as_uri())
    yield browser
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert browser.get_log("browser") == []


def until(browser, condition):
    return WebDriverWait(browser, 60, 0.05).until(lambda _: condition())


def named(browser, name, kind="table"):
    return browser.find_element(By.CSS_SELECTOR, f"figure.{kind}[data-name='{name}']")


def texts(browser, within, selector):
    script = "return [...arguments[0].querySelectorAll(arguments[1])].map(node => node.textContent)"
    return browser.execute_script(script, within, selector)


def press(browser, within, text):
    browser.execute_script("arguments[0].click()", within.find_element(By.XPATH, f".//*[text() = '{text}']"))


def search(within, text):
    box = within.find_element(By.TAG_NAME, "input")
    box.clear()
    box.send_keys(text)
    return within


def saved(browser, file):
    until(browser, lambda: file.exists() and file.stat().st_size)
    return file.read_bytes()


def resize(browser, width):
    size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)


def overflowing(browser, selector):
    script = """return [...document.querySelectorAll(arguments[0])]
        .filter(node => node.getBoundingClientRect().right > innerWidth + 1).length"""
    return browser.execute_script(script, selector)


def test_every_figure_is_drawn_without_another_file(page):
    assert (
        page.execute_script("return performance.getEntriesByType('resource').map(entry => entry.name)") == []
    )
    drawn = (
        "return [...document.querySelectorAll(arguments[0])].map(node => node.querySelector('svg') !== null)"
    )
    in_view = page.execute_script(drawn, "section > figure .canvas")
    assert len(in_view) > 8 and all(in_view)
    page.execute_script("for (const part of document.querySelectorAll('details')) part.open = true")
    until(page, lambda: all(page.execute_script(drawn, "figure .canvas")))
    assert texts(page, named(page, "network", "plot"), ".textpoint")
    assert "Permission is hereby granted" in page.find_element(By.TAG_NAME, "footer").text
    page.execute_script("for (const part of document.querySelectorAll('details')) part.open = false")
    targets = page.execute_script(
        "return [...document.links].map(link => !!document.querySelector(link.hash))"
    )
    assert targets and all(targets)


def test_search_and_sort_cover_every_row(page, awkward):
    genes = search(named(page, "genes"), "dsc3")
    assert texts(page, genes, "tbody td:first-child") == ["g399"]
    assert texts(page, genes, ".count") == ["1 match in 400 rows"]
    search(genes, " ")
    changes = awkward.genes["log_fold_change"]

    def shown():
        return list(map(float, texts(page, genes, "tbody td:nth-child(4)")))

    for expected in (changes.nsmallest(10), changes.nlargest(10)):
        press(page, genes, "log fold change")
        until(page, lambda expected=expected: np.allclose(shown(), expected, atol=1e-3))


def test_a_download_is_the_table_as_shown_and_stays_text(page, folder, awkward):
    samples = search(named(page, "samples"), "=1+1 two")
    press(page, samples, "TSV")
    content = saved(page, folder / "four_1_samples.tsv")
    assert b"\t'=1+1\t" in content
    rows = read_table(BytesIO(content))
    assert rows["sample"].tolist() == texts(page, samples, "tbody td:first-child")
    assert set(rows["class"]) == {"=1+1"} and len(rows) == 5
    search(samples, " ")


def test_a_typed_hyphen_finds_a_minus(page, awkward):
    rule = str(awkward.models["panel"].rules[0])
    rules = search(named(page, "panel_rules"), rule.replace("−", "-").replace("→", "->"))
    assert rule in texts(page, rules, "tbody td:first-child")
    search(rules, " ")


@pytest.mark.parametrize("query", ["dsc3", "g399", "cdhf3", "ENSG00000134762.17"])
def test_a_gene_is_shown_in_every_sample(page, awkward, query):
    lookup = search(page.find_element(By.CSS_SELECTOR, "figure.lookup"), query)
    until(page, lambda: lookup.get_attribute("data-name") == "gene_DSC3")
    boxes = page.execute_script("return arguments[0].querySelector('.canvas').data.map(box => box.y)", lookup)
    data = awkward.data
    values = data.values[np.argsort(data.labels, kind="stable"), 399]
    reach = 0.002 * (np.nanmax(values) - np.nanmin(values))
    np.testing.assert_allclose(np.concatenate(boxes).astype(float), values, atol=reach)
    assert "No gene" in search(lookup, "absent").text


def test_users_text_stays_text(page, folder, awkward):
    assert page.title == "rulomics report: four #1"
    assert page.find_elements(By.CSS_SELECTOR, "main b, main i, main img, main script:not([data-role])") == []
    scores = named(page, "held_out_scores", "plot")
    whole = {re.sub(r"\s", "", name) for name in awkward.data.class_names}
    assert {re.sub(r"\s", "", text) for text in texts(page, scores, ".legendtext")} == whole
    assert "<img src=x>" in texts(page, scores, ".annotation-text")
    point = "Plotly.Fx.hover(arguments[0].querySelector('.canvas'), [{curveNumber: 2, pointNumber: 0}])"
    page.execute_script(point, scores)
    assert until(page, lambda: texts(page, scores, ".hovertext"))[0].startswith("<img src=x><script>")
    press(page, scores, "SVG")
    drawing = ElementTree.fromstring(saved(page, folder / "four_1_held_out_scores.svg"))
    assert "<img src=x>" in drawing.itertext()
    assert not [node for node in drawing.iter() if node.tag.endswith(("script", "img"))]


def test_a_figure_enlarges(page):
    plot = named(page, "roc", "plot")
    press(page, plot, "Enlarge")
    large = until(page, lambda: page.find_element(By.CSS_SELECTOR, "dialog .main-svg"))
    assert large.size["width"] > 2 * plot.size["width"]
    press(page, page.find_element(By.TAG_NAME, "dialog"), "Close")


def test_in_print_nothing_is_cut_off_and_tables_are_short(page):
    page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    resize(page, A4)
    assert overflowing(page, "section > figure :is(th, td, .main-svg)") == 0
    assert len(texts(page, named(page, "genes"), "tbody tr")) == 10
    document = base64.b64decode(page.execute_cdp_cmd("Page.printToPDF", {})["data"])
    assert 3 < len(re.findall(rb"/Type /Page\b", document)) < 16


def test_on_a_phone_the_name_and_the_navigation_stay_in_view(page):
    resize(page, 380)
    until(page, lambda: overflowing(page, "section > figure .main-svg") == 0)
    press(page, page.find_element(By.TAG_NAME, "nav"), "Genes")
    edges = "return arguments[0].getBoundingClientRect()"
    header, title = (
        page.execute_script(edges, page.find_element(By.XPATH, path))
        for path in ("//header", "//h2[. = 'Genes']")
    )
    assert header["top"] == 0 and header["bottom"] <= title["top"] < 200
    assert "four #1" in page.find_element(By.TAG_NAME, "header").text
    assert page.execute_script("return document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def wide(browser, folder):
    """A page of one table, with gaps, that is wider than paper."""
    rows = pd.DataFrame({f"a_long_heading_{at}": np.r_[np.nan, np.arange(29) * 1.5e-7] for at in range(20)})
    block = table("wide", rows.assign(name=[f"row{at}" for at in range(30)]), "")
    (folder / "wide.html").write_text(page_text("", [Chapter("", [("", [block])])]), encoding="utf-8")
    browser.get((folder / "wide.html").as_uri())
    return browser


def test_going_back_keeps_the_filter_true(wide):
    search(named(wide, "wide"), "row25")
    wide.get("about:blank")
    wide.back()
    assert wide.find_element(By.TAG_NAME, "input").get_attribute("value") == "row25"
    until(wide, lambda: texts(wide, named(wide, "wide"), "tbody td:last-child") == ["row25"])


def test_gaps_sort_last_and_a_wide_table_fits_on_paper(wide):
    for first in ("row1", "row29"):
        press(wide, named(wide, "wide"), "a long heading 0")
        until(wide, lambda first=first: texts(wide, named(wide, "wide"), "tbody td:last-child")[0] == first)
    wide.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    resize(wide, A4)
    assert overflowing(wide, "th, td") == 0

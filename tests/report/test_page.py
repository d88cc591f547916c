"""Whole reports, from the workflow, in a real browser."""

import os
import shutil
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from support import changed, made_up, needs
from workflows import snakemake, write_dataset

pytestmark = needs(shutil.which("chromium") and shutil.which("chromedriver"), "chromium and chromedriver")

MARKUP = "<script>document.title='run'</script>"
AWKWARD = {"A": MARKUP, "B": "CR/PR & $x_$", "C": "=1+1", "D": "None"}
QUIET = ["background-networking", "component-update", "sync", "quic", "gpu"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One run of three data sets: four awkwardly named classes, noise, and three samples a class."""
    folder = tmp_path_factory.mktemp("report")
    four = made_up((12, 10, 10, 9))
    four = changed(
        four,
        classes=np.array([AWKWARD[name] for name in four.classes], dtype=object),
        genes=np.array([f"<b>$g{at}^$" for at in range(200)], dtype=object),
        sheet=four.sheet.assign(batch=["one", "<i>two"] * 20 + ["one"]),
    )
    configs = [
        write_dataset(folder, four, "four #1"),
        write_dataset(folder, made_up(shift=0), "noise", analyses=["panel", "statbicrm", "network"]),
        write_dataset(folder, made_up((3, 3)), "six", permutations={"panel": 100, "statbicrm": 0, "dqb": 0}),
    ]
    snakemake(folder, [f"'{config}'" for config in configs])
    return folder / "results"


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", "no-first-run", *(f"disable-{name}" for name in QUIET)]:
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def visit(browser, page):
    browser.get(page.as_uri())
    return browser.find_element(By.TAG_NAME, "main").text


def test_the_page_needs_no_other_file(browser, folder, tmp_path):
    shutil.copy(folder / "report.html", tmp_path)
    visit(browser, tmp_path / "report.html")
    widths = browser.execute_script("return [...document.images].map(image => image.naturalWidth)")
    assert len(widths) > 25 and min(widths) > 0
    assert (
        browser.find_elements(By.CSS_SELECTOR, "[src]:not([src^='data:']), link:not([href^='data:'])") == []
    )
    assert browser.get_log("browser") == []


@pytest.mark.parametrize("page", ["report.html", "four #1/report.html"])
def test_every_link_leads_to_a_file(browser, folder, page):
    visit(browser, folder / page)
    links = browser.execute_script("return [...document.querySelectorAll('main a')].map(link => link.href)")
    assert len(links) > 20
    assert [link for link in links if not (folder / unquote(urlsplit(link).path)).is_file()] == []


def test_users_text_stays_text(browser, folder):
    text = visit(browser, folder / "four #1/report.html")
    assert all(name in text for name in [*AWKWARD.values(), "<b>$g", "<i>two"])
    assert browser.title == "rulomics report"
    assert browser.find_elements(By.CSS_SELECTOR, "main b, main i, main script") == []


def test_the_first_lines_say_whether_chance_is_beaten(browser, folder):
    first = visit(browser, folder / "report.html").splitlines()[1:4]
    assert first[0].startswith("four #1: The classes can be told apart")
    assert first[1].startswith("noise: Nothing beats chance")
    assert first[2].startswith("six: Nothing beats chance")


def test_a_tiny_data_set_is_warned_of_and_empty_results_are_explained(browser, folder):
    text = visit(browser, folder / "six/report.html")
    assert "so few samples" in text and "3 folds, not 4" in text
    assert "No gene was selected" in text and "symbol" in text.partition("\nEnrichment\n")[2].splitlines()[0]


def test_tables_sort_and_filter(browser, folder):
    visit(browser, folder / "four #1/report.html")
    table = browser.find_element(By.XPATH, "//figure[contains(figcaption, 'The differential genes, surest')]")

    def column(number):
        cells = table.find_elements(By.CSS_SELECTOR, f"tbody tr:not([hidden]) td:nth-child({number})")
        return browser.execute_script("return arguments[0].map(cell => cell.textContent)", cells)

    header = table.find_element(By.XPATH, ".//button[. = 'p value']")
    for descending in (False, True):
        header.click()
        values = list(map(float, column(5)))
        assert len(set(values)) > 10 and values == sorted(values, reverse=descending)
    table.find_element(By.TAG_NAME, "input").send_keys("cr/pr up")
    assert set(column(2)) == {AWKWARD["B"]} and set(column(3)) == {"up"}

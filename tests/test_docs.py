"""The manual's configs, commands and code run as they are printed."""

import re
import runpy
import shlex
import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
import yaml
from support import MIRROR, ROOT, made_up, needs_mirror
from workflows import write_dataset

import rulomics
from rulomics.config import load_spec

PAGES = {page.stem: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
QUICK = {"cv": {"repeats": 1}, "permutations": {"panel": 20}, "analyses": ["panel"], "comparators": []}
SOURCES = {"geo", "matrix", "url", "simulate", "cohorts"}


def blocks(page, *languages):
    """The text of a page's code blocks."""
    found = re.findall(
        r"^```(\w+)\n(.*?)^```", PAGES[page].read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )
    return [text for language, text in found if language in languages]


def pages_with(language):
    return [page for page in PAGES if blocks(page, language)]


def run_commands(page, folder, mirror):
    """Run the page's `rulomics` commands in order, and give what they printed."""
    printed = ""
    for line in re.findall(r"^(?:\$ )?rulomics (.*)", "".join(blocks(page, "sh", "console")), re.MULTILINE):
        words = shlex.split(line, comments=True)
        words += ["--mirror", str(mirror)] * (words[0] != "export")
        command = [sys.executable, "-c", "from rulomics.cli import app; app()", *words]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        printed += done.stdout + done.stderr
    return printed


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page].read_text(encoding="utf-8")
    ):
        target = PAGES[page].parent / path if path else PAGES[page]
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings], (
                path
            )


@pytest.mark.parametrize("page", pages_with("yaml"))
def test_configs_are_accepted(page, tmp_path):
    for text in blocks(page, "yaml"):
        keys = yaml.safe_load(text)
        for cohort in keys.get("cohorts", []):
            (tmp_path / cohort).write_text("matrix: x.tsv")
        (tmp_path / "page.yaml").write_text(text + "matrix: x.tsv" * SOURCES.isdisjoint(keys))
        assert keys.keys() <= load_spec(tmp_path / "page.yaml").keys()


@needs_mirror
@pytest.mark.parametrize("page", [page for page in pages_with("python") if page != "architecture"])
def test_python_examples_run(page, tmp_path, monkeypatch):
    mine = made_up()
    monkeypatch.chdir(tmp_path)
    write_dataset(tmp_path, mine, "my")
    monkeypatch.setattr(rulomics, "read_dataset", partial(rulomics.read_dataset, mirror=MIRROR))
    monkeypatch.setattr(rulomics, "analyse", partial(rulomics.analyse, **QUICK, mirror=MIRROR))
    names = {"values": mine.X, "samples": mine.y.to_frame().assign(site=["x", "y"] * 20)}
    exec("\n".join(blocks(page, "python")), names)
    assert len(names) > 3


@needs_mirror
def test_the_tutorial_prints_what_it_shows(tmp_path):
    text = PAGES["tutorial"].read_text(encoding="utf-8")
    for name, config in re.findall(r"`(\w+\.yaml)`:\n\n```yaml\n(.*?)```", text, re.DOTALL):
        (tmp_path / name).write_text(config)
    printed = " ".join(run_commands("tutorial", tmp_path, MIRROR).split())
    shown = [line for line in "".join(blocks("tutorial", "console")).splitlines() if not line.startswith("$")]
    assert [line for line in shown if " ".join(line.partition("…")[0].split()) not in printed] == []


@needs_mirror
def test_the_rnaseq_pages_accessions_are_read(tmp_path):
    sizes = []
    for config in filter(lambda text: "geo:" in text, blocks("rnaseq", "yaml")):
        (tmp_path / "series.yaml").write_text(config)
        data = rulomics.read_dataset(tmp_path / "series.yaml", MIRROR)
        sizes.append((len(data.samples), data.transform))
    assert sizes == [(18, "log_cpm"), (285, "log_cpm")]


def test_the_assay_page_leads_from_cohorts_to_a_workbook(tmp_path):
    study, known = blocks("assay", "yaml")
    for seed, name in enumerate(["london", "india", "brazil"]):
        write_dataset(tmp_path, made_up(seed=seed), name)
    (tmp_path / "assayable.txt").write_text("\n".join(f"g{at}" for at in range(30)))
    (tmp_path / "tb.yaml").write_text(study)
    rulomics.analyse(tmp_path / "tb.yaml", **QUICK).save(tmp_path / "results/tb")

    qpcr = made_up((6, 6), genes=30, seed=5)
    cycles = replace(qpcr, values=np.round(34 - qpcr.values, 2)).X.T
    cycles.to_csv(tmp_path / "ct.csv")
    cycles.to_csv(tmp_path / "patients.csv")
    qpcr.y.to_csv(tmp_path / "known.csv")
    (tmp_path / "known.yaml").write_text(known)
    run_commands("assay", tmp_path, tmp_path)
    assert (pd.read_csv(tmp_path / "calls.tsv", sep="\t")["predicted"] == qpcr.classes).mean() > 0.8
    assert (tmp_path / "panel.xlsx").exists()


def test_the_api_reference_is_that_of_the_docstrings():
    assert (
        PAGES["api"].read_text(encoding="utf-8") == runpy.run_path(ROOT / "docs/make_api.py")["reference"]()
    )

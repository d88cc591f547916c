"""A results folder holds one study, as its inputs are now; and the terminal says what came of it."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import made_up
from workflows import pending, results, snakemake, write_dataset

from rulomics.errors import InputError
from rulomics.evaluate.weka_install import find_weka
from rulomics.methods import WEKA_LEARNERS
from rulomics.result_files import write_files
from rulomics.workflow import results_folder
from rulomics.workflow.terminal import run_briefly

SMALL = {"analyses": ["panel", "unified"], "comparators": []}


def rulomics(folder, *arguments):
    command = [
        sys.executable,
        "-c",
        "from rulomics.cli import app; app()",
        "run",
        *arguments,
        "--mirror",
        ".",
    ]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    write_dataset(folder, made_up(), **SMALL)
    return folder, rulomics(folder, "mine.yaml")


@pytest.fixture
def folder(first_run, tmp_path):
    """The finished run, which is put back afterwards. Its parameters hold its path, so it stays in place."""
    shutil.copytree(first_run[0], tmp_path / "saved")
    yield first_run[0]
    shutil.rmtree(first_run[0])
    shutil.copytree(tmp_path / "saved", first_run[0])


def test_the_terminal_gives_the_answer_in_a_screenful(first_run):
    folder, done = first_run
    lines = (done.stdout + done.stderr).splitlines()
    assert done.returncode == 0 and len(lines) < 40
    assert (
        lines[0].startswith("mine: supported.") and lines[-1] == f"Report: {folder}/results/mine/report.html"
    )
    assert any("→" in line for line in lines)
    assert snakemake(folder, [folder / "mine.yaml"]).endswith(done.stdout)


def test_bad_input_gives_its_message_alone_and_costs_no_model(folder):
    (folder / "mine.csv").write_text((folder / "mine.csv").read_text().replace("class", "group"))
    done = rulomics(folder, "mine.yaml")
    assert done.returncode == 1 and not done.stdout
    assert (
        done.stderr.startswith("Error: ")
        and "'class'" in done.stderr
        and "snakemake" not in done.stderr.lower()
    )
    assert (folder / "results/mine/panel/model.json").exists()


def test_inputs_count_by_their_content(folder):
    sheet, config = folder / "mine.csv", [folder / "mine.yaml"]
    sheet.touch()
    assert pending(folder, config) == set()
    sheet.write_text(sheet.read_text().replace(",A", ",B", 1))
    os.utime(sheet, (0, 0))
    assert "mine/read" in pending(folder, config)
    snakemake(folder, config, "results/mine/genes.tsv")
    assert {name.split("/")[2] for name in results(folder)} == {"data", "genes.tsv", "genes_notes.txt"}


def test_results_without_snakemakes_records_are_made_again(folder):
    shutil.rmtree(folder / ".snakemake")
    assert "mine/read" in pending(folder, [folder / "mine.yaml"])


def test_results_that_python_saved_are_not_taken_for_the_workflows(tmp_path):
    made_up().save(tmp_path / "mine/data")
    with pytest.raises(InputError, match="saved from Python"):
        results_folder.check_owner(tmp_path / "mine", write_dataset(tmp_path, made_up()))


def test_an_earlier_versions_figures_go_with_its_results(tmp_path):
    own = ["figures/data.json", "figures/data/.snakemake_timestamp", "figures/data/volcano.pdf", "genes.tsv"]
    users = ["figures/data/edited.svg", "figures/mine.pdf", "figures/paper/1.pdf"]
    for file in (tmp_path / "mine" / name for name in own + users):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    results_folder.start_afresh(tmp_path / "mine", write_dataset(tmp_path, made_up()))
    assert [name for name in own + users if (tmp_path / "mine" / name).exists()] == users


def test_an_unchanged_file_is_not_read_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "big.tsv").write_text("1")
    first = results_folder.contents(["big.tsv"])
    monkeypatch.setattr(results_folder, "_sha256", None)
    assert results_folder.contents(["big.tsv"]) == first


def test_an_analysis_that_is_switched_off_leaves_only_the_users_files(folder):
    (folder / "results/mine/unified/mine.txt").write_text("kept")
    write_dataset(folder, made_up(), **SMALL | {"analyses": []})
    snakemake(folder, [folder / "mine.yaml"])
    left = [name for name in results(folder) if not name.startswith("results/mine/data")]
    kept = ["genes.tsv", "genes_notes.txt", "report.html", "report.json", "unified/mine.txt"]
    assert sorted(left) == [*(f"results/mine/{name}" for name in kept), "results/report.html"]


def test_a_new_model_takes_the_old_report_with_it(folder):
    write_dataset(folder, made_up(), **SMALL, panel={"max_genes": 2})
    snakemake(folder, [folder / "mine.yaml"], "results/mine/panel/model.json")
    assert not list(folder.rglob("report.html")) and (folder / "results/mine/genes.tsv").exists()


def test_another_file_of_the_same_stem_is_refused(folder):
    before = results(folder)
    write_dataset(folder / "other", made_up(seed=1), **SMALL)
    assert "would replace" in rulomics(folder, "other/mine.yaml").stderr
    assert results(folder) == before


def test_a_moved_project_keeps_its_folder(first_run, tmp_path):
    shutil.copytree(first_run[0], tmp_path / "moved")
    assert rulomics(tmp_path / "moved", "mine.yaml", "--dry-run").returncode == 0


def test_the_users_profile_sets_the_cores(tmp_path):
    (tmp_path / "one").mkdir()
    (tmp_path / "one/config.yaml").write_text("cores: 1")
    write_dataset(tmp_path, made_up())
    done = rulomics(tmp_path, "mine.yaml", "results/mine/data", "--profile", "one", "--verbose")
    assert "Provided cores: 1" in done.stderr


@pytest.mark.parametrize(
    ("run", "status", "message"),
    [
        ("open('/dev/full', 'wb', 0).write(b'x')", 1, "Error: No space left"),
        ("os.kill(os.getpid(), 9)", 137, "Error: a job was killed"),
        ("time.sleep(0.2); os.killpg(0, 2)", 130, "Stopped."),
    ],
)
def test_a_run_that_is_cut_short_ends_in_one_message(run, status, message):
    child = f"import os, time; {run}"
    code = f"from {run_briefly.__module__} import *\nsys.exit(run_briefly([sys.executable, '-c', {child!r}]))"
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=False, start_new_session=True
    )
    assert done.returncode == status and done.stderr.startswith(message) and done.stderr.count("\n") == 1


def test_a_full_disk_leaves_none_of_a_jobs_files(tmp_path):
    (tmp_path / "report.json").symlink_to("/dev/full")
    with pytest.raises(OSError, match="No space"):
        write_files({"report.html": b"page", "report.json": b"{}"}, tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("word", ["--coers", "mine.tsv"])
def test_a_mistyped_argument_is_named(tmp_path, word):
    said = rulomics(tmp_path, word, "--dry-run").stderr
    assert said.startswith("Error: ") and word in said and said.count("\n") == 1


@pytest.mark.parametrize(
    ("learners", "modules", "message"),
    [(["JRip"], "jdk.compiler@17", "lacks ConjunctiveRule"), (WEKA_LEARNERS, "java.base@17", "compiler")],
)
def test_an_unsuitable_weka_is_found_before_any_job(tmp_path, learners, modules, message):
    with zipfile.ZipFile(tmp_path / "weka.jar", "w") as jar:
        for name in learners:
            jar.writestr(f"weka/classifiers/rules/{name}.class", "")
    (tmp_path / "java").write_text(f"#!/bin/sh\necho {modules}")
    (tmp_path / "java").chmod(0o700)
    with pytest.raises(InputError, match=message):
        find_weka(str(tmp_path / "weka.jar"), str(tmp_path / "java"))

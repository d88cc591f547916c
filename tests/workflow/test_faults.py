"""Bad input, edits and killed runs."""

import fcntl
import os
import shutil
import signal
import subprocess
import time

import pytest
import yaml
from support import ROOT, made_up
from workflows import command, differing, pending, results, snakemake, write_dataset

from rulomics.tables import read_table

SMALL = {"analyses": ["panel"]}
SUMMARY = "results/mine/cv/summary.tsv"


def edit(config, **changes):
    config.write_text(yaml.safe_dump(yaml.safe_load(config.read_text()) | changes))


def test_a_misspelt_key_stops_the_run_at_once(tmp_path):
    printed = snakemake(
        tmp_path, [write_dataset(tmp_path, made_up(), statbicrm={"p_valeu": 0.1})], succeeds=False
    )
    assert "mine.yaml" in printed and "p_value" in printed
    assert "Traceback" not in printed and not (tmp_path / "results").exists()


def test_a_bad_cell_ends_the_run_with_one_plain_message(tmp_path):
    config = write_dataset(tmp_path, made_up())
    rows = (tmp_path / "mine.tsv").read_text().splitlines()
    rows[7] = rows[7].rpartition("\t")[0] + "\t#DIV/0!"
    (tmp_path / "mine.tsv").write_text("\n".join(rows))
    printed = snakemake(tmp_path, [config], succeeds=False)
    (message,) = (line for line in printed.splitlines() if "#DIV/0!" in line)
    assert message.startswith("Error: ") and "mine.tsv" in message and "s39" in message
    assert "Traceback" not in printed and "CalledProcessError" not in printed and not results(tmp_path)


def test_bad_data_sets_do_not_cost_a_good_one_its_results(tmp_path):
    configs = [
        write_dataset(tmp_path, made_up(), name, **SMALL) for name in ("typo", "absent", "unread", "mine")
    ]
    edit(configs[0], clas_from="class")
    (tmp_path / "absent.tsv").unlink()
    edit(configs[2], class_from="diagnosis")
    printed = snakemake(tmp_path, configs, "--keep-going", succeeds=False)
    for cause in ("clas_from", "absent.tsv", "diagnosis"):
        assert cause in printed
    assert (tmp_path / "results/mine/report.html").exists()


def test_two_data_sets_of_one_name_are_refused(tmp_path):
    configs = [write_dataset(tmp_path / folder, made_up()) for folder in "ab"]
    assert "would both write results/mine" in snakemake(tmp_path, configs, succeeds=False)


def test_weka_is_left_out_unless_it_is_asked_for(tmp_path):
    config = write_dataset(tmp_path, made_up(), comparators=None, weka={"java": "no-such-java"}, **SMALL)
    snakemake(tmp_path, [config])
    assert set(read_table(tmp_path / SUMMARY)["method"]) == {"panel", "svm", "forest", "lasso", "ktsp"}
    assert "Weka was left out" in (tmp_path / "results/report.html").read_text()
    edit(config, comparators=["weka"])
    assert "apt-get install weka" in snakemake(tmp_path, [config], succeeds=False)


def test_a_second_run_in_the_same_folder_is_refused(tmp_path):
    (tmp_path / ".snakemake").mkdir()
    with (tmp_path / ".snakemake/rulomics.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another run is working" in snakemake(
            tmp_path, [write_dataset(tmp_path, made_up())], succeeds=False
        )


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A finished run of a copy of the product, whose code a test may edit."""
    folder = tmp_path_factory.mktemp("finished")
    root = folder / "product"
    for name in ("src", "rules", "scripts", "config", "envs", "profiles", "resources/genes"):
        shutil.copytree(ROOT / name, root / name)
    shutil.copy(ROOT / "Snakefile", root)
    how = {"root": root, "env": os.environ | {"PYTHONPATH": str(root / "src")}}
    snakemake(folder, [write_dataset(folder, made_up(), **SMALL)], **how)
    return folder, how


REPORT = {"mine/report", "report"}
AFTER_CV = {"mine/summarise", "mine/permutation_test", "mine/verdict", "mine/biomarkers"} | REPORT
AFTER_CV |= {"mine/operating_point"}
PANEL = {"mine/fit_panel", "mine/cv_panel.0", "mine/shuffle_panel.0"} | AFTER_CV
ALL = PANEL | {"mine/read", "mine/genes", "mine/cv_svm.0"}


@pytest.mark.parametrize(
    ("file", "addition", "expected"),
    [
        ("mine.yaml", "# a comment", set()),
        ("mine.yaml", "panel: {max_genes: 6}", PANEL),
        ("mine.yaml", "network: {alpha: 0.9}", REPORT),
        ("mine.csv", ",", ALL),
        ("product/src/rulomics/panel/rule_panel.py", "import rulomics.words", ALL),
        ("product/src/rulomics/report/templates/page.css", "p {}", ALL),
    ],
)
def test_an_edit_reruns_exactly_what_depends_on_it(finished, file, addition, expected):
    folder, how = finished
    path = folder / file
    before, times = path.read_text(), path.stat()
    path.write_text(f"{before}{addition}\n")
    try:
        assert pending(folder, [folder / "mine.yaml"], **how) == expected
    finally:
        path.write_text(before)
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


def test_a_run_killed_again_and_again_on_one_core_ends_with_the_same_bytes(finished, tmp_path):
    config = write_dataset(tmp_path, made_up(), cv={"repeats": 2, "jobs": 3}, **SMALL)
    for sign in (
        "logs/mine/read.log",
        "results/mine/cv/predictions.tsv",
        "results/mine/verdict.json",
    ):
        run = subprocess.Popen(
            command(tmp_path, [config], cores=1), stderr=subprocess.DEVNULL, start_new_session=True
        )
        while not (tmp_path / sign).exists():
            assert run.poll() is None
            time.sleep(0.01)
        os.killpg(run.pid, signal.SIGKILL)
        run.wait()
    snakemake(tmp_path, [config], cores=1)
    assert differing(results(tmp_path), results(finished[0])) == []
    logs = {log.stem for log in (tmp_path / "logs/mine").iterdir()}
    assert {"cv_panel.1", "shuffle_panel.2"} <= logs and "cv_panel.2" not in logs


def test_a_cache_that_cannot_be_written_ends_the_run_with_one_message(tmp_path):
    config = write_dataset(tmp_path, made_up(), **SMALL)
    printed = snakemake(tmp_path, [config], succeeds=False, env=os.environ | {"NUMBA_CACHE_DIR": str(config)})
    assert "Traceback" not in printed and printed.count("Error: Compiled code cannot be kept") == 1

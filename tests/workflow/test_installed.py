"""The wheel, in an environment of its own outside the checkout: on this machine and on Slurm."""

import re
import shutil
import subprocess

import pytest
from support import ROOT, made_up, needs
from workflows import differing, results, write_dataset

pytestmark = needs(False, "a package index, root and Slurm; .ci/run has them")


def run(*command, cwd=ROOT):
    done = subprocess.run(
        command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run("uv", "build", "--out-dir", folder)  # from the source archive, which is so checked too
    return next(folder.glob("*.whl"))


def install(requirement, folder):
    run("uv", "venv", folder)
    run("uv", "pip", "install", "--python", folder, requirement)
    return folder / "bin/rulomics"


@pytest.fixture(scope="module")
def rulomics(wheel, tmp_path_factory):
    return install(wheel, tmp_path_factory.mktemp("environment"))


def test_the_default_analysis_runs_anywhere_and_leaves_the_package_alone(rulomics, tmp_path):
    (package,) = rulomics.parents[1].glob("lib/*/site-packages/rulomics")

    def files():
        return {file: file.stat().st_mtime_ns for file in package.rglob("*") if file.is_file()}

    before = files()
    run(rulomics, "run", "--cores", "all", cwd=tmp_path)
    assert "can be told apart" in (tmp_path / "results/report.html").read_text()
    assert "paper_dqb" in run(rulomics, "run", "papers", "--dry-run", cwd=tmp_path)
    assert files() == before


def test_slurm_gives_the_same_bytes_as_this_machine(rulomics, wheel, tmp_path):
    here, there = tmp_path / "here", tmp_path / "there"
    loocv = {"enabled": True, "items": [1], "runs": 2}
    write_dataset(here, made_up(), analyses=["panel", "statbicrm", "dqb", "unified", "network"], loocv=loocv)
    shutil.copytree(here, there)
    run(rulomics, "run", "mine.yaml", "--mirror", here, cwd=here)

    with_plugin = install(f"{wheel}[slurm]", tmp_path / "environment")
    options = [
        "--verbose",
        "--profile",
        "profiles/slurm",
        "--slurm-status-command",
        "squeue",
        "--slurm-no-account",
    ]
    options += ["--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "1"]
    settings = (here / "mine.yaml").read_text()
    (there / "mine.yaml").write_text(re.sub(r"(?m)^(cv|loocv):$", r"\1:\n  jobs: 2", settings))
    printed = run(
        ROOT / ".ci/with-slurm", with_plugin, "run", "mine.yaml", "--mirror", there, *options, cwd=there
    )
    assert printed.count("has been submitted with SLURM jobid") > 20
    assert {"selected.1.npz", "loocv.1.npz"} <= {file.name for file in there.rglob("*.npz")}
    assert differing(results(here), results(there)) == []

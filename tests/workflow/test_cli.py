import subprocess
import sys
from pathlib import Path

import pytest

from rulomics.errors import InputError
from rulomics.source import WORKFLOW
from rulomics.workflow.command import snakemake_command

MINE = str(Path("my.yaml").absolute())


@pytest.mark.parametrize(
    ("arguments", "mirror", "expected"),
    [
        ([], None, []),
        (["papers", "-n"], None, ["papers", "-n"]),
        (["my.yaml", "golub", "-c2"], None, ["-c2", "--config", f'datasets=["{MINE}", "golub"]']),
        (
            ["-Ca=1", "--config=b=2", "my.yaml"],
            "m",
            ["--config", "mirror=m", "a=1", "b=2", f'datasets=["{MINE}"]'],
        ),
        (["--cores", "all", "my.yaml"], None, ["--cores", "all", "--config", f'datasets=["{MINE}"]']),
        (
            ["--configfile", "run.yaml", "golub"],
            None,
            ["--configfile", "run.yaml", "--config", 'datasets=["golub"]'],
        ),
    ],
)
def test_run_passes_the_rest_to_snakemake(arguments, mirror, expected):
    assert snakemake_command(arguments, mirror)[4:-2] == expected


@pytest.mark.parametrize("module", ["rulomics.cli", "rulomics.workflow.plan", "rulomics.workflow.job"])
def test_what_starts_every_run_imports_no_numpy(module):
    subprocess.run(
        [sys.executable, "-c", f"import sys, {module}; assert 'numpy' not in sys.modules"], check=True
    )


def test_a_shipped_profile_is_found_from_anywhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert str(WORKFLOW / "profiles/slurm") in snakemake_command(["--profile", "profiles/slurm"])


def test_a_bare_accession_points_to_inspect():
    with pytest.raises(InputError, match="rulomics inspect GSE1"):
        snakemake_command(["GSE1"])

import subprocess
import sys
from pathlib import Path

import pytest

from rulomics.cli import snakemake_command

MINE = str(Path("my.yaml").absolute())


@pytest.mark.parametrize(
    ("arguments", "mirror", "expected"),
    [
        ([], None, []),
        (["papers", "-n"], None, ["papers", "-n"]),
        (["my.yaml", "golub", "-c2"], None, ["-c2", "--config", f'datasets=["{MINE}", "golub"]']),
        (["my.yaml", "--config", "seed=1"], "m", ["--config", f'datasets=["{MINE}"]', "mirror=m", "seed=1"]),
        (["--configfile", "run.yaml"], None, ["--configfile", "run.yaml"]),
    ],
)
def test_run_passes_the_rest_to_snakemake(arguments, mirror, expected):
    assert snakemake_command(arguments, mirror)[3:-2] == expected


@pytest.mark.parametrize("module", ["rulomics.cli", "rulomics.workflow.plan", "rulomics.workflow.reporting"])
def test_what_starts_every_run_imports_no_numpy(module):
    subprocess.run(
        [sys.executable, "-c", f"import sys, {module}; assert 'numpy' not in sys.modules"], check=True
    )

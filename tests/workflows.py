"""Running the workflow as users do, on small files."""

import re
import subprocess
import sys

import pandas as pd
import yaml
from support import ROOT

QUICK = {
    "cv": {"repeats": 2},
    "permutations": {"panel": 20, "statbicrm": 0, "dqb": 0},
    "comparators": ["svm"],
}


def write_dataset(folder, data, name="mine", **settings):
    """A matrix, a sample sheet and the YAML that names them."""
    folder.mkdir(parents=True, exist_ok=True)
    data.X.T.round(4).to_csv(folder / f"{name}.tsv", sep="\t")
    sheet = pd.DataFrame({"sample": data.samples, "class": data.classes, **data.fields})
    sheet.to_csv(folder / f"{name}.csv", index=False)
    config = {"matrix": f"{name}.tsv", "samples": f"{name}.csv", "class_from": "class", **QUICK, **settings}
    (folder / f"{name}.yaml").write_text(yaml.safe_dump(config))
    return folder / f"{name}.yaml"


def command(folder, datasets, *options, root=ROOT, cores=2, mirror=None):
    """Without a `mirror` the run gets an empty one, so that no test can reach a public host."""
    listed = [f"datasets=[{','.join(map(str, datasets))}]"] if datasets else []
    where = ["--snakefile", root / "Snakefile", "--directory", folder, "--cores", str(cores)]
    return [
        sys.executable,
        "-m",
        "snakemake",
        *options,
        *where,
        "--config",
        f"mirror={mirror or folder}",
        *listed,
    ]


def snakemake(folder, datasets, *options, succeeds=True, env=None, **how):
    """What the run printed."""
    done = subprocess.run(
        command(folder, datasets, *options, **how),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=env,
        check=False,
    )
    assert (done.returncode == 0) == succeeds, done.stdout
    return done.stdout


def pending(folder, datasets, **how):
    """The logs of the jobs that a run would start, which name them."""
    printed = snakemake(folder, datasets, "--dry-run", **how)
    return set(re.findall(r"log: logs/(\S+)\.log", printed))


def results(folder):
    """The bytes of each result, but for the parts into which the CV was split."""
    files = (
        file for file in (folder / "results").rglob("[!.]*") if file.is_file() and "parts" not in file.parts
    )
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def differing(first, second):
    return sorted(name for name in first.keys() | second.keys() if first.get(name) != second.get(name))

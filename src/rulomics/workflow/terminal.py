"""What a run shows on the terminal: its progress, and then the answer or the one thing that went wrong."""

import csv
import json
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from rulomics.methods import RULE_METHODS, title
from rulomics.words import counted

_PROGRESS = re.compile(r"(\d+) of (\d+) steps")
_TOTAL = re.compile(r"total +(\d+)$")
_UNWRITABLE = re.compile(r"\[Errno \d+\] ((?:No space|Dis[ck] quota|Permission denied|Read-only).*)")
_KILLED = re.compile(r"SIGKILL|exit status 137|was killed")
_BAD_OPTION = re.compile(r"^\S+: error: (.*)", re.MULTILINE)
_BAD_TARGET = re.compile(r"No rule to produce (.*?)(?: \(if you use .*)?$", re.MULTILINE)
_LINES = 36  # with the progress bar, under a screenful
_REASONS, _RULES, _WARNINGS = 5, 10, 3


def run_briefly(command: Sequence[str]) -> int:
    """Run Snakemake with a progress bar in place of its chatter, and return its exit status."""
    said = []
    stopped_by: list[int] = []
    layout = "{l_bar}{bar}| {n_fmt}/{total_fmt} steps, {elapsed}"
    with (
        tempfile.TemporaryFile() as output,
        subprocess.Popen(command, stdout=output, stderr=subprocess.PIPE, text=True, errors="replace") as run,
    ):

        def stop(number: int, _frame: object) -> None:
            stopped_by.append(number)
            if number == signal.SIGTERM:  # Ctrl-C reaches Snakemake by itself
                run.terminate()

        signal.signal(signal.SIGINT, stop)
        signal.signal(signal.SIGTERM, stop)
        with tqdm(desc="rulomics", disable=None, leave=False, bar_format=layout, mininterval=0) as bar:
            for line in run.stderr or ():
                said.append(line)
                if found := _PROGRESS.match(line):
                    bar.update(int(found[1]) - bar.n)
                elif found := _TOTAL.match(line):
                    bar.reset(int(found[1]))
                elif line.startswith("Warning: "):
                    bar.write(line.rstrip(), sys.stderr)
        status = run.wait()
        output.seek(0)
        if stopped_by:
            print("Stopped. The same command goes on from here.", file=sys.stderr)
            return 128 + stopped_by[0]
        if status:  # a dry run has its errors on the standard output
            print(_cause(output.read().decode(errors="replace") + "".join(said), status), file=sys.stderr)
            return status if status > 0 else 128 - status
        shutil.copyfileobj(output, sys.stdout.buffer)
        if not output.tell():  # an option such as --unlock, which has only Snakemake's words
            sys.stderr.writelines(said)
    return 0


def _cause(said: str, status: int) -> str:
    if ours := re.search(r"^Error: .*", said, re.MULTILINE | re.DOTALL):
        return ours[0].strip()
    if system := _UNWRITABLE.search(said):
        return (
            f"Error: {system[1]}. A run writes to {Path.cwd()}, and to a cache folder that XDG_CACHE_HOME "
            "can move. Run it again when they have room and can be written to."
        )
    if status == -signal.SIGKILL or _KILLED.search(said):
        return (
            "Error: a job was killed, most often for lack of memory. The same command goes on from here; "
            "with `--cores 1` it needs the least."
        )
    if option := _BAD_OPTION.search(said):
        return f"Error: {option[1]}. `rulomics run --help` and `snakemake --help` list the options."
    if target := _BAD_TARGET.search(said):
        return (
            f"Error: {target[1]} is no YAML file, no shipped data set and no result of this run. "
            "`rulomics inspect FILE` prints the YAML for a matrix."
        )
    return "\n".join([*said.splitlines()[-20:], "`--verbose` shows all that Snakemake says."])


def summary(names: Sequence[str], files: Collection[str]) -> str:
    """The verdict, rules and warnings of the data sets whose reports are among a run's `files`."""
    folders = [Path("results", name) for name in names if f"results/{name}/report.html" in files]
    if not folders:
        return f"Done. The results are in {Path('results').resolve()}"
    lines = []
    for folder in folders:
        own = [line for text in _about(folder, len(folders) == 1) for line in _wrapped(text)]
        most = max(_LINES // len(folders) - 1, 1)
        lines += own if len(own) <= most else [*own[: max(most - 1, 1)], "  …"][:most]
        lines += [""] * (most > 1)
    page = (
        "results/report.html"
        if len(folders) > 1 and "results/report.html" in files
        else folders[0] / "report.html"
    )
    return "\n".join([*lines, f"Report: {Path(page).resolve()}"])


def _about(folder: Path, in_full: bool) -> Iterator[str]:
    """Most important first, since the end may be cut."""
    if not (folder / "verdict.json").exists():
        yield f"{folder.name}: no rules were asked for, so there is no verdict."
        reasons, learner = [], None
    else:
        verdict = json.loads((folder / "verdict.json").read_bytes())
        reasons, learner = (
            verdict["reasons"],
            next(name for name in RULE_METHODS if (folder / name / "rules.tsv").exists()),
        )
        yield f"{folder.name}: {verdict['level']}. {reasons[0]}"
        yield from (f"  {textwrap.shorten(text, 320, placeholder=' …')}" for text in reasons[1:_REASONS])
    warnings = [
        text
        for text in json.loads((folder / "data/dataset.json").read_bytes())["warnings"]
        if text not in reasons[:_REASONS]
    ]
    if unsaid := [text for text in reasons[_REASONS:] if text not in warnings]:
        yield f"  The report has {counted(len(unsaid), 'more remark')}."
    if learner and in_full:
        yield from _rules(folder, learner)
    yield from [""] * bool(warnings and in_full)
    yield from (f"Warning: {textwrap.shorten(text, 220, placeholder=' …')}" for text in warnings[:_WARNINGS])
    if len(warnings) > _WARNINGS:
        yield f"The report has {counted(len(warnings) - _WARNINGS, 'more warning')}."


def _rules(folder: Path, learner: str) -> Iterator[str]:
    with (folder / learner / "rules.tsv").open(encoding="utf-8", newline="") as table:
        rules = [row["rule"] for row in csv.DictReader(table, delimiter="\t")]
    more = f", the first {_RULES} of {len(rules):,}" if len(rules) > _RULES else ""
    yield from ("", f"{title(learner)}{more}:", *(f"  {rule}" for rule in rules[:_RULES]))


def _wrapped(text: str) -> list[str]:
    """Without control characters, which users' names could otherwise send to the terminal."""
    shown = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.wrap(shown, 110, subsequent_indent="  ", break_on_hyphens=False) or [""]

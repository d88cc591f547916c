"""The `rulomics` command. Each command imports what it needs, so that `--help` is quick."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from rulomics import __version__
from rulomics.errors import InputError
from rulomics.workflow.command import snakemake_command

app = typer.Typer(
    help="Short gene rules that classify samples, with an honest estimate of their accuracy.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Mirror = Annotated[str | None, typer.Option(help="A folder or URL to read in place of the public hosts.")]
Cache = Annotated[str | None, typer.Option(help="Where downloads are kept. [default: your user's cache]")]
Platform = Annotated[str | None, typer.Option(help="Which platform (GPL...) of a series that has several.")]


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # as in `| head`; typer ends quietly on it
        raise
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"rulomics {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show it.")] = False,
) -> None:
    pass


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path()) -> None:
    """Write a commented config to edit."""
    from rulomics.reading.inspection import write_template

    with _plain_errors():
        file = write_template(folder)
    print(f"Wrote {file}. Edit it, then: rulomics run {file} --cores all")


@app.command()
def inspect(
    source: Annotated[str, typer.Argument(help="A GEO accession or a file.")],
    platform: Platform = None,
    mirror: Mirror = None,
    cache: Cache = None,
) -> None:
    """Show a data set's platforms, scale and labels, and a config to paste."""
    from rulomics.reading.inspection import inspect_source

    with _plain_errors():
        print(inspect_source(source, mirror=mirror, cache=cache, platform=platform))


@app.command(context_settings={"ignore_unknown_options": True})
def run(
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[DATASET]... [SNAKEMAKE OPTIONS]")] = None,
    mirror: Mirror = None,
    verbose: Annotated[bool, typer.Option("--verbose", help="Show Snakemake's own output.")] = False,
) -> None:
    """Analyse data sets: YAML files, shipped names, or else the bundled one.

    Further options and targets go to Snakemake. Results go to results/ in the current folder.
    """
    from rulomics.workflow.terminal import run_briefly

    with _plain_errors():
        command = snakemake_command(arguments or [], mirror)
        if verbose:
            os.execv(command[0], command)
        sys.exit(run_briefly(command))


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(help="A model.json that a run wrote.")],
    new: Annotated[str, typer.Argument(help="A matrix file, a GEO accession, or a data set's YAML.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="[default: the terminal]")] = None,
    platform: Platform = None,
    mirror: Mirror = None,
    cache: Cache = None,
) -> None:
    """Classify new samples with a saved model."""
    from rulomics.evaluate.validation import score_sentence
    from rulomics.rules.predict import predict_source
    from rulomics.tables import write_table

    with _plain_errors():
        prediction = predict_source(model, new, mirror=mirror, cache=cache, platform=platform)
        for warning in prediction.warnings:
            print(f"Warning: {warning}", file=sys.stderr)
        if score := score_sentence(prediction):
            print(score, file=sys.stderr)
        write_table(prediction.table, output or sys.stdout)

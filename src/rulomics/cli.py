"""The `rulomics` command. Each command imports what it needs, so that `--help` is quick."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulomics import __version__
from rulomics.errors import InputError
from rulomics.workflow.command import snakemake_command

if TYPE_CHECKING:
    from rulomics.rules.predict import Prediction

app = typer.Typer(
    help="Short gene rules that classify samples, with an honest estimate of their accuracy.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Model = Annotated[Path, typer.Argument(help="A model.json that a run wrote.")]
Drop = Annotated[list[str] | None, typer.Option(help="A gene that is not truly measured; can be repeated.")]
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
    model: Model,
    new: Annotated[str, typer.Argument(help="A matrix file, a GEO accession, or a data set's YAML.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="[default: the terminal]")] = None,
    transform: Annotated[
        str | None,
        typer.Option(help="As in a data set's YAML: ct for Ct values, none for logs, log2, log_cpm..."),
    ] = None,
    drop: Drop = None,
    no_call_below: Annotated[float | None, typer.Option(help="The least score of a called class.")] = None,
    allow_unlike: Annotated[
        bool, typer.Option("--allow-unlike", help="Call even samples that are unlike the training samples.")
    ] = False,
    platform: Platform = None,
    mirror: Mirror = None,
    cache: Cache = None,
) -> None:
    """Classify new samples with a saved model."""
    from rulomics.atomic import check_not_input, replacing
    from rulomics.rules.predict import predict_source, source_files
    from rulomics.tables import write_table

    with _plain_errors():
        check_not_input(output, [model, *source_files(new)])
        prediction = predict_source(
            model,
            new,
            mirror=mirror,
            cache=cache,
            platform=platform,
            transform=transform,
            drop=drop or (),
            no_call_below=no_call_below,
            allow_unlike=allow_unlike,
        )
        _tell(prediction)
        with replacing(output) if output else nullcontext(sys.stdout) as draft:
            write_table(prediction.table, draft)


@app.command()
def recalibrate(
    model: Model,
    known: Annotated[str, typer.Argument(help="The YAML of some samples of each class, from the new assay.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The new model.json.")],
    drop: Drop = None,
    mirror: Mirror = None,
) -> None:
    """Move a model's cuts to another lab or assay, keeping its genes."""
    from rulomics.atomic import check_not_input
    from rulomics.reading.read import read_dataset
    from rulomics.rules.frozen import load_model
    from rulomics.rules.predict import source_files
    from rulomics.rules.recalibration import recalibrate

    with _plain_errors():
        check_not_input(output, [model, *source_files(known)])
        moved, held_out = recalibrate(load_model(model), read_dataset(known, mirror), drop or ())
        _tell(held_out)
        moved.save(output)
        print(moved)


@app.command()
def export(
    model: Model, output: Annotated[Path, typer.Option("--output", "-o", help="The workbook, an .xlsx file.")]
) -> None:
    """Write a panel as a workbook that turns typed values, logs or Ct, into a call."""
    from rulomics.atomic import check_not_input
    from rulomics.rules.frozen import load_model

    with _plain_errors():
        check_not_input(output, [model])
        load_model(model).export(output)


def _tell(prediction: "Prediction") -> None:
    """What goes with a table of predictions, on standard error."""
    from rulomics.evaluate.operating_point import worth_sentence
    from rulomics.evaluate.validation import score_sentence

    table, frozen = prediction.table.assign(truth=prediction.truth), prediction.frozen
    lines = [f"Note: {note}" for note in prediction.notes]
    lines += [f"Warning: {warning}" for warning in prediction.warnings]
    lines += [score_sentence(prediction), worth_sentence(table, frozen.class_names, frozen.case)]
    if uncalled := (table["predicted"] == "").sum():
        lines.append(f"No call on {uncalled} of {len(table)} samples; `qc` says why.")
    for line in filter(None, lines):
        print(line, file=sys.stderr)

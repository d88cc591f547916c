from contextlib import suppress

from rulomics.data.dataset import Dataset
from rulomics.errors import InputError
from rulomics.evaluate.folds import make_folds
from rulomics.tables import write_table
from rulomics.unified.framework import analyse_unified
from rulomics.workflow.job import job, write_notes

with job() as snakemake:
    data, seed = Dataset.load(snakemake.input.data), snakemake.params.seed
    held_out = None
    with suppress(InputError):  # a class from one patient cannot be split, but genes can still be ranked
        held_out = make_folds(data, folds=3, repeats=1, seed=seed)[0].test
    analysis = analyse_unified(data, held_out, seed=seed, **snakemake.params.settings)
    for name, table in analysis.tables.items():
        write_table(table, snakemake.output[name])
    write_notes(analysis.notes, snakemake.output.notes)

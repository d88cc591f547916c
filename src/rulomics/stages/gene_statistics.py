"""The stages that test each gene."""

from contextlib import suppress
from typing import TYPE_CHECKING

from rulomics.errors import InputError
from rulomics.stages.stage import Made, stage, tables_and_notes, within

if TYPE_CHECKING:
    from rulomics.result_files import ResultFiles

GENES = ["genes.tsv", "genes_notes.txt"]
UNIFIED = within("unified", "genes.tsv", "levels.tsv", "star.tsv", "validation.tsv", "notes.txt")
METHYLATION = within("methylation", "genes.tsv", "opposed.tsv", "values.tsv", "rules.tsv", "notes.txt")


@stage(*GENES, settings=["selection", "seed"], priority=1)
def genes(given: "ResultFiles") -> Made:
    from rulomics.stats.differential import analyse_genes
    from rulomics.stats.selection import Selection

    table, notes = analyse_genes(given.data, Selection(**given.settings["selection"]), given.settings["seed"])
    return {"genes.tsv": table.reset_index(), "genes_notes.txt": notes}


@stage(*UNIFIED, settings=["unified", "seed"], priority=1)
def unified(given: "ResultFiles") -> Made:
    from rulomics.evaluate.folds import make_folds
    from rulomics.unified.framework import analyse_unified

    held_out, seed = None, given.settings["seed"]
    with suppress(InputError):  # a class from one patient cannot be split, but genes can still be ranked
        held_out = make_folds(given.data, folds=3, repeats=1, seed=seed)[0].test
    found = analyse_unified(given.data, held_out, seed=seed, **given.settings["unified"])
    return tables_and_notes("unified", found.tables, found.notes)


@stage(
    *METHYLATION,
    needs=lambda study: study.linked("methylation"),
    settings=["methylation", "statbicrm", "seed"],
    matrices=6,
)
def methylation(given: "ResultFiles") -> Made:
    from rulomics.biology.methylation import analyse_methylation

    settings = given.settings
    other = given[f"../{settings['methylation']}/data"]
    found = analyse_methylation(given.data, other, settings["statbicrm"], settings["seed"])
    return tables_and_notes("methylation", *found)

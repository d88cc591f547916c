"""The stages that test each gene."""

from contextlib import suppress
from typing import TYPE_CHECKING

from rulomics.errors import InputError
from rulomics.stages.stage import Made, stage, tables_and_notes, within

if TYPE_CHECKING:
    from rulomics.result_files import ResultFiles

UNIFIED = within("unified", "genes.tsv", "levels.tsv", "star.tsv", "validation.tsv", "notes.txt")
METHYLATION = within("methylation", "genes.tsv", "opposed.tsv", "values.tsv", "rules.tsv", "notes.txt")


@stage("genes.tsv", settings=["selection", "seed"])
def genes(given: "ResultFiles") -> Made:
    from rulomics.stats.differential import differential_genes

    data, settings = given.data, given.settings
    about = {"case": data.case, "groups": data.groups, "symbols": data.symbols}
    table = differential_genes(
        data.X, data.y, **about, random_state=settings["seed"], **settings["selection"]
    )
    return {"genes.tsv": table.reset_index()}


@stage(*UNIFIED, settings=["unified", "seed"])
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
    from rulomics.biology import methylation as both
    from rulomics.stats.selection import Selection

    settings, seed = given.settings["statbicrm"], given.settings["seed"]
    matched = both.match(given.data, given[f"../{given.settings['methylation']}/data"])
    changes = both.compare_changes(matched, Selection.from_settings(settings), seed)
    opposed = both.opposed_genes(changes)
    tables = {"genes": changes, "opposed": opposed, "values": both.plotted_values(matched, opposed)}
    tables["rules"] = both.mined_rules(matched, settings, seed)
    return tables_and_notes("methylation", tables, both.describe(matched, changes))

"""The stages that say what the genes mean: enrichment and biomarkers."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from rulomics.biology.library_names import LIBRARIES
from rulomics.errors import OUTAGES
from rulomics.methods import title
from rulomics.stages.stage import Made, stage, tables_and_notes, within
from rulomics.stages.study import Study
from rulomics.words import joined

if TYPE_CHECKING:
    from rulomics.result_files import ResultFiles

ENRICHMENT = within("enrichment", "terms.tsv", "rules.tsv", "libraries.tsv", "notes.txt")


def _gmt_files(study: Study) -> list[str]:
    """The user's and the mirror's, so that a change reruns enrichment. The job reports one that is absent."""
    own = [Path(entry) for entry in study["enrichment"]["gene_sets"] or [] if entry not in LIBRARIES]
    mirrored = sorted(Path(study["mirror"]).glob("gene_sets/*.gmt*")) if study["mirror"] else []
    return [str(file) for file in [*own, *mirrored] if file.is_file()]


def _fetch_settings(study: Study) -> dict[str, Any]:
    wanted, hosts = study["enrichment"]["gene_sets"], study["enrichment"]["hosts"]
    return {"wanted": wanted, "mirror": study["mirror"], "cache": study["cache"], "hosts": hosts}


def _judged_models(study: Study) -> list[str]:
    return [*study.models(), "cv/summary.tsv", "cv/permutation.tsv"] if study["learners"] else []


def _beating_chance(given: "ResultFiles") -> dict[str, bool]:
    """By rule learner, from the files of `_judged_models`. The genes of one that does not mean nothing."""
    from rulomics.verdict import beats_chance

    methods = [file.removesuffix("/model.json") for file in given if file.endswith("/model.json")]
    return beats_chance(given)[methods].to_dict() if methods else {}


@stage("gene_sets/", reads=_gmt_files, settings=_fetch_settings, priority=1, local=True, matrices=0)
def gene_sets(given: "ResultFiles") -> Made:
    from rulomics.biology.libraries import TRY_AGAIN, gather_libraries, library_organism

    organism = library_organism(given.data)
    with TemporaryDirectory() as folder:
        settings = given.settings if given.data.symbols.any() else {"wanted": []}
        sources, left_out = gather_libraries(folder=Path(folder), organism=organism, **settings)
        made = {f"gene_sets/{file.name}": file.read_bytes() for file in Path(folder).iterdir()}
    for note in left_out:
        if note.endswith(TRY_AGAIN):
            OUTAGES.warning(note)
    return made | tables_and_notes("gene_sets", {"sources": sources}, left_out)


@stage(
    *ENRICHMENT,
    needs=lambda study: [
        "gene_sets/",
        "genes.tsv",
        *_judged_models(study),
        *["network/nodes.tsv"] * ("network" in study["analyses"]),
    ],
    settings=lambda study: (
        {key: value for key, value in study["enrichment"].items() if key not in ("gene_sets", "hosts")}
        | {"seed": study["seed"]}
    ),
)
def enrich(given: "ResultFiles") -> Made:
    from rulomics.biology.enrichment import analyse_enrichment, module_genes
    from rulomics.biology.gene_sets import read_gmt
    from rulomics.result_files import write_files

    sources = given["gene_sets/sources.tsv"]
    files = [f"gene_sets/{name}.gmt" for name in sources["library"]]
    with TemporaryDirectory() as folder:
        write_files({file: given.files[file] for file in files}, Path(folder))
        libraries = [read_gmt(Path(folder, file)) for file in files]
    beats = _beating_chance(given)
    models = [given[f"{method}/model.json"] for method in beats if beats[method]]
    modules = module_genes(given["network/nodes.tsv"]) if "network/nodes.tsv" in given else {}
    found = analyse_enrichment(given.data, libraries, given["genes.tsv"], models, modules, **given.settings)
    notes = given["gene_sets/notes.txt"] + found.notes
    if withheld := [title(method) for method in beats if not beats[method]]:
        notes.append(f"The genes of {joined(withheld)} were not tested, as their rules do not beat chance.")
    tables = {"terms": found.terms, "rules": found.rules}
    tables["libraries"] = sources.join(found.libraries.drop(columns="library"))
    return tables_and_notes("enrichment", tables, notes)


@stage(
    "biomarkers.tsv",
    needs=lambda study: [*_judged_models(study), "cv/chosen.tsv", "cv/predictions.tsv"],
    matrices=0,
)
def biomarkers(given: "ResultFiles") -> Made:
    import pandas as pd

    from rulomics.biology.biomarkers import biomarkers, with_recurrence

    folds = given["cv/predictions.tsv"].query("protocol == 'nested'").groupby(["repeat", "fold"]).ngroups
    chosen, tables = given["cv/chosen.tsv"], {}
    for frozen in (given[file] for file in given if file.endswith("/model.json")):
        markers = biomarkers(frozen.model, frozen.genes, frozen.symbols, frozen.class_names)
        tables[frozen.method] = with_recurrence(markers, chosen[chosen["method"] == frozen.method], folds)
    table = pd.concat(tables, names=["method"]).reset_index("method")
    return {"biomarkers.tsv": table.loc[table["method"].map(_beating_chance(given)).astype(bool)]}

"""Rebuild the table of human genes from the database of Debian's r-bioc-org.hs.eg.db."""

import csv
import gzip
import io
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path

DATABASE = "/usr/lib/R/site-library/org.Hs.eg.db/extdata/org.Hs.eg.sqlite"
HEADER = [
    *("#tax_id", "GeneID", "Symbol", "LocusTag", "Synonyms", "dbXrefs", "chromosome", "map_location"),
    *("description", "type_of_gene", "Symbol_from_nomenclature_authority"),
    *("Full_name_from_nomenclature_authority", "Nomenclature_status", "Other_designations"),
    *("Modification_date", "Feature_type"),
]
# Biological regions are enhancers and the like, which have no transcript.
GENES = """SELECT _id, gene_id, symbol FROM genes JOIN gene_info USING (_id) JOIN genetype USING (_id)
    WHERE gene_type != 'biological-region' ORDER BY CAST(gene_id AS INTEGER)"""
SYNONYMS = "SELECT _id, alias_symbol FROM alias JOIN gene_info USING (_id) WHERE alias_symbol != symbol"
# NCBI's own links to Ensembl, Ensembl's for the ids that those lack, and the curated transcripts.
LINKS = """SELECT _id, 'Ensembl:' || ensembl_id FROM ncbi2ensembl
    UNION SELECT _id, 'Ensembl:' || ensembl_id FROM ensembl
        WHERE ensembl_id NOT IN (SELECT ensembl_id FROM ncbi2ensembl)
    UNION SELECT _id, 'RefSeq:' || accession FROM refseq WHERE accession GLOB 'N[MR]_*'"""
# The database lacks HGNC's symbols. They differ from NCBI's for the mitochondrion: MT-CO1, once MTCO1.
OFFICIAL = """SELECT _id, 'MT-' || SUBSTR(alias_symbol, 3) FROM alias JOIN chromosomes USING (_id)
    WHERE chromosome = 'MT' AND alias_symbol GLOB 'MT*'"""


def cells(database: sqlite3.Connection, query: str) -> dict[int, str]:
    """Each gene's values, joined by a bar."""
    values = defaultdict(set)
    for gene, value in database.execute(query):
        values[gene].add(value)
    return {gene: "|".join(sorted(own)) for gene, own in values.items()}


def main() -> None:
    text = io.StringIO()
    table = csv.DictWriter(text, HEADER, restval="-", delimiter="\t", lineterminator="\n")
    table.writeheader()
    with closing(sqlite3.connect(f"file:{DATABASE}?mode=ro", uri=True)) as database:
        queries = {"Synonyms": SYNONYMS, "dbXrefs": LINKS, "Symbol_from_nomenclature_authority": OFFICIAL}
        columns = {name: cells(database, query) for name, query in queries.items()}
        for gene, entrez, symbol in database.execute(GENES):
            known = {name: column[gene] for name, column in columns.items() if gene in column}
            table.writerow({"#tax_id": 9606, "GeneID": entrez, "Symbol": symbol, **known})
    file = Path(__file__).with_name("Homo_sapiens.gene_info.gz")
    file.write_bytes(gzip.compress(text.getvalue().encode(), mtime=0))


if __name__ == "__main__":
    main()

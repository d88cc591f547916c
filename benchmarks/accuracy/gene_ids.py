"""The share of ids that resolve in the mirror's sequencing series and cohorts, with no `symbols` key."""

from collections.abc import Iterator

from benchmarks.harness import MIRROR
from rulomics.data.dataset import Dataset
from rulomics.gene_info import shipped_table
from rulomics.identity import JOINT, organism_of, resolve
from rulomics.reading.read import read_matrix


def matrices() -> Iterator[tuple[str, Dataset]]:
    yield "GSE164073", read_matrix("GSE164073", mirror=MIRROR)
    platelets = MIRROR / "geo/series/GSE68nnn/GSE68086/suppl/GSE68086_TEP_data_matrix.txt.gz"
    yield "GSE68086", read_matrix(platelets, mirror=MIRROR)
    for file in sorted(MIRROR.glob("cohorts/*/*/matrix.tsv.gz")):
        yield "/".join(file.parts[-3:-1]), read_matrix(file, mirror=MIRROR)


def main() -> None:
    print("| data | species | ids | with a symbol | with a current human one | by the ids alone |")
    print("|-|-|-:|-:|-:|-:|")
    for name, data in matrices():
        current, total = shipped_table(data.organism).current, len(data.genes)
        alone = resolve(data.genes, [""] * total, shipped_table(organism_of(data.genes))).symbols
        known = [not current.isdisjoint(symbol.split(JOINT)) for symbol in data.symbols]
        shares = [f"{sum(map(bool, cells)) / total:.1%}" for cells in (data.symbols, known, alone)]
        print(f"| {' | '.join([name, data.organism, f'{total:,}', *shares])} |", flush=True)


if __name__ == "__main__":
    main()

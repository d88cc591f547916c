"""Which terms of a library hold more of a list's genes than chance would put there."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.special import bdtrc, gammaln

from rulomics.arrays import Floats, Ints, Texts
from rulomics.biology.gene_sets import Library
from rulomics.identity import JOINT
from rulomics.stats.fdr import benjamini_hochberg

UNKNOWN = -1
#: A library that knows a smaller share of the measured genes is a few chosen sets, and no annotation.
LOW_MAPPING = 0.2


@dataclass(frozen=True, eq=False)
class Background:
    """A library cut down to the measured genes, each counted once.

    Genes that it does not know are left out, unless it knows so few that the rest are no fair sample.
    """

    terms: Texts  #: those of an eligible size
    names: Texts
    library: Library
    rows: Ints  #: each term's position in the library
    total: int  #: the number of genes
    sizes: Ints  #: each term's number of genes
    gene_of: Ints  #: each measured column's position in the library's symbols, or `UNKNOWN`
    mapped: float  #: the share of the distinct measured symbols that the library knows
    shares: Floats | None  #: each term's share of the probes, where probes and not genes are drawn

    @classmethod
    def of(
        cls,
        library: Library,
        measured: ArrayLike,
        min_size: int = 5,
        max_size: int | None = 500,
        by_probes: bool = False,
    ) -> "Background":
        """`measured` holds each column's symbol; sizes count measured genes.

        A probe of several genes counts as the first that the library knows, so that it cannot fill a
        gene family's term alone. `by_probes` allows for genes with many probes being listed more often.
        """
        codes, distinct = pd.factorize(np.asarray(measured, dtype=object))
        known = _first_known(distinct, library)
        mapped = int(np.sum(known != UNKNOWN)) / max(int(np.sum(distinct != "")), 1)
        if mapped < LOW_MAPPING:
            library = library.widened({entry.split(JOINT)[0] for entry in distinct[known == UNKNOWN]})
            known = _first_known(distinct, library)
        gene_of = known[codes]
        probes = np.bincount(gene_of[gene_of != UNKNOWN], minlength=len(library.symbols))
        sizes, total = library.members @ np.sign(probes), int(np.count_nonzero(probes))
        rows = np.flatnonzero((sizes >= min_size) & (sizes <= (max_size or total)))
        shares = (library.members @ probes)[rows] / probes.sum() if by_probes else None
        return cls(
            library.terms[rows],
            library.names[rows],
            library,
            rows,
            total,
            sizes[rows],
            gene_of,
            mapped,
            shares,
        )

    def genes(self, columns: ArrayLike) -> Ints:
        """The distinct known genes of some measured columns."""
        return np.setdiff1d(self.gene_of[np.asarray(columns, dtype=np.intp)], [UNKNOWN])

    def test(self, columns: ArrayLike, min_hits: int = 1) -> pd.DataFrame:
        """Test the genes of some measured columns. Rows are the terms with `min_hits`, best first.

        The index is the position in `terms`. The q-values correct for all of `terms`, hit or not.
        """
        genes = self.genes(columns)
        genes = genes[pc.sort_indices(self.library.symbols.take(genes)).to_numpy()]
        held = self.library.members[:, genes].tocsr()[self.rows]
        hits, sizes = np.diff(held.indptr), self.sizes
        p_value, p_ease = (
            self.tails(np.arange(len(hits)), hits - less, len(genes) - less) for less in (0, 1)
        )
        shares = sizes / self.total if self.shares is None else self.shares
        symbols = self.library.symbols.take(genes).to_numpy(zero_copy_only=False)[held.indices].tolist()
        fields = {
            "term": self.terms,
            "name": self.names,
            "hits": hits,
            "listed": np.full(len(hits), len(genes)),
            "size": sizes,
            "background": np.full(len(hits), self.total),
            "fold": hits / max(len(genes), 1) / shares,
            "p_value": p_value,
            "q_value": benjamini_hochberg(p_value),
            "p_ease": p_ease,
            "q_ease": benjamini_hochberg(p_ease),
        }
        rows = np.flatnonzero(hits >= min_hits)
        rows = rows[np.argsort(p_value[rows], kind="stable")]
        spans = zip(held.indptr[rows].tolist(), held.indptr[rows + 1].tolist(), strict=True)
        table = {name: field[rows] for name, field in fields.items()}
        table["genes"] = np.array([", ".join(symbols[start:end]) for start, end in spans], dtype=object)
        return pd.DataFrame(table, index=rows, copy=False)

    def satisfied(self, terms: ArrayLike, rules: csr_array) -> csr_array:
        """Terms × rules: whether a term holds all of a rule's genes. `rules` is rules × measured columns."""
        known = np.flatnonzero(self.gene_of != UNKNOWN)
        rows = self.rows[np.asarray(terms, dtype=np.intp)]
        holds = self.library.members[rows][:, self.gene_of[known]].astype(np.int32)
        uses = (rules != 0).astype(np.int32)
        shared = (holds @ uses[:, known].T).tocsr()
        shared.data = shared.data == uses.sum(axis=1)[shared.indices]
        shared.eliminate_zeros()
        return shared.sorted_indices()

    def tails(self, terms: Ints, hits: Ints, listed: int) -> Floats:
        """For positions in `terms`, the chance that at least `hits` of `listed` random genes are in each."""
        tails, some = np.ones(len(hits)), np.flatnonzero(hits > 0)
        if self.shares is not None:
            tails[some] = bdtrc(hits[some] - 1, listed, self.shares[terms[some]])
        elif len(some):
            tails[some] = hypergeometric_tail(hits[some], self.total, self.sizes[terms[some]], listed)
        return tails


def hypergeometric_tail(hits: Ints, total: int, sizes: Ints, listed: int) -> Floats:
    """P(X ≥ hits), where X counts those of `listed` draws from `total` that fall in a set of `sizes`.

    Terms of one size share a distribution, so each is summed once: scipy sums it anew for each term.
    """
    occurs = np.bincount(sizes) > 0
    distinct, rows = np.flatnonzero(occurs), (occurs.cumsum() - 1)[sizes]
    log_factorial = gammaln(np.arange(total + 1) + 1)

    def log_choose(n: Ints | int, k: Ints | int) -> Floats:
        rest = np.subtract(n, k)
        ways = log_factorial[n] - log_factorial[k] - log_factorial[np.maximum(rest, 0)]
        return np.where(rest >= 0, ways, -np.inf)

    size, counts = distinct[:, None], np.arange(min(listed, distinct[-1]) + 1)
    ways = log_choose(size, counts) + log_choose(total - size, listed - counts)
    tails = np.cumsum(np.exp(ways - log_choose(total, listed))[:, ::-1], axis=1)[:, ::-1]
    return np.minimum(tails[rows, hits], 1)


def _first_known(entries: Texts, library: Library) -> Ints:
    """For entries such as `A /// B`: the position in the library's symbols of the first that is there."""
    places = {symbol: at for at, symbol in enumerate(library.symbols.to_pylist()) if symbol}
    found = (
        next((places[part] for part in (entry, *entry.split(JOINT)) if part in places), UNKNOWN)
        for entry in entries
    )
    return np.fromiter(found, np.intp, len(entries))

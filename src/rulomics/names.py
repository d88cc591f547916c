"""The names that people give to samples, columns and genes: comparing them, and telling their kind."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from rulomics.arrays import Texts

#: Plain names of what is known of samples.
ACCESSION = re.compile(r"GSM\d+|[SED]R[RSX]\d{6,}|TCGA-\w\w-\w{4}.*")  # unlike `s1`, the same everywhere
ABOUT_SAMPLES = re.compile(
    r"class|label|group|target|outcome|status|response|survival|event|age|sex|gender|stage|grade|batch|time"
    r"|index|bmi|psa|purity|weight|(patient|subject|donor|individual)(id)?",
    re.IGNORECASE,
)
SYMBOL_COLUMN = re.compile(
    r"(gene|hgnc|mgi|hugo)?symbols?|(external|ucscref)?genename|ilmngene|geneassignment|hugo"
)
_PATIENT = re.compile(
    r"(bcr|unique|study)?(patient|pat|pt|u?subj(ect)?|individual|donor|participant|person|volunteer|case"
    r"|mouse|rat|animal|cellline|specimen|tumou?r(?=.))(id|identifier|no|nr|num(ber)?|code|barcode|name|uuid)?"
    r"(ch\d)?"
)
_NO_SYMBOL = {"", "---", "NA", "null", "NULL"}
_SEPARATORS = re.compile(r"///|[;,]")
_LIKE_SYMBOL = re.compile(r"[A-Za-z][A-Za-z0-9.@-]{1,14}")
_PUNCTUATION = re.compile(r"[\W_]")
_ADDED = re.compile(r"^x(?=\d)|^(ens[a-z]+\d+)\.\d+$")


def folded(text: str) -> str:
    """`text` without letter case, and with each accented letter in one encoding."""
    return normalize("NFKC", text).casefold()


def plain(name: str) -> str:
    """`name` without letter case, spaces or punctuation: `Sample_ID` and `sample id` are one name."""
    return re.sub(r"[\W_]+", "", folded(name))


def is_patient_field(name: str) -> bool:
    """Whether a field is named like a patient's id, even if `numbered`."""
    return _PATIENT.fullmatch(plain(re.sub(r"#\d+$", "", name))) is not None


def gene_key(name: str) -> str:
    """What the spellings of one gene's id share: letter case, R's `X` and dots, Ensembl's version aside."""
    dotted = _PUNCTUATION.sub(".", name.casefold())
    return _ADDED.sub(r"\1", dotted)


def find_name(wanted: str, names: Iterable[str]) -> str | None:
    """`wanted` itself, or else the only one of `names` that is another spelling of it."""
    names = list(names)
    alike = [wanted] if wanted in names else [name for name in names if plain(name) == plain(wanted)]
    return alike[0] if len(alike) == 1 else None


def nearest(name: str, names: Iterable[str]) -> str | None:
    """What `name` may have been before R or a spreadsheet changed it (`X1.A`, `1` for `001`), or a typo."""
    by_stem = {_stem(other): other for other in names}
    close = difflib.get_close_matches(_stem(name), by_stem, n=1, cutoff=0.85)
    return by_stem[close[0]] if close else None


def _stem(name: str) -> str:
    return re.sub(r"^x(?=\d)|(?<!\d)0+(?=\d)", "", plain(re.sub(r"\.0+$", "", name)))


def numbered(names: Sequence[str]) -> list[str]:
    """`names` made unique: the second `TP53` becomes `TP53#2`."""
    taken = set(names)
    if len(taken) == len(names):
        return list(names)
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name}#{seen[name]}" in taken:
            seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return unique


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def clean_symbols(cells: Iterable[str]) -> list[str]:
    """Each cell's symbols, without repeats, joined by ` /// `."""
    return ["" if cell in _NO_SYMBOL else cell if cell.isalnum() else _cleaned(cell) for cell in cells]


def _cleaned(cell: str) -> str:
    if re.search(r"(?<!/)//(?!/)", cell):  # Affymetrix's records: accession // symbol // title // …
        parts = [[*record.split("//"), ""][1] for record in cell.split("///")]
    else:
        parts = _SEPARATORS.split(cell)
    return " /// ".join(dict.fromkeys(part for part in map(str.strip, parts) if part not in _NO_SYMBOL))


def are_symbols(genes: Sequence[str] | Texts) -> bool:
    """Symbols differ in their letters, whereas probe ids and accessions differ only in their digits."""
    some = genes[:: max(1, len(genes) // 500)]
    stems = {re.sub(r"\d", "", gene) for gene in some if _LIKE_SYMBOL.fullmatch(gene)}
    return len(stems) > max(1, 0.3 * len(some))

"""Samples × genes with what is known of both, and its folder on disk, which opens in milliseconds."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulomics.arrays import Floats, Ints, Texts
from rulomics.errors import InputError
from rulomics.names import numbered

FORMAT_VERSION = 2
Fields = dict[str, list[str]]  #: a sheet as text: each column's name → a cell per sample, blank if unknown

_LABELS = {  # a keyword of `with_labels` → its role, and the name of a new column for it
    "classes": ("class_from", "class"),
    "groups": ("group_from", "patient"),
    "cohorts": ("cohort_from", "cohort"),
    "batches": ("batch_from", "batch"),
}
_SAVED_AS_IS = ("name", "case", "kind", "organism", "transform", "about", "warnings", "notes", "sources")


@dataclass(frozen=True)
class Roles:
    """Which columns of a sheet hold what, under the names of the YAML's keys."""

    class_from: str | None = None
    group_from: str | None = None  #: the patient, who is one unit of evidence
    batch_from: tuple[str, ...] = ()  #: nuisances to adjust for
    cohort_from: str | None = None  #: what a model must carry over to
    covariates: tuple[str, ...] = ()
    order_from: tuple[str, ...] = ()  #: technical dates or numbers that are too fine to be batches


@dataclass(frozen=True, eq=False)
class Dataset:
    """Samples × genes, with a sample sheet whose columns have roles.

    Make one with `read_dataset`, `from_frames` or `from_anndata`, which check it and put it on the scale
    on which it is analysed. It never changes: each method returns a new one.

    Attributes
    ----------
    values : ndarray, samples × genes
        After `transform`; NaN where missing. `X` and `y` are the values and classes with their labels.
    genes, symbols : ndarray of str
        The columns' unique ids, and their current symbols: empty if unknown, several joined by " /// ".
    sheet : DataFrame
        What is known of the samples, by id. `roles` names its columns of classes, patients and so on.
    case : str
        The positive class.
    kind : {"expression", "methylation"}
    organism : str
        The species' Latin name; empty if unknown.
    transform : str
        What was done to the values as given, by its name in the YAML.
    library_sizes : ndarray or None
        Each sample's total, if the values were read counts. `counts()` gives those back.
    reference_genes : tuple of str
        The ids of the genes that each sample's Ct values are relative to.
    about : dict
        What the file says of itself, such as GEO's title, type, organism and platform.
    warnings, notes : list of str
        Sentences on what is in doubt, and on what was decided or dropped.
    sources : dict
        The SHA-256 of each file that was read.
    """

    name: str
    values: Floats = field(repr=False)
    genes: Texts = field(repr=False)
    symbols: Texts = field(repr=False)
    sheet: pd.DataFrame = field(repr=False)
    roles: Roles = Roles()
    case: Any = None
    kind: str = "expression"
    organism: str = ""
    transform: str = "none"
    library_sizes: Floats | None = field(default=None, repr=False)
    reference_genes: tuple[str, ...] = ()
    about: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict, repr=False)  #: its YAML's keys; not saved

    @classmethod
    def from_frames(cls, values: pd.DataFrame, samples: pd.DataFrame, **settings: Any) -> "Dataset":
        """Make a data set of two tables, with the checks and the choice of scale that files get.

        Parameters
        ----------
        values : DataFrame, samples × genes
            It is copied, never changed.
        samples : DataFrame
            The sample sheet, joined to `values` by its index.
        **settings
            The YAML's keys, such as `class_from`, `group_from` and `batch_from`, and a `name`.
            `symbols` maps gene ids to symbols, or lists one for each gene.

        Examples
        --------
        >>> data = Dataset.from_frames(values, samples, class_from="class", batch_from="site")
        """
        from rulomics.data.build import from_frames

        return from_frames(values, samples, **settings)

    @classmethod
    def from_anndata(cls, adata: Any, *, layer: str | None = None, **settings: Any) -> "Dataset":
        """Make a data set of an AnnData object, with `obs` as the sample sheet.

        Parameters
        ----------
        adata : AnnData
            Dense or sparse. It is copied, never changed.
        layer : str, optional
            The layer to read in place of `X`.
        **settings
            As for `from_frames`. `symbols` may name a column of `var`; one named like it is found anyway.
        """
        from rulomics.data.build import from_anndata

        return from_anndata(adata, layer, **settings)

    @classmethod
    def of(
        cls,
        name: str | Path,
        values: Floats,
        genes: ArrayLike,
        samples: ArrayLike,
        symbols: ArrayLike | None = None,
        fields: Mapping[str, Any] | None = None,
        **rest: Any,
    ) -> Self:
        """Put the parts together as they are, unchecked."""
        ids = np.asarray(genes, dtype=object)
        named = np.full(len(ids), "", object) if symbols is None else np.asarray(symbols, dtype=object)
        return cls(
            str(name), values, ids, named, pd.DataFrame(fields, pd.Index(samples, name="sample")), **rest
        )

    @cached_property
    def X(self) -> pd.DataFrame:
        """The values. A model that is fitted on them, or on a part, knows their symbols and transform."""
        table = pd.DataFrame(self.values, self.y.index, self.gene_table.index, copy=False)
        table.attrs["rulomics"] = _Origin(self)
        return table

    @cached_property
    def y(self) -> pd.Series:
        """The class names, by sample."""
        return pd.Series(self.classes, self.sheet.index.rename("sample"), name="class")

    @cached_property
    def samples(self) -> Texts:
        return self.sheet.index.to_numpy(object)

    @cached_property
    def fields(self) -> Fields:
        return as_fields(self.sheet)

    @cached_property
    def classes(self) -> Texts:
        """Each sample's class name."""
        return self.sheet[self.roles.class_from].to_numpy()

    @cached_property
    def class_names(self) -> list[Any]:
        """The classes in sorted order, which is the order of an estimator's `classes_`."""
        return np.unique(self.classes).tolist()

    @cached_property
    def labels(self) -> Ints:
        """Each sample's position in `class_names`."""
        return np.unique(self.classes, return_inverse=True)[1]

    @property
    def case_label(self) -> int:
        return self.class_names.index(self.case)

    @cached_property
    def groups(self) -> Texts | None:
        """Each sample's patient; None if all samples are independent."""
        return self.sheet[self.roles.group_from].to_numpy() if self.roles.group_from else None

    @cached_property
    def patients(self) -> Ints | None:
        """`groups` as numbers from 0."""
        return self._numbered(self.roles.group_from)

    @cached_property
    def batches(self) -> Ints | None:
        """Each sample's combination of the batch columns, as a number from 0."""
        return self._numbered(*self.roles.batch_from)

    @cached_property
    def cohorts(self) -> Ints | None:
        """Each sample's position in `cohort_names`."""
        return self._numbered(self.roles.cohort_from)

    @property
    def cohort_names(self) -> list[Any]:
        return np.unique(self.sheet[self.roles.cohort_from]).tolist() if self.roles.cohort_from else []

    @property
    def covariates(self) -> pd.DataFrame:
        return self.sheet[list(self.roles.covariates)]

    @cached_property
    def gene_names(self) -> Texts:
        return symbol_or_id(self.symbols, self.genes)

    @cached_property
    def gene_table(self) -> pd.DataFrame:
        """The column `symbol`, by gene: the start of every table of genes."""
        ids = pd.Index(self.genes, name="gene", tupleize_cols=False).infer_objects()
        return pd.DataFrame({"symbol": self.symbols}, ids)

    def counts(self) -> Floats:
        """The read counts, samples × genes, of which `values` are log2(counts per million + 1)."""
        if self.library_sizes is None:
            raise InputError(f"{self.name} holds no read counts. If it should, set `transform: log_cpm`.")
        counts = np.exp2(self.values)
        counts -= 1
        counts *= self.library_sizes[:, None] / 1e6
        return counts.round(5, out=counts)  # whole numbers come back whole

    def _numbered(self, *columns: str | None) -> Ints | None:
        codes = [np.unique(self.sheet[name], return_inverse=True)[1] for name in columns if name]
        return np.unique(codes, axis=1, return_inverse=True)[1].ravel() if codes else None

    def take(
        self, rows: ArrayLike | None = None, columns: ArrayLike | None = None, *, overwrite: bool = False
    ) -> Self:
        """Keep some samples and genes.

        Parameters
        ----------
        rows, columns : positions or a mask, optional
        overwrite : bool
            Reuse the memory of `values`, which may fill the machine's, and so spoil this data set. The
            positions must then rise.
        """
        at, of = (
            np.arange(size)[slice(None) if chosen is None else np.asarray(chosen)]
            for size, chosen in zip(self.values.shape, (rows, columns), strict=True)
        )
        if overwrite and (len(at), len(of)) == self.values.shape:
            return self
        memory = self.values.reshape(-1) if overwrite else np.empty(len(at) * len(of))
        values = memory[: len(at) * len(of)].reshape(len(at), len(of))
        for to, row in zip(values, at, strict=True):
            to[:] = self.values[row] if columns is None else self.values[row, of]
        genes, symbols, sheet = self.genes[of], self.symbols[of], self.sheet.iloc[at]
        sizes = None if self.library_sizes is None else self.library_sizes[at]
        return replace(self, values=values, genes=genes, symbols=symbols, sheet=sheet, library_sizes=sizes)

    def with_labels(self, **labels: ArrayLike | None) -> Self:
        """Give the samples other `classes`, `groups`, `cohorts` or `batches`: one each in order, or None."""
        sheet, roles = self.sheet.copy(), asdict(self.roles)
        for key, given in labels.items():
            role, name = _LABELS[key]
            if given is not None:
                cells = np.asarray(given)
                if roles[role] and key != "batches":
                    name = roles[role]
                elif name in sheet and sheet[name].tolist() != cells.tolist():
                    name = numbered([*sheet, name])[-1]
                sheet[name] = cells
            columns = () if given is None else (name,)
            roles[role] = columns if key == "batches" else next(iter(columns), None)
        return replace(self, sheet=sheet, roles=Roles(**roles))

    def noted(self, *sentences: str) -> Self:
        return replace(self, notes=[*self.notes, *sentences])

    def warned(self, *sentences: str) -> Self:
        return replace(self, warnings=[*self.warnings, *sentences])

    def save(self, folder: str | Path) -> None:
        """Write `values.npy` and `dataset.json` in `folder`, for `load`."""
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        np.save(folder / "values.npy", np.ascontiguousarray(self.values))
        lists = ("genes", "symbols", "samples", "library_sizes", "reference_genes")
        saved = {key: getattr(self, key) for key in (*_SAVED_AS_IS, *lists)}
        sheet = self.sheet.astype(object).where(self.sheet.notna(), None).to_dict("list")
        saved = {"format_version": FORMAT_VERSION, **saved, "fields": sheet, "roles": asdict(self.roles)}
        (folder / "dataset.json").write_text(json.dumps(saved, default=list), encoding="utf-8")

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Open a folder that this or an earlier version saved. Its values are mapped from disk, read-only."""
        try:
            saved: dict[str, Any] = json.loads((Path(folder) / "dataset.json").read_bytes())
            if (version := saved.pop("format_version", 1)) > FORMAT_VERSION:
                raise ValueError(f"its format is version {version}, so it needs a later rulomics")
            values = np.asarray(np.load(Path(folder) / "values.npy", mmap_mode="r"))
            if version == 1:
                labels = {key: saved.pop(key) for key in ("classes", "groups")}
                return cls.of(values=values, fields=saved.pop("attributes"), **saved).with_labels(**labels)
            roles = saved.pop("roles")
            roles |= {key: tuple(names) for key, names in roles.items() if isinstance(names, list)}
            saved["reference_genes"] = tuple(saved["reference_genes"])
            if saved["library_sizes"] is not None:
                saved["library_sizes"] = np.array(saved["library_sizes"], dtype=float)
            return cls.of(values=values, roles=Roles(**roles), **saved)
        except (OSError, EOFError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(f"{folder} cannot be opened as a saved data set: {error}.") from None


class _Origin(str):
    """A data set's name that leads back to it. pandas deep-copies `attrs` and writes them as JSON."""

    data: Dataset

    def __new__(cls, data: Dataset) -> Self:
        origin = super().__new__(cls, data.name)
        origin.data = replace(data)  # without the cached `X`, which would make a cycle
        return origin

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (self.data.name,)


def origin_of(X: Any) -> Dataset | None:
    """The data set of whose `X` a table was made, if any."""
    return getattr(getattr(X, "attrs", {}).get("rulomics"), "data", None)


def as_fields(sheet: pd.DataFrame) -> Fields:
    def text(cell: object) -> str:
        return f"{cell:.15g}" if isinstance(cell, float) else str(cell)

    cells = sheet.astype(object).where(sheet.notna(), "")
    return {str(name): list(map(text, column.tolist())) for name, column in cells.items()}


def symbol_or_id(symbols: Texts | pd.Series, genes: Texts | pd.Series) -> Texts:
    """What people call each gene: its symbol, or else its id."""
    return np.where(symbols == "", genes, symbols)

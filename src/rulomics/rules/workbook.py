"""A panel as a spreadsheet, whose formulas turn typed values into the score and call of `predict`."""

from itertools import compress
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from rulomics import __version__
from rulomics.atomic import replacing
from rulomics.data.transforms import LAST_CYCLE
from rulomics.errors import InputError
from rulomics.rules import sample_checks as checks
from rulomics.rules.calls import DOUBT, NO_CALL, OK, unsure
from rulomics.rules.frozen import FrozenModel

SAMPLES = 96  #: rows to fill, as on a plate
FIRST_ROW = 6  #: of samples; the headings are in the row above
SCALE_CELL = "B3"
UNDETECTED = ("Undetermined", "Undet", "No Ct")

_LARGEST_LOG = 50
_IS_CT = 'Samples!$B$3="Ct"'
_TO_FILL = PatternFill("solid", fgColor="FFF9DB")
_BOX = Border(*[Side("thin", color="CCCCCC")] * 4)
_BOLD = Font(name="Calibri", size=11, bold=True)
_LEFT = Alignment(horizontal="left")


class Formula(str):
    """Text that the spreadsheet is to work out. Any other text stays text, whatever it starts with."""


def write_workbook(frozen: FrozenModel, path: Path) -> None:
    """`FrozenModel.export`."""
    if frozen.model.voting != "soft":
        raise InputError(
            f"Only a panel can be exported, and this is a {frozen.method} model. Give panel/model.json."
        )
    if not len(frozen.model):
        raise InputError("The panel has no rules, so there is nothing to export.")
    if not frozen.sample_statistics.logged:
        raise InputError(
            "The panel learnt from unlogged values, and a workbook takes logs. Train it on logs."
        )
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"{path} would be an Excel workbook, so its name must end in .xlsx.")
    book = Workbook()
    book.active.title = "Samples"
    _samples_sheet(book.active, frozen)
    _rules_sheet(book.create_sheet("Rules"), frozen)
    _genes_sheet(book.create_sheet("Genes"), frozen)
    working = book.create_sheet("Working")
    for row in range(FIRST_ROW, FIRST_ROW + SAMPLES):
        steps = _Steps(frozen, row)
        _write(working, row, list(steps.formulas.values()))
        _write(book.active, row, steps.results(), first=2 + len(frozen.genes))
    _write(working, 1, ["The steps from each row of Samples to its call. Nothing here is to be changed."])
    _headings(working, FIRST_ROW - 1, list(steps.formulas), width=12)
    with replacing(path) as draft:
        book.save(draft)


def _write(sheet: Worksheet, row: int, cells: list[Any], first: int = 1) -> None:
    for column, value in enumerate(cells, first):
        cell = sheet.cell(row, column)
        if isinstance(value, Formula):
            cell.value = f"={value}"
        elif isinstance(value, str):
            cell.value = ILLEGAL_CHARACTERS_RE.sub("", value)
            cell.data_type = "s"
            cell.quotePrefix = value.startswith(("=", "+", "-", "@"))  # so it stays text when edited, too
        else:
            cell.value = value


def _headings(sheet: Worksheet, row: int, names: list[str], width: int) -> None:
    _write(sheet, row, names)
    for cell in sheet[row]:
        cell.font, cell.alignment = _BOLD, Alignment(wrap_text=True, vertical="bottom")
        sheet.column_dimensions[cell.column_letter].width = width


def _scored_classes(frozen: FrozenModel) -> list[int]:
    names = frozen.class_names
    return [names.index(frozen.case)] if len(names) == 2 else list(range(len(names)))


def _samples_sheet(sheet: Worksheet, frozen: FrozenModel) -> None:
    logs = "log2" if frozen.kind == "expression" else "M values"
    scales = [logs, "Ct"] if frozen.kind == "expression" else [logs]
    _write(sheet, 1, [f"{' or '.join(frozen.class_names)}: the panel of {frozen.dataset}"])
    _write(sheet, 2, ["Choose the scale, and type a row for each sample. Leave a failed measurement empty."])
    _write(sheet, 3, ["Values are", "Ct" if frozen.transform == "ct" else logs])
    sheet["A1"].font, sheet[SCALE_CELL].fill, sheet[SCALE_CELL].font = (
        Font(name="Calibri", size=14, bold=True),
        _TO_FILL,
        _BOLD,
    )
    choice = DataValidation(type="list", formula1=f'"{",".join(scales)}"', showErrorMessage=True)
    choice.add(SCALE_CELL)
    sheet.add_data_validation(choice)

    scores = [f"Score of {frozen.class_names[label]}" for label in _scored_classes(frozen)]
    names = ["Sample", *frozen.gene_names, "Call", *scores, "QC"]
    _headings(sheet, FIRST_ROW - 1, names, width=max(11, min(20, max(map(len, frozen.gene_names)) + 2)))
    genes = len(frozen.genes)
    for at, width in ((1, 16), (genes + 2, 16), (len(names), 64)):
        sheet.column_dimensions[get_column_letter(at)].width = width
    for cells in sheet.iter_rows(FIRST_ROW, FIRST_ROW + SAMPLES - 1, max_col=len(names)):
        for cell in cells[: genes + 1]:
            cell.fill, cell.border, cell.alignment = _TO_FILL, _BOX, _LEFT
        cells[0].number_format = "@"  # a sample called 1-3 is no date
        cells[genes + 1].font = _BOLD
        for cell in cells[genes + 2 : -1]:
            cell.number_format, cell.alignment = "0.000", _LEFT
    sheet.freeze_panes = sheet.cell(FIRST_ROW, 2)
    sheet.page_setup.orientation, sheet.sheet_properties.pageSetUpPr.fitToPage = "landscape", True
    sheet.page_setup.fitToHeight = 0


def _rules_sheet(sheet: Worksheet, frozen: FrozenModel) -> None:
    """The formulas read a rule's numbers from the row after its position."""
    _headings(sheet, 1, ["Gene", "Minus", "Cut", "Class", "Weight", "full_vote_at"], width=20)
    for row, rule in enumerate(frozen.rules, 2):
        (condition,) = rule.conditions
        _write(
            sheet,
            row,
            [condition.gene, condition.minus, condition.low, rule.label, rule.weight, rule.full_vote_at],
        )
        for cell in sheet[row]:
            cell.alignment = _LEFT
    notes = [
        "A rule holds where gene − minus > cut, in logs. Ct values are negated first, and an undetected "
        f"gene counts as cycle {LAST_CYCLE}.",
        frozen.voting,
        *map(str, frozen.recalibrations),
        "The cuts hold for the assay on which they were set. These few genes cannot show a sample of "
        f"another tissue. Written by rulomics {__version__}.",
    ]
    for row, note in enumerate(notes, len(frozen.model) + 3):
        _write(sheet, row, [note])
        sheet.merge_cells(start_row=row, end_row=row, start_column=1, end_column=6)
        sheet.cell(row, 1).alignment = Alignment(wrap_text=True, vertical="top")
        sheet.row_dimensions[row].height = 16 * (1 + len(note) // 110)


def _genes_sheet(sheet: Worksheet, frozen: FrozenModel) -> None:
    """The genes in the order of Samples' columns, and the classes: the formulas hold no user's text."""
    statistics = frozen.gene_statistics
    rows = {
        "Gene": frozen.gene_names,
        "Id": list(frozen.genes),
        "Training mean": statistics.mean.tolist(),
        "Training deviation": statistics.deviation.tolist(),
        "Training minimum": statistics.minimum.tolist(),
        "Classes": frozen.class_names,
    }
    for row, (name, cells) in enumerate(rows.items(), 1):
        _write(sheet, row, [name, *cells])
        sheet.cell(row, 1).font = _BOLD
    for column in range(1, sheet.max_column + 1):
        sheet.column_dimensions[get_column_letter(column)].width = 20


class _Steps:
    """One sample's row of the sheet Working: named formulas, each of which may refer to earlier ones."""

    def __init__(self, frozen: FrozenModel, row: int) -> None:
        self.frozen, self.row = frozen, row
        self.formulas: dict[str, Formula] = {}
        self.columns = [get_column_letter(2 + at) for at in range(len(frozen.genes))]
        self.typed = f"Samples!{self.columns[0]}{row}:{self.columns[-1]}{row}"
        self.values = [
            self._add(f"value {at}", self._value(column)) for at, column in enumerate(self.columns, 1)
        ]
        self.totals, self.call, can_vote = self._vote("", self.values)
        nonzero = [
            self._add(
                f"value {at}, zeros aside",
                f'IF(AND({value}=0,Genes!{column}$5>={checks.EXPRESSED}),"",{value})',
            )
            for at, (value, column) in enumerate(zip(self.values, self.columns, strict=True), 1)
        ]
        _, other_call, others_can_vote = self._vote(", zeros aside", nonzero)
        logs, noise = _span(self.values), self._each("variance", "Genes!{1}$4^2")
        is_odd = (
            f"OR(COUNT({logs})<COUNTA({self.typed}),MAX({logs})>{_LARGEST_LOG},MIN({logs})<-{_LARGEST_LOG})"
        )
        rests_on_zero = f"OR(NOT({others_can_vote}),{other_call}<>{self.call})"
        refusals = {
            is_odd: "a value is not a number on the chosen scale",
            f"NOT({can_vote})": checks.TOO_FEW_VALUES,
            f"MAX({logs})=-{LAST_CYCLE}": checks.NONE_DETECTED,
            self._is_inverted(noise): "the values look inverted; check the scale above",
            self._is_off_scale(noise): "the values are spread far more or less widely than in training",
            rests_on_zero: "it rests on a zero; leave a failed value empty",
        }
        self.refusal = self._add("refusal", _first_of(refusals, ""))

    def _add(self, name: str, formula: str) -> str:
        """Append a step, and return the address of its cell."""
        self.formulas[name] = Formula(formula)
        return f"Working!{get_column_letter(len(self.formulas))}{self.row}"

    def _value(self, column: str) -> str:
        cell = f"Samples!{column}{self.row}"
        undetected = ",".join(f'LOWER(TRIM({cell}))="{word.lower()}"' for word in UNDETECTED)
        number = f"IF({_IS_CT},-MIN({cell},{LAST_CYCLE}),{cell})"
        return f'IF(ISNUMBER({cell}),{number},IF(AND({_IS_CT},OR({undetected})),-{LAST_CYCLE},""))'

    def _vote(self, name: str, values: list[str]) -> tuple[list[str], str, str]:
        """The cells of each class's total, of the called class's number, and of whether enough rules vote."""
        model = self.frozen.model
        table, votes = model.conditions.take(model.members.indices), []
        for at, (gene, minus) in enumerate(zip(table.gene, table.minus, strict=True)):
            cut, weight, unit = (f"Rules!${column}${at + 2}" for column in "CEF")
            margin = f"ROUND(MAX(-1,MIN(1,({values[gene]}-{values[minus]}-{cut})/{unit})),9)"
            vote = f"{weight}*IF({margin}=0,-1E-9,{margin})"  # a rule that is on its cut just fails
            votes.append(
                self._add(f"vote {at + 1}{name}", f'IF(COUNT({values[gene]},{values[minus]})=2,{vote},"")')
            )
        own = [",".join(compress(votes, model.labels == label)) for label in range(len(model.priors))]
        totals = [self._add(f"class {at}{name}", f"SUM({cells or 0})") for at, cells in enumerate(own, 1)]
        if threshold := model.parameters.get("threshold"):
            case = threshold["label"]
            call = f"IF({_score(totals[case], totals)}>={threshold['score']!r},{case + 1},{2 - case})"
        else:
            call = f"MATCH(MAX({_span(totals)}),{_span(totals)},0)"
        cast = "+".join(f"ISNUMBER({vote})*Rules!$E${row}" for row, vote in enumerate(votes, 2))
        enough = [f"{cast}>={checks.LEAST_WEIGHT!r}*SUM(Rules!$E$2:$E${len(votes) + 1})"]
        enough += [f"COUNT({cells})>0" for cells in own if cells and len(own) > 2]
        return (
            totals,
            self._add(f"call{name}", call),
            self._add(f"can vote{name}", f"AND({','.join(enough)})"),
        )

    def _each(self, name: str, formula: str) -> str:
        """The range of a step for each gene, in whose `formula` are its value and its column in Genes."""
        return _span(
            [
                self._add(f"{name} {at}", f'IF(ISNUMBER({value}),{formula.format(value, column)},"")')
                for at, (value, column) in enumerate(zip(self.values, self.columns, strict=True), 1)
            ]
        )

    def _is_off_scale(self, noise: str) -> str:
        """As `sample_checks.scale_doubts` judges the spread of a few genes."""
        logs, means, limit = _span(self.values), self._each("mean", "Genes!{1}$3"), checks.SPREAD_LIMIT**2
        ratio = f"VARP({logs})/(VARP({means})+AVERAGE({noise}))"
        return f"IF(COUNT({logs})<{checks.ENOUGH_GENES},FALSE,OR({ratio}>{limit},{ratio}<1/{limit}))"

    def _is_inverted(self, noise: str) -> str:
        """As `sample_checks.check_direction` and `may_be_ct`."""
        logs, upright = _span(self.values), self._each("residual", "{}-Genes!{}$3")
        flipped = self._each("inverted residual", "{}+Genes!{}$3")

        def is_worse(first: str, second: str) -> str:
            worse = f"VARP({first})>{checks.CLEARLY_BETTER}*MAX(VARP({second}),AVERAGE({noise}))"
            return f"IF(COUNT({logs})<{checks.ENOUGH_GENES},FALSE,{worse})"

        least, usual, most = checks.CT_RANGE
        like_ct = f"MIN({logs})>={least},AVERAGE({logs})>={usual},MAX({logs})<={most}"
        unproven = f"AVERAGE({upright})>{checks.FAR_ABOVE},NOT({is_worse(flipped, upright)})"
        return f"OR({is_worse(upright, flipped)},AND({like_ct},{unproven}))"

    def results(self) -> list[Formula]:
        """The cells of Samples: the call, the scores and the QC. An empty row shows nothing."""
        frozen, is_empty = self.frozen, f"COUNTA({self.typed})=0"
        least = frozen.no_call_below or 0
        is_unsure = f"{_score(f'INDEX({_span(self.totals)},{self.call})', self.totals)}<{least!r}"
        is_refused = f'{self.refusal}<>""'
        name = f"INDEX(Genes!$B$6:${get_column_letter(1 + len(frozen.class_names))}$6,{self.call})"
        scores = [
            f'IF({is_refused},"",{_score(self.totals[at], self.totals)})' for at in _scored_classes(frozen)
        ]
        is_other_assay = f"NOT({_IS_CT})" if frozen.transform == "ct" else _IS_CT
        remarks = {
            is_unsure: NO_CALL + unsure(least),
            is_other_assay: f"{DOUBT}the cuts were set on another assay",
            f"COUNT({_span(self.values)})<{len(self.values)}": f"{DOUBT}a rule without a value has no vote",
        }
        qc = f'IF({is_empty},"",IF({is_refused},"{NO_CALL}"&{self.refusal},{_first_of(remarks, OK)}))'
        return list(map(Formula, [f'IF(OR({is_refused},{is_unsure}),"",{name})', *scores, qc]))


def _span(cells: list[str]) -> str:
    return f"{cells[0]}:{cells[-1].partition('!')[2]}"


def _score(total: str, totals: list[str]) -> str:
    """The softmax. The largest total is taken off, so that nothing overflows."""
    top = f"MAX({_span(totals)})"
    return f"EXP({total}-{top})/({'+'.join(f'EXP({other}-{top})' for other in totals)})"


def _first_of(texts: dict[str, str], otherwise: str) -> str:
    """The text of the first condition that holds."""
    return (
        "".join(f'IF({holds},"{text}",' for holds, text in texts.items())
        + f'"{otherwise}"'
        + ")" * len(texts)
    )

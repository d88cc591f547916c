"""Putting a matrix on its scale once, with the reasons on record."""

import numpy as np

from rulomics.data.matrix import Matrix
from rulomics.data.names import listed
from rulomics.data.scale import TRANSFORMS, apply_transform, detect_transform, spread_sample
from rulomics.errors import InputError

_FOR_METHYLATION = ("m_value", "m_value_percent")


def rescale(matrix: Matrix, kind: str, asked: str) -> str:
    """Transform the values as `asked`, or for `auto` as they call for. Returns the transform's name."""
    name = _decide(matrix, kind) if asked == "auto" else asked
    seen = spread_sample(matrix.values)
    if asked != "auto":
        _check_asked(matrix, kind, asked)
    elif kind == "expression" and len(seen) and 0 <= seen.min() <= seen.max() <= 1:
        matrix.warnings.append(
            "All values lie between 0 and 1. If they are beta values, set `kind: methylation`."
        )
    missing = matrix.count_missing()
    apply_transform(matrix.values, name, in_place=True)
    takes = "M values" if (kind, name) == ("methylation", "none") else TRANSFORMS[name].takes
    reason = f"look like {takes}, so they are" if asked == "auto" else "are, as `transform` asks,"
    lost = matrix.count_missing() - missing
    matrix.notes.insert(
        0,
        f"The values {reason} {TRANSFORMS[name].does}."
        + (f" Values of zero or less have no logarithm and became missing ({lost:,})." if lost else ""),
    )
    return name


def _decide(matrix: Matrix, kind: str) -> str:
    name = detect_transform(matrix.values, kind, array=matrix.is_array)
    if name == "log_cpm":
        raise InputError(
            f"{matrix.file.name} holds whole numbers that look like raw read counts, which cannot be "
            "compared between samples. Set `transform: log_cpm`, or `log2` if they are rounded intensities."
        )
    if len(matrix.genes) >= 100 and name != "none":
        highest = np.fmax.reduce(matrix.values, axis=1)
        lower, higher = (1, 20) if kind == "methylation" else (25, 1000)
        if (low := np.flatnonzero(highest <= lower)).size and (highest > higher).any():
            raise InputError(
                f"in {matrix.file.name}, {listed(matrix.samples[at] for at in low)} stay below {lower} "
                f"while other samples reach {np.nanmax(highest):g}. Put all samples on one scale."
            )
    return name


def _check_asked(matrix: Matrix, kind: str, asked: str) -> None:
    if asked != "none" and (asked in _FOR_METHYLATION) != (kind == "methylation"):
        raise InputError(f"`transform: {asked}` does not apply to {kind} data. Correct it or `kind`.")
    found = detect_transform(matrix.values, kind, array=matrix.is_array)
    if asked == "log_cpm" and np.fmin.reduce(matrix.values, axis=None) < 0:
        raise InputError("`transform: log_cpm` needs counts, but some values are negative. Leave it out.")
    if asked in _FOR_METHYLATION and asked != found:
        raise InputError(f"`transform: {asked}` does not fit the range of the values. Leave it out.")
    if (asked == "none") != (found == "none"):
        matrix.warnings.append(f"`transform` is {asked}, but the values look like {TRANSFORMS[found].takes}.")

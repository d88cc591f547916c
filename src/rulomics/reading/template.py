"""The commented config that `rulomics init` writes."""

from pathlib import Path

from rulomics.errors import InputError

TEMPLATE = """\
# One data set. Its results go to results/<this file's name>/. Paths count from this file.
# `rulomics inspect FILE` or `rulomics inspect GSE10245` shows the labels that you can choose from.

# The data: your own matrix and sample sheet ...
matrix: expression.tsv  # genes x samples; TSV, CSV or xlsx. An ARFF or GEO file needs no sheet.
samples: samples.csv  # a row for each sample, matched to the matrix by id
# ... or, in place of those two lines, a GEO series or data set:
# geo: GSE10245
# platform: GPL570  # needed where a series has several

# The column or GEO characteristic that holds the classes; for GEO also `title` or `source`.
class_from: class

# Name, join or choose classes. Samples that match none are left out.
# classes:
#   tumour: [tumor, carcinoma]
#   normal: {pattern: 'normal|healthy'}
# case: tumour  # the positive class
# expect: {tumour: 40, normal: 18}  # stop if the counts differ

# group_from: patient  # one patient's samples stay in one fold
# symbols: symbols.tsv  # probe ids and their gene symbols
# also_on: GPL96  # use only genes that a later cohort's platform measures too
# kind: methylation  # for beta or M values
# transform: log_cpm  # for raw RNA-seq counts; other scales are recognised

# analyses: [statbicrm, dqb, panel, network, unified, enrichment]
# comparators: [svm, forest]
# cv: {folds: 4, repeats: 10}
# statbicrm: {p_value: 0.001}
"""


def write_template(folder: str | Path) -> Path:
    """Write `my.yaml` in `folder`, unless it is there."""
    file = Path(folder) / "my.yaml"
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with file.open("x", encoding="utf-8") as stream:
            stream.write(TEMPLATE)
    except FileExistsError:
        raise InputError(f"{file} exists and was left as it is. Rename it, or name another folder.") from None
    return file

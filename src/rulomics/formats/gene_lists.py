"""A user's list of genes."""

import re
from pathlib import Path

from rulomics.errors import InputError
from rulomics.formats.lines import open_lines


def read_gene_list(file: Path) -> list[str]:
    """Every name in the file, one to a line or apart by tabs, commas, semicolons or spaces.

    A header or a title needs no care, since a name that is no gene matches nothing, and is reported.
    """
    if not file.is_file():
        raise InputError(f"There is no file {file}. A single gene is written as a list: [{file.name}].")
    with open_lines(file) as lines:
        texts = [text for _, text in lines if not text.lstrip().startswith("#")]
    names = list(dict.fromkeys(re.findall(r"""[^\s,;"']+""", "\n".join(texts))))
    if not names:
        raise InputError(f"{file} names no gene. Put one on each line.")
    return names

"""The sections of a data set's report, in the order of a reader's questions."""

from rulomics.report import (
    answer_section,
    biology_section,
    evidence_section,
    genes_section,
    methods_section,
    papers_section,
    rules_section,
    samples_section,
)
from rulomics.report.page import Chapter
from rulomics.result_files import ResultFiles

_SECTIONS = {
    "The answer": answer_section,
    "The rules": rules_section,
    "Does it hold?": evidence_section,
    "Samples": samples_section,
    "Genes": genes_section,
    "Biology": biology_section,
    "Methods": methods_section,
    "The papers' methods": papers_section,
}


def chapter(results: ResultFiles) -> Chapter:
    """A section with nothing to show is left out."""
    sections = [(title, list(module.blocks(results))) for title, module in _SECTIONS.items()]
    return Chapter(results.settings["name"], [(title, blocks) for title, blocks in sections if blocks])

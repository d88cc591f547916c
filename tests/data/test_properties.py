"""The parsers against the standard library's writer, and against damage."""

import csv
import io
from contextlib import suppress
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rulomics.errors import InputError
from rulomics.formats import delimited
from rulomics.names import numbered
from rulomics.reading.read import read_matrix

seeded = settings(
    max_examples=150,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
NAMES = st.text("xy01 ,;'\"%{é-", max_size=5).map(lambda text: f"q{text}z")
NUMBERS = st.floats(allow_infinity=False, allow_nan=False) | st.just(np.nan)


@st.composite
def matrices(draw):
    samples, genes = (draw(st.lists(NAMES, min_size=2, max_size=5, unique=True)) for _ in range(2))
    return samples, genes, draw(arrays(float, (len(samples), len(genes)), elements=NUMBERS))


@seeded
@given(matrices(), st.sampled_from("\t,;"), st.sampled_from(".,"), st.booleans(), st.sampled_from([1, 10**6]))
def test_what_csv_writes_is_read_back(study, matrix, delimiter, mark, quote_all, block):
    samples, genes, values = matrix
    writer = csv.writer(stream := io.StringIO(), delimiter=delimiter, quoting=int(quote_all))
    writer.writerow(["gene", *samples])
    for gene, column in zip(genes, values.T.tolist(), strict=True):
        writer.writerow([gene, *(str(value).replace(".", mark).replace("nan", "") for value in column)])
    with patch.object(delimited, "_BLOCK_CHARACTERS", block):
        read = read_matrix(study.write("m.csv", stream.getvalue()))
    assert (list(read.samples), list(read.genes)) == (samples, genes)
    np.testing.assert_array_equal(read.values, values)


@seeded
@given(matrices())
def test_what_weka_writes_is_read_back(study, matrix):
    labels, genes, values = matrix

    def quoted(name):
        return "'" + name.replace("'", r"\'").replace("%", r"\%") + "'"

    lines = ["@relation r", *(f"@attribute {quoted(gene)} numeric" for gene in genes)]
    lines += [f"@attribute class {{{','.join(map(quoted, labels))}}}", "@data"]
    for label, row in zip(labels, values.tolist(), strict=True):
        lines.append(",".join([*(str(value).replace("nan", "?") for value in row), quoted(label)]))
    read = read_matrix(study.write("m.arff", "\n".join(lines)))
    assert (read.fields["class"], list(read.genes)) == (labels, genes)
    np.testing.assert_array_equal(read.values, values)


WHOLE = [
    "gene,s1,s2,s3,s4\nA,1.5,2,3,4\nB,3,4.5,5,1\n",
    "sample,class,A,B\ns1,a,1.5,2\ns2,b,2,3\ns3,a,1,1\ns4,b,7,7\n",
    "@relation r\n@attribute A real\n@attribute class {a,b}\n@data\n1,a\n2,b\n3,a\n4,b\n",
    '!Series_title\t"t"\n!Sample_geo_accession\t"s1"\t"s2"\n!series_matrix_table_begin\n'
    "ID_REF\ts1\ts2\nA\t1\t2\n!series_matrix_table_end\n",
    "^SERIES = GSE1\n!Series_platform_id = GPL1\n^SAMPLE = s1\n!Sample_platform_id = GPL1\n"
    "!Sample_data_row_count = 1\n!sample_table_begin\nID_REF\tVALUE\nA\t1\n!sample_table_end\n",
    "^DATASET = GDS1\n!dataset_table_begin\nID_REF\tIDENTIFIER\tGSM1\nA\tB\t1\n!dataset_table_end\n",
]
EDITS = st.lists(
    st.tuples(st.integers(0, 200), st.integers(0, 12), st.text("\n\t,;\"'!^@#{ 1.x", max_size=3)), max_size=3
)


@settings(seeded, max_examples=300)
@given(st.sampled_from(WHOLE), EDITS, st.sampled_from(["alone", "matrix", "sheet"]))
def test_damage_gives_data_or_a_message_and_never_a_traceback(study, text, edits, role):
    for at, removed, added in edits:
        at %= len(text) + 1
        text = text[:at] + added + text[at + removed :]
    with suppress(InputError):
        if role == "alone":
            read = read_matrix(study.write("m.txt", text), mirror=study.folder)
        else:
            read = study.read(*((text, WHOLE[1]) if role == "matrix" else (WHOLE[0], text)))
        assert read.values.shape == (len(set(read.samples)), len(set(read.genes)))
        assert len(read.symbols) == len(read.genes)


@seeded
@given(st.lists(st.sampled_from(["a", "b", "a#2", "a#3", "a#2#2"])))
def test_numbering_makes_names_unique_and_keeps_each_first_one(names):
    unique = numbered(names)
    assert len(set(unique)) == len(names)
    assert all(unique[names.index(name)] == name for name in names)


@pytest.mark.parametrize(("delimiter", "mark"), [("\t", "."), (",", "."), (";", ",")])
def test_the_compiled_parser_agrees_with_python(study, monkeypatch, delimiter, mark):
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(300, 4)) * 10.0 ** rng.integers(-3, 12, (300, 4))
    rows = [[f"{value:.{rng.integers(8)}f}" for value in row] for row in numbers]
    rows[0][0], rows[7][1], rows[9][3] = "0.5", "1e-3", "nan"
    lines = [delimiter.join([f'"g{at}"', *row]).replace(".", mark) for at, row in enumerate(rows)]
    text = "\n".join([delimiter.join(["gene", *"abcd"]), *lines])
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 1)
    monkeypatch.setattr(delimited, "_LARGE_FILE", 0)
    with patch.object(delimited, "_any_block", wraps=delimited._any_block) as slow:
        read = read_matrix(study.write("m.csv", text))
    np.testing.assert_array_equal(read.values.T, [list(map(float, row)) for row in rows])
    assert read.genes[-1] == "g299" and slow.call_count < 150
    with pytest.raises(InputError, match=r"line 302 .* 4 cells for 5"):
        read_matrix(study.write("m.csv", f"{text}\n{delimiter.join('g123')}"))


def test_the_compiled_parser_keeps_large_counts_exact(study, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 1)
    monkeypatch.setattr(delimited, "_LARGE_FILE", 0)
    counts = [3, 0, 2**24 - 1, 2**24 + 1, 10**15 - 1, 7]
    read = read_matrix(
        study.write("m.tsv", [["gene", "a"], *([f"é{at}", str(n)] for at, n in enumerate(counts))])
    )
    assert (read.values[0].tolist(), read.genes[-1]) == (counts, "é5")

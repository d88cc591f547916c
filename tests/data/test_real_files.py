"""The shipped data sets and GEO's real files."""

from collections import Counter

import numpy as np
import pytest
import yaml
from support import MIRROR, needs_mirror

from rulomics.config import is_remote, load_spec, local_files, source_spec
from rulomics.errors import InputError
from rulomics.reading.inspection import inspect_source
from rulomics.reading.read import build_dataset, read_dataset, read_matrix


def test_golub_is_read_offline_from_its_source_spec():
    spec = load_spec("golub")
    data = build_dataset(source_spec(spec))
    assert not is_remote(spec) and "cv" not in source_spec(spec)
    assert [file.name for file in local_files(spec)] == ["expression.tsv.gz", "samples.tsv", "symbols.tsv"]
    assert (data.values.shape, data.transform, data.warnings) == ((38, 3051), "none", [])
    assert data.gene_names[list(data.genes).index("M27891_at")] == "CST3"


def test_simulated_genes_differ_by_the_shift(study):
    settings = {"genes": 200, "samples": [900, 1000], "shifted": 0.5}
    for shift in (0.5, 0):
        data = study.read_config(simulate=settings | {"shift": shift})
        difference = data.values[:900].mean(axis=0) - data.values[900:].mean(axis=0)
        np.testing.assert_allclose(difference, np.repeat([shift, -shift, 0], [62, 38, 100]), atol=0.17)
    assert data.values.std() == pytest.approx(1, abs=0.01)
    assert data.case == data.classes[0] == "experimental"


@needs_mirror
@pytest.mark.parametrize(
    ("name", "shape", "transform", "first"),
    [
        ("colon", (62, 2000), "log2", 8589.416),
        ("leukaemia1", (72, 7129), "log2_floor", -342),
        ("leukaemia2", (72, 7129), "log2_floor", -342),
        ("lung", (96, 7129), "log2_floor", 170),
        ("lymphoma", (66, 4026), "none", 0.46),
        ("srbct", (83, 2308), "log2", 3.2025),
        ("mll", (72, 12582), "log2_floor", -163),
        ("gse10245", (58, 54675), "none", 9.129904553),
    ],
)
def test_shipped_data_sets(name, shape, transform, first):
    spec = source_spec(load_spec(name, {"mirror": str(MIRROR)}))
    data = build_dataset(spec)
    assert is_remote(spec)
    assert (data.values.shape, data.transform) == (shape, transform)
    found = {"srbct": "s10 = s73, s18 = s19", "mll": "overall intensity"}
    assert [found[name] in warning for warning in data.warnings] == [True] * (name in found)
    assert len(set(data.genes)) == shape[1]
    assert build_dataset(spec | {"transform": "none"}).values[0, 0] == first


@needs_mirror
def test_golubs_split():
    data = read_dataset("leukaemia1", MIRROR)
    sizes = Counter(zip(data.fields["split"], data.classes, strict=True))
    assert sizes == {("train", "ALL"): 27, ("train", "AML"): 11, ("test", "ALL"): 20, ("test", "AML"): 14}


@needs_mirror
@pytest.mark.parametrize(
    ("accession", "platform", "genes", "sizes"),
    [
        ("GSE55235", None, 22283, [10, 10, 10]),
        ("GSE14520", "GPL571", 22268, [19, 22]),
        ("GSE20986", None, 54675, [3, 3, 3, 3]),
        ("GSE42872", None, 33297, [3, 3]),
        ("GSE781", "GPL96", 22283, [8, 9]),
        ("GDS507", None, 22645, [8, 9]),
        ("GDS858", None, 22283, [3, 4, 4, 4, 4]),
        ("GDS2047", None, 12488, [6, 6]),
    ],
)
def test_the_config_that_inspect_prints_works(study, accession, platform, genes, sizes):
    preview = inspect_source(accession, mirror=MIRROR, platform=platform)
    data = read_dataset(study.write("pasted.yaml", preview[preview.index("# A config") :]), MIRROR)
    assert f"Genes: {genes:,}" in preview
    assert (len(data.genes), sorted(Counter(data.classes).values())) == (genes, sizes)
    assert (data.symbols != "").mean() > 0.5
    assert np.nanmax(data.values) < 20


@needs_mirror
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"geo": "GSE99709"}, "supplementary files"),
        ({"geo": "GSE147507", "platform": "GPL28369"}, "supplementary files"),
        ({"geo": "GSE93431", "platform": "GPL13112"}, "supplementary files"),
        ({"geo": "GSE781"}, r"split by platform \(GPL96, GPL97\)"),
        ({"geo": "GSE14520"}, "platform: GPL571"),
        ({"geo": "GSE55235", "class_from": "disease state"}, "only one sample is 'osteoarthritis'"),
        ({"geo": "GSE42872"}, "cell line: 'A375'"),
        ({"geo": "GSE1"}, "GSE1 was not found"),
    ],
)
def test_series_that_cannot_run_say_why(study, settings, message):
    with pytest.raises(InputError, match=message):
        read_dataset(study.write("series.yaml", yaml.safe_dump(settings)), MIRROR)


@needs_mirror
def test_a_family_and_its_gds_agree():
    family, gds = read_matrix("GSE781", mirror=MIRROR, platform="GPL97"), read_matrix("GDS507", mirror=MIRROR)
    column = {gene: at for at, gene in enumerate(family.genes)}
    rows, columns = (
        [list(family.samples).index(sample) for sample in gds.samples],
        [column[gene] for gene in gds.genes],
    )
    np.testing.assert_array_equal(family.values[np.ix_(rows, columns)], gds.values)

import gzip
from dataclasses import replace

import numpy as np
import pytest
from support import made_up

from rulomics import InputError
from rulomics.biology.gene_sets import read_gmt, write_gmt
from rulomics.biology.libraries import TRY_AGAIN, gather_libraries, library_organism


def contents(path):
    library = read_gmt(path)
    genes = [set(library.symbols.filter(row).to_pylist()) - {""} for row in library.members.toarray()]
    return list(zip(library.terms, library.names, genes, strict=True))


@pytest.fixture
def gather(site, tmp_path):
    return lambda wanted, **more: gather_libraries(
        wanted, tmp_path, cache=tmp_path / "cache", hosts=site.hosts, **more
    )


def test_gmt_dialects(tmp_path):
    text = (
        "\ufeffGO:0007049\tcell cycle\tA\tB \tA\t\r\n\n"
        "Cell Cycle\tR-HSA-1640170\tB\nMINE\tna\tNA\nEMPTY\tna\n"
    )
    (tmp_path / "some.sets.gmt.gz").write_bytes(gzip.compress(text.encode()))
    assert read_gmt(tmp_path / "some.sets.gmt.gz").name == "some.sets"
    assert contents(tmp_path / "some.sets.gmt.gz") == [
        ("GO:0007049", "cell cycle", {"A", "B"}),
        ("R-HSA-1640170", "Cell Cycle", {"B"}),
        ("MINE", "MINE", {"NA"}),
        ("EMPTY", "EMPTY", set()),
    ]


def test_symbols_of_any_length_and_script_are_told_apart(tmp_path):
    rng = np.random.default_rng(0)
    pool = ["".join(rng.choice([*"AaβB1-"], size)) for size in rng.integers(1, 20, 3000)]
    sets = [(f"set{at}", "", set(rng.choice(pool, at).tolist())) for at in range(200)]
    write_gmt(sets, tmp_path / "many.gmt")
    assert contents(tmp_path / "many.gmt") == [(term, term, genes) for term, _, genes in sets]


@pytest.mark.parametrize(
    ("text", "message"), [("A\t\tB\n\nC,D,E\n", "line 3 has no tabs"), ("", "no gene sets")]
)
def test_a_bad_gmt_is_named(gather, tmp_path, text, message):
    (tmp_path / "mine.txt").write_text(text)
    with pytest.raises(InputError, match=f"mine.txt.*{message}"):
        gather([str(tmp_path / "mine.txt")])


def test_the_defaults_are_built_from_the_publishers_files(gather, site, tmp_path):
    site.publish()
    sources, left_out = gather(None)
    assert (list(sources["library"]), left_out) == (["go_bp", "go_cc", "go_mf", "reactome"], [])
    assert "releases/2026-07-26" in sources["source"][0]
    assert contents(tmp_path / "go_bp.gmt") == [
        ("GO:0000001", "whole process", {"STEP", "MERGED"}),
        ("GO:0000002", "kind: of process", {"STEP", "MERGED"}),
        ("GO:0000003", "step", {"STEP"}),
        ("GO:0000004", "regulation", {"REGULATOR"}),
    ]
    assert contents(tmp_path / "go_cc.gmt") == [("GO:0000006", "place", {"PLACED"})]
    assert contents(tmp_path / "reactome.gmt")[0][:2] == ("R-HSA-77289", "β-oxidation")
    assert gather(None)[0].equals(sources)
    assert len(site.asked) == 3


def test_kegg_is_built_when_asked_for(gather, site, tmp_path):
    site.publish()
    gather(["kegg"])
    assert contents(tmp_path / "kegg.gmt") == [("hsa00001", "Made - up", {"AAA", "BBB"})]


def test_a_default_that_cannot_be_had_is_left_out(gather, site):
    site.publish()
    (site.folder / "ontology" / "go-basic.obo").unlink()
    sources, (note,) = gather(None)
    assert list(sources["library"]) == ["reactome"]
    assert "go_bp, go_cc, go_mf was left out" in note
    assert not note.endswith(TRY_AGAIN)
    assert site.asked.count("/ontology/go-basic.obo") == 2  # one try and one more, not that for each library


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        (["go_bp"], "go-basic.obo"),
        (["go_pb"], "neither a GMT file nor"),
        (["go_bp", "a/go_bp.gmt"], "share a name"),
    ],
)
def test_a_named_library_that_cannot_be_had_is_an_error(gather, wanted, message):
    with pytest.raises(InputError, match=message):
        gather(wanted)


def test_a_changed_format_is_reported(gather, site):
    site.publish()
    (site.folder / "annotations/gaf/HUMAN-uniprot.gaf.gz").write_bytes(gzip.compress(b"symbol,term\n"))
    with pytest.raises(InputError, match="not in the format expected for go_mf"):
        gather(["go_mf"])


@pytest.mark.parametrize("served", [False, True])
def test_a_mirror_holds_ready_files_and_the_hosts_are_not_asked(gather, site, tmp_path, served):
    site.publish()
    (site.folder / "gene_sets").mkdir()
    (site.folder / "gene_sets" / "go_bp.gmt.gz").write_bytes(gzip.compress(b"FIRST\t\tA\n"))
    (site.folder / "gene_sets" / "go_cc.gmt").write_text("SECOND\t\tB\n")
    sources, left_out = gather(None, mirror=site.url if served else site.folder)
    assert [contents(tmp_path / f"{name}.gmt")[0][0] for name in sources["library"]] == ["FIRST", "SECOND"]
    assert len(left_out) == 2
    assert all(path.startswith("/gene_sets/") for path in site.asked)


@pytest.mark.parametrize(
    ("organism", "symbol", "libraries", "note"),
    [
        ("Mus musculus", "Sym", ["go_bp_mouse"], "go_cc_mouse was left out"),
        ("Homo sapiens", "SYM", ["go_bp"], "go_cc was left out"),
        ("", "SYM", ["go_bp"], "go_cc was left out"),
        ("", "Sym", [], "or set `organism`"),
        ("Mustela putorius furo", "SYM", [], "no default gene sets for Mustela putorius furo"),
    ],
)
def test_the_default_libraries_are_the_organisms(tmp_path, organism, symbol, libraries, note):
    (tmp_path / "gene_sets").mkdir()
    for name in ("go_bp", "go_bp_mouse"):
        write_gmt([("term", "", ["A"])], tmp_path / "gene_sets" / f"{name}.gmt")
    data = replace(made_up(), organism=organism, symbols=np.full(200, symbol, dtype=object))
    sources, notes = gather_libraries(None, tmp_path, organism=library_organism(data), mirror=tmp_path)
    assert list(sources["library"]) == libraries
    assert note in notes[0]

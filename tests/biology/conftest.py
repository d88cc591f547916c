import gzip
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from rulomics.biology.gene_sets import read_gmt, write_gmt
from rulomics.reading import download

ONTOLOGY = """format-version: 1.2
data-version: releases/2026-07-26

[Term]
id: GO:0000001
name: whole process
namespace: biological_process

[Term]
id: GO:0000002
name: kind: of process
namespace: biological_process
alt_id: GO:0000022
is_a: GO:0000001 ! whole process

[Term]
id: GO:0000003
name: step
namespace: biological_process
relationship: part_of GO:0000002 ! kind: of process

[Term]
id: GO:0000004
name: regulation
namespace: biological_process
relationship: regulates GO:0000001 ! whole process

[Term]
id: GO:0000005
name: obsolete process
namespace: biological_process
is_obsolete: true

[Term]
id: GO:0000006
name: place
namespace: cellular_component

[Term]
id: GO:0000007
name: function
namespace: molecular_function

[Typedef]
id: part_of
name: part of
"""
ANNOTATIONS = [
    ("STEP", "involved_in", 3, "IDA"),
    ("STEP", "involved_in", 3, "IEA"),
    ("MERGED", "involved_in", 22, "IEA"),
    ("DENIED", "NOT|involved_in", 3, "IDA"),
    ("UNKNOWN", "involved_in", 1, "ND"),
    ("REGULATOR", "involved_in", 4, "IDA"),
    ("OLD", "involved_in", 5, "IDA"),
    ("PLACED", "located_in", 6, "IDA"),
    ("ENZYME", "enables", 7, "IDA"),
]
KEGG = {  # made up, in the layout of KEGG's answers
    "list/pathway/hsa": "hsa00001\tMade - up - Homo sapiens (human)\nhsa00002\tEmpty\n",
    "link/pathway/hsa": "hsa:1\tpath:hsa00001\nhsa:2\tpath:hsa00001\nhsa:3\tpath:hsa00001\n",
    "list/hsa": "hsa:1\tCDS\t1\tAAA, ALIAS; one\nhsa:2\tCDS\t2\tBBB; two, too\nhsa:3\tCDS\t3\tnone\n",
}


def publish(folder):
    """Small files where GO, Reactome and KEGG keep theirs."""
    rows = [
        f"UniProtKB\tP1\t{symbol}\t{qualifier}\tGO:{term:07}\tPMID:1\t{evidence}\t\tP" + "\t" * 8
        for symbol, qualifier, term, evidence in ANNOTATIONS
    ]
    gaf = gzip.compress("\n".join(["!gaf-version: 2.2", *rows, ""]).encode())
    texts = {name: text.encode() for name, text in (KEGG | {"ontology/go-basic.obo": ONTOLOGY}).items()}
    for name, content in (texts | {"annotations/gaf/HUMAN-uniprot.gaf.gz": gaf}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    with zipfile.ZipFile(folder / "ReactomePathways.gmt.zip", "w") as archive:
        archive.writestr(
            "ReactomePathways.gmt", "β-oxidation\tR-HSA-77289\t" + "\t".join(f"SYM{at}" for at in range(10))
        )


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A loopback server in place of all three hosts. It has no files until `publish` is called."""
    monkeypatch.setattr(download, "sleep", lambda _: None)
    folder, asked, refused = tmp_path / "site", [], set()
    folder.mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            return self.send_error(401) if self.path in refused else super().do_GET()

        def log_request(self, *_):
            asked.append(self.path)

        def log_error(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        hosts = dict.fromkeys(["go", "reactome", "kegg"], url)
        yield SimpleNamespace(
            folder=folder,
            url=url,
            hosts=hosts,
            asked=asked,
            refused=refused,
            publish=partial(publish, folder),
        )
        server.shutdown()


@pytest.fixture
def library_of(tmp_path):
    def build(sets, name="sets"):
        write_gmt([(term, "", genes) for term, genes in sets.items()], tmp_path / f"{name}.gmt")
        return read_gmt(tmp_path / f"{name}.gmt")

    return build

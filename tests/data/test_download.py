"""Downloads, against a loopback server that misbehaves as told."""

import gzip
import hashlib
import shutil
import socket
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import needs

from rulomics.errors import OUTAGES, InputError
from rulomics.reading import download, geo
from rulomics.reading.download import NotFoundError, Remote, fetch
from rulomics.reading.read import build_dataset, fetch_sources, read_matrix

CONTENT = b"gene\ts1\n" + b"".join(b"g%d\t1.5\n" % at for at in range(500)) + b"!end\n"
PACKED = gzip.compress(CONTENT)
BODIES = {
    "truncated gzip": PACKED[:-20],
    "no end marker": gzip.compress(CONTENT[:-5]),
    "html": b"\n<!DOCTYPE HTML><html>!end</html>",
    "empty": b"",
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.asked.append(self.path)
        fault = server.faults.pop(0) if server.faults else None
        if fault == "dropped":
            return
        body = BODIES.get(fault, server.files.get(self.path))
        self.send_response(fault if isinstance(fault, int) else 404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"")))
        if fault == 429:
            self.send_header("Retry-After", "7")
        if fault == "encoded":
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(body[:50] if fault in ("cut", "stall") else body or b"")
        if fault == "stall":
            self.rfile.read()  # until the client gives up

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.files, server.faults, server.asked, server.pauses = {"/a.gz": PACKED}, [], [], []
        server.remote = Remote(f"{server.url}/a.gz", "a.gz", ending=b"!end")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "sleep", server.pauses.append)
        monkeypatch.setattr(geo, "FTP", f"{server.url}/")
        monkeypatch.setattr(geo, "QUERY", f"{server.url}/query")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def files(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("fault", [*BODIES, "cut", "stall", "dropped", 403, 404, 429, 500, 503])
def test_a_passing_fault_is_retried_and_a_lasting_one_leaves_nothing(server, tmp_path, monkeypatch, fault):
    if fault == "stall":
        monkeypatch.setattr(download, "TIMEOUT", 0.2)
    server.faults = [fault] * 9
    with pytest.raises(InputError, match=r"a\.gz"):
        fetch(server.remote, cache=tmp_path)
    assert len(server.asked) == (2 if fault == 404 else 3 if fault in (*BODIES, "stall") else 7)
    assert files(tmp_path) == []
    server.faults = [fault]
    assert fetch(server.remote, cache=tmp_path).read_bytes() == PACKED


def test_a_cut_plain_file_is_noticed_by_its_length(server, tmp_path):
    server.files["/a"], server.faults = CONTENT, ["cut"]
    assert fetch(Remote(f"{server.url}/a", None), cache=tmp_path).read_bytes() == CONTENT


def test_pauses_grow_and_follow_retry_after(server, tmp_path):
    server.faults = [429, 503, 503]
    fetch(server.remote, cache=tmp_path)
    assert server.pauses == [7, 2, 4]


def test_a_refusing_host_gets_a_minute_and_a_line_for_each_pause(server, tmp_path, capsys):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="connection was refused"):
            fetch(Remote(f"http://127.0.0.1:{closed.getsockname()[1]}/a", None), cache=tmp_path)
    assert server.pauses == [1, 2, 4, 8, 16, 32]
    assert capsys.readouterr().err.count("trying again in") == 6


def test_no_network_fails_at_once(server, tmp_path, monkeypatch):
    def offline(*_):
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")

    monkeypatch.setattr(socket, "getaddrinfo", offline)
    with pytest.raises(InputError, match="no network"):
        fetch(server.remote, cache=tmp_path)
    assert server.pauses == []


@needs(shutil.which("openssl"), "openssl")
def test_a_bad_certificate_is_called_that(server, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as host:
        host.socket, host.timeout = context.wrap_socket(host.socket, server_side=True), 5
        threading.Thread(target=host.handle_request, daemon=True).start()
        with pytest.raises(InputError, match="certificate is not trusted"):
            fetch(Remote(f"https://127.0.0.1:{host.server_port}/a", None), cache=tmp_path)
    assert server.pauses == []


def test_content_encoding_is_undone(server, tmp_path):
    server.faults = ["encoded"]
    assert fetch(server.remote, cache=tmp_path).read_bytes() == CONTENT


def test_the_cache_is_reused_until_it_is_damaged(server, tmp_path):
    path = fetch(server.remote, cache=tmp_path)
    assert fetch(server.remote, cache=tmp_path) == path and len(server.asked) == 1
    path.write_bytes(PACKED[:99])
    assert fetch(server.remote, cache=tmp_path).read_bytes() == PACKED


def test_several_jobs_can_ask_for_one_file(server, tmp_path):
    with ThreadPoolExecutor(6) as pool:
        copies = list(pool.map(lambda _: fetch(server.remote, cache=tmp_path).read_bytes(), range(6)))
    assert copies == [PACKED] * 6
    assert files(tmp_path) == ["a.gz", "a.gz.sha256"]


def test_a_pinned_hash_holds_for_hosts_and_mirrors(server, study):
    study.write("mirror/a.gz", CONTENT)
    for mirror in (None, study.folder / "mirror"):
        where = {"mirror": mirror, "cache": study.folder / "cache"}
        with pytest.raises(InputError, match="SHA-256"):
            fetch(Remote(server.remote.url, "a.gz", "0" * 64), **where)
        path = fetch(Remote(server.remote.url, "a.gz", hashlib.sha256(CONTENT).hexdigest()), **where)
        assert gzip.decompress(path.read_bytes()) == CONTENT
    assert files(study.folder / "mirror") == ["a.gz"]


def test_a_mirror_replaces_the_host(server, tmp_path):
    with pytest.raises(NotFoundError, match="add it to the mirror"):
        fetch(server.remote, mirror=tmp_path, cache=tmp_path)
    server.files["/copy/a.gz"] = PACKED
    fetch(server.remote, mirror=f"{server.url}/copy/", cache=tmp_path)
    assert server.asked == ["/copy/a.gz"]


def test_a_long_download_shows_progress(server, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(download, "QUIET_SECONDS", 0)
    fetch(server.remote, cache=tmp_path)
    assert "a.gz: 100%" in capsys.readouterr().err


SERIES = b"""!Series_title\tt
!Sample_geo_accession\tGSM1\tGSM2\tGSM3\tGSM4
!Sample_source_name_ch1\ta\ta\tb\tb
!Sample_platform_id\tGPL5\tGPL5\tGPL5\tGPL5
!series_matrix_table_begin
ID_REF\tGSM1\tGSM2\tGSM3\tGSM4
p1\t1.5\t2\t3\t4
!series_matrix_table_end
"""


def test_fetching_a_series_leaves_reading_nothing_to_ask_for(server, tmp_path):
    folder, name = "/geo/series/GSEnnn/GSE12/matrix/", "GSE12-GPL5_series_matrix.txt.gz"
    server.files = {
        folder: f'<html><a href="{name}">x</a> <a href="{name.replace("5", "6")}">y</a>'.encode(),
        folder + name: gzip.compress(SERIES),
        "/query?targ=self&acc=GPL5&form=text&view=full": (
            b"^PLATFORM = GPL5\n!platform_table_begin\nID\tSymbol\np1\tTP53\n!platform_table_end\n"
        ),
    }
    with pytest.raises(InputError, match=r"split by platform \(GPL5, GPL6\)"):
        read_matrix("GSE12", cache=tmp_path)
    spec = {
        "name": "s",
        "file": "s",
        "geo": "GSE12",
        "platform": "GPL5",
        "class_from": "source",
        "cache": tmp_path,
    }
    fetch_sources(spec)
    server.asked.clear()
    assert list(build_dataset(spec).symbols) == ["TP53"]
    assert server.asked == []


SERIES_URL = "/geo/series/GSEnnn/GSE12/matrix/GSE12_series_matrix.txt.gz"
ANNOTATION_URL = "/geo/platforms/GPLnnn/GPL5/annot/GPL5.annot.gz"
ANNOTATION = gzip.compress(b"^Annotation\n!platform_table_begin\nID\tSymbol\np1\tIL8\n!platform_table_end\n")


def test_a_notice_is_not_taken_or_kept_for_a_listing(server, tmp_path):
    folder = "/geo/series/GSEnnn/GSE12/matrix/"
    server.files = {folder: b'<html>GSE12 is down. <a href="/help.html">Help</a>'}
    with pytest.raises(InputError, match="is a notice"):
        read_matrix("GSE12", cache=tmp_path)
    server.files[folder] = b'<html><a href="GSE12-GPL5_series_matrix.txt.gz">x</a>'
    with pytest.raises(InputError, match="split by platform"):
        read_matrix("GSE12", cache=tmp_path)


def test_a_failed_annotation_is_an_outage_and_is_tried_again(server, tmp_path, caplog):
    server.files = {SERIES_URL: gzip.compress(SERIES)}
    assert "GPL5's annotation could not be had" in read_matrix("GSE12", cache=tmp_path).warnings[0]
    assert [record.name for record in caplog.records] == [OUTAGES.name]
    server.files[ANNOTATION_URL] = ANNOTATION
    data = read_matrix("GSE12", cache=tmp_path)
    assert (list(data.symbols), data.warnings) == (["CXCL8"], [])


def test_offline_reading_uses_the_cache_and_asks_no_host(server, study):
    file = study.write("series.txt", SERIES)
    server.files = {ANNOTATION_URL: ANNOTATION}
    data = read_matrix(file, cache=study.folder, offline=True)
    assert (list(data.symbols), data.warnings, server.asked) == ([""], [], [])
    read_matrix(file, cache=study.folder)
    assert list(read_matrix(file, cache=study.folder, offline=True).symbols) == ["CXCL8"]
    assert server.asked == [ANNOTATION_URL]


def test_a_sequencing_series_fetches_its_counts_and_no_platform(server, tmp_path):
    sequenced = b"!Sample_library_strategy\tRNA-Seq\n!Sample_organism_ch1\tHomo sapiens\n!Sample_platform_id"
    counts_url = "/geo/rnaseq_counts/GSEnnn/GSE12_raw_counts_GRCh38.p13_NCBI.tsv.gz"
    series = SERIES.replace(b"!Sample_platform_id", sequenced).replace(b"p1\t1.5\t2\t3\t4\n", b"")
    counts = b"GeneID\tGSM1\tGSM2\tGSM3\tGSM4\n7157\t1\t2\t3\t4\n4609\t4\t4\t5\t6\n"
    server.files = {SERIES_URL: gzip.compress(series), counts_url: gzip.compress(counts)}
    fetch_sources({"file": "s", "geo": "GSE12", "cache": tmp_path})
    assert server.asked == [SERIES_URL, counts_url]
    assert read_matrix("GSE12", cache=tmp_path).values.shape == (4, 2)
    assert server.asked == [SERIES_URL, counts_url]


def test_a_platform_without_a_table_is_not_called_cut_short(server, study):
    record = "/query?targ=self&acc=GPL5&form=text&view=full"
    server.files = {record: b"^PLATFORM = GPL5\n!Platform_sample_id = GSM1\n!Platform_data_row_count = 0\n"}
    data = read_matrix(study.write("series.txt", SERIES), cache=study.folder)
    assert "GPL5's table names no genes" in data.warnings[0]
    assert server.asked.count(record) == 1

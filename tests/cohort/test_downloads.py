import gzip
import hashlib
import socket
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from nbomics.cohort import downloads
from nbomics.cohort.downloads import Download, expand, is_simulated, locate, read_registry
from nbomics.core.errors import CohortError

TABLE = b"gene\tvalue\n" + b"".join(b"G%d\t%d\n" % (row, row * row) for row in range(2000))
CHECKSUM = hashlib.sha256(TABLE).hexdigest()
WHOLE = (200, TABLE, len(TABLE))
CUT = (200, TABLE[:500], len(TABLE))
PAGE = b"\n<!DOCTYPE html><html><body>Service unavailable</body></html>"


class Server:
    """Gives each name its scripted answers in turn, and then repeats the last."""

    def __init__(self):
        self.answers, self.requests, self.registry = {}, Counter(), {}
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                name = self.path[1:]
                answers = server.answers[name]
                answer = answers[min(server.requests[name], len(answers) - 1)]
                server.requests[name] += 1
                if answer is None:
                    return
                status, body, length = answer
                self.send_response(status)
                if length is not None:
                    self.send_header("Content-Length", str(length))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *arguments):
                pass

        self.http = HTTPServer(("127.0.0.1", 0), Handler)

    def offer(self, name, *answers, sha256=None):
        self.answers[name] = answers
        self.registry[name] = Download(name, f"http://127.0.0.1:{self.http.server_port}/{name}", sha256)

    def locate(self, *names):
        return locate(names, self.registry)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.delenv("NBOMICS_DATA", raising=False)
    monkeypatch.setenv("NBOMICS_DOWNLOADS", str(tmp_path / "downloads"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloads, "RETRY_WAITS_S", (0, 0))
    return tmp_path / "downloads"


@pytest.fixture
def server(folder):
    server = Server()
    threading.Thread(target=server.http.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.http.shutdown()
    server.http.server_close()


@pytest.fixture
def own_data(tmp_path, folder, monkeypatch):
    (tmp_path / "data").mkdir()
    monkeypatch.setenv("NBOMICS_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


def test_a_file_is_downloaded_once_with_a_progress_bar(server, folder, capsys):
    server.offer("study/a.tsv", WHOLE, sha256=CHECKSUM)
    assert server.locate("study/a.tsv") == server.locate("study/*") == [folder / "study/a.tsv"]
    assert (folder / "study/a.tsv").read_bytes() == TABLE
    assert server.requests["study/a.tsv"] == 1
    assert "[1/1] study/a.tsv" in capsys.readouterr().err


@pytest.mark.parametrize("first", [(503, b"", 0), (429, b"", 0), CUT, None, (200, PAGE, len(PAGE))])
def test_a_passing_fault_is_retried(server, first):
    server.offer("a.tsv", first, WHOLE)
    assert server.locate("a.tsv")[0].read_bytes() == TABLE
    assert server.requests["a.tsv"] == 2


@pytest.mark.parametrize(
    ("name", "answer", "checksum", "reason", "requests"),
    [
        ("a.tsv", CUT, None, "connection was cut", 3),
        ("a.tsv", (404, b"", 0), None, "answered 404", 1),
        ("a.tsv", (503, b"", 0), None, "answered 503", 3),
        ("a.tsv", WHOLE, "0" * 64, f"sha256 is {CHECKSUM}", 3),
        ("a.tsv", (200, PAGE, len(PAGE)), None, "web page", 3),
        ("a.tsv", (200, b"", 0), None, "empty file", 3),
        ("a.tsv.gz", (200, gzip.compress(TABLE)[:-50], None), None, "cut short", 3),
    ],
    ids=["cut", "404", "503", "wrong checksum", "error page", "empty", "cut archive of unknown length"],
)
def test_a_lasting_fault_is_named_and_leaves_no_file(
    server, folder, name, answer, checksum, reason, requests
):
    server.offer(name, answer, sha256=checksum)
    with pytest.raises(CohortError, match=reason):
        server.locate(name)
    assert files_in(folder) == []
    assert server.requests[name] == requests


def test_one_failure_does_not_stop_the_other_downloads(server, folder):
    server.offer("a.tsv", (404, b"", 0))
    server.offer("b.tsv.gz", (200, gzip.compress(TABLE), None))
    with pytest.raises(CohortError, match="1 data file"):
        server.locate("*")
    assert files_in(folder) == ["b.tsv.gz"]


def test_a_damaged_download_is_replaced(server, folder):
    server.offer("a.tsv", WHOLE, sha256=CHECKSUM)
    folder.mkdir()
    (folder / "a.tsv").write_bytes(TABLE[:9])
    assert server.locate("a.tsv")[0].read_bytes() == TABLE


def test_without_a_network_every_missing_file_is_listed_with_no_waiting(folder, monkeypatch):
    monkeypatch.setattr(downloads.time, "sleep", lambda _: pytest.fail("it waited to retry"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = f"http://127.0.0.1:{closed.getsockname()[1]}"
        registry = {name: Download(name, f"{host}/{name}") for name in ("a.tsv", "raw/b.tsv")}
        with pytest.raises(CohortError) as error:
            locate(["*"], registry)
    for expected in (f"{host}/a.tsv", f"{host}/raw/b.tsv", "no connection", str(folder), "NBOMICS_DATA"):
        assert expected in str(error.value)


def test_nbomics_data_is_searched_first_and_never_written_to(server, folder, own_data):
    server.offer("a.tsv", WHOLE, sha256=CHECKSUM)
    server.offer("b.tsv", WHOLE)
    (own_data / "a.tsv").write_bytes(TABLE)
    assert server.locate("*") == [own_data / "a.tsv", folder / "b.tsv"]
    assert list(server.requests) == ["b.tsv"]
    assert files_in(own_data) == ["a.tsv"]
    assert not is_simulated(own_data / "a.tsv")


def test_a_wrong_file_in_nbomics_data_is_refused(server, own_data):
    server.offer("a.tsv", WHOLE, sha256=CHECKSUM)
    (own_data / "a.tsv").write_text("something else")
    with pytest.raises(CohortError, match=r"a\.tsv is not the registered file"):
        server.locate("a.tsv")


def test_a_simulated_folder_is_known_as_such_and_never_topped_up(server, own_data, tmp_path):
    server.offer("a.tsv", WHOLE, sha256=CHECKSUM)
    server.offer("b.tsv", WHOLE)
    (own_data / "SIMULATED").touch()
    (own_data / "a.tsv").write_text("a stand-in")
    assert is_simulated(server.locate("a.tsv")[0])
    assert not is_simulated(tmp_path / "mine.tsv")
    with pytest.raises(CohortError, match="never mixed"):
        server.locate("b.tsv")
    assert not server.requests


def test_a_mistyped_nbomics_data_starts_no_download(server, tmp_path, monkeypatch):
    server.offer("a.tsv", WHOLE)
    monkeypatch.setenv("NBOMICS_DATA", str(tmp_path / "absent"))
    with pytest.raises(CohortError, match="not a folder"):
        server.locate("a.tsv")
    assert not server.requests


def test_an_unregistered_name_is_refused():
    with pytest.raises(CohortError, match="No public file"):
        expand(["../secret.txt"])


def test_the_registry_has_secure_addresses_and_checksums_for_every_pinned_commit():
    for download in read_registry().values():
        assert download.url.startswith("https://")
        assert "githubusercontent" not in download.url or len(download.sha256) == 64


def test_the_registry_checksums_match_the_real_files(real_data):
    present = [name for name in read_registry() if (real_data / name).is_file()]
    assert len(locate(present)) == len(present) > 0

import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from cdabench import DataError, manifest_sources
from cdabench.cache import cached
from cdabench.importing import download, sources

CONTENT = b"circRNA,disease\ncircA,glioma\ncircB,lung cancer\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(self.server.first.pop() if self.server.first else self.server.body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch, toy_mesh):
    """Our own server, and a manifest that points at it."""
    monkeypatch.setenv("CDABENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(download, "RETRY_SECONDS", (0, 0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("CDABENCH_MIRROR", raising=False)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.first, server.body = [], [], CONTENT
        server.url = f"http://127.0.0.1:{server.server_port}"
        (tmp_path / "tiny.toml").write_text(
            f'version = 1\nname = "tiny"\n[links]\nurl = "{server.url}/a/my%20links.csv"\n'
            f'sha256 = "{hashlib.sha256(CONTENT).hexdigest()}"\n'
        )
        server.load = lambda: manifest_sources(tmp_path)[0].load()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_loads_at_once_download_once(server):
    with ThreadPoolExecutor(4) as pool:
        datasets = list(pool.map(lambda _: server.load(), range(4)))
    assert len({each.fingerprint for each in datasets}) == 1
    assert len(server.paths) == 1


@pytest.mark.parametrize(
    ("body", "message"),
    [(CONTENT[:20], "Cannot get my links.csv"), (CONTENT.upper(), "SHA-256 checksum is")],
    ids=["cut off", "changed"],
)
def test_a_bad_download_leaves_a_sound_cache(server, tmp_path, body, message):
    server.body = body
    with pytest.raises(DataError, match=message):
        server.load()
    assert {path.suffix for path in (tmp_path / "cache").rglob("*") if path.is_file()} <= {".lock"}
    server.body = CONTENT
    assert len(server.load().links) == 2


def test_a_damaged_cache_is_rebuilt(server, tmp_path):
    expected = server.load().fingerprint
    for path in (tmp_path / "cache").rglob("*"):
        if path.is_file():
            content = bytearray(path.read_bytes() or b"0")
            content[len(content) // 2] ^= 1
            path.write_bytes(content)
    assert server.load().fingerprint == expected
    assert len(server.paths) == 2


def test_a_change_of_manifest_or_code_rebuilds(server, tmp_path, monkeypatch):
    assert server.load().cutoff is None
    manifest = tmp_path / "tiny.toml"
    manifest.write_text("cutoff = 2020\n" + manifest.read_text())
    assert server.load().cutoff == 2020
    monkeypatch.setattr(sources, "recipe", lambda: "other code")
    server.load()
    built = [path for path in (tmp_path / "cache" / "built").iterdir() if not path.suffix]
    assert (len(built), len(server.paths)) == (3, 1)


def test_a_mirror_may_be_a_base_url(server, monkeypatch):
    monkeypatch.setenv("CDABENCH_MIRROR", f"{server.url}/mirror/")
    server.load()
    assert server.paths == ["/mirror/a/my%20links.csv"]


def test_a_server_that_is_down_gets_advice(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(DataError, match="set CDABENCH_MIRROR"):
        server.load()


def test_a_dropped_connection_is_tried_again(server):
    server.first = [CONTENT[:9], b""]
    assert len(server.load().links) == 2
    assert len(server.paths) == 3


def test_a_cache_entry_cannot_run_code(tmp_path, monkeypatch):
    class Planted:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    monkeypatch.setenv("CDABENCH_CACHE", str(tmp_path))
    cached("entry", "", Planted)
    assert cached("entry", "", lambda: "built anew") == "built anew"
    assert not (tmp_path / "ran").exists()

import gzip
import hashlib
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from longfic import progress
from longfic.errors import LongficError
from longfic.files import sources
from longfic.files.sources import Source, fetch

BODY = b"Once upon a time.\n" * 20_000
SOURCE = Source("owner/repo/abc123/a tale.txt", hashlib.sha256(BODY).hexdigest())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.path)
        self.send_response(server.first_statuses.pop(0) if server.first_statuses else server.status)
        for name, value in {"Content-Length": len(server.body), **server.extra_headers}.items():
            self.send_header(name, value)
        self.end_headers()
        half = len(server.body) // 2
        self.wfile.write(server.body[:half])
        time.sleep(server.pause)
        if not server.breaks_off:
            self.wfile.write(server.body[half:])

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LONGFIC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "cache"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(sources, "time", SimpleNamespace(sleep=waited.append))
    return waited


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        vars(server).update(requests=[], status=200, body=BODY, extra_headers={}, pause=0, breaks_off=False)
        server.first_statuses = []
        server.handle_error = lambda *_: None  # A client that refuses an answer hangs up in the middle of it.
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("LONGFIC_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        yield server
        server.shutdown()


def refusal(cache):
    with pytest.raises(LongficError) as caught:
        fetch(SOURCE)
    message = str(caught.value)
    assert SOURCE.path in message and "LONGFIC_MIRROR" in message and 'books="sample"' in message
    assert [path for path in (cache / "sources").iterdir() if path.suffix != ".lock"] == []
    return message


def test_a_file_is_downloaded_once_and_quietly(server, capsys):
    assert fetch(SOURCE).read_bytes() == fetch(SOURCE).read_bytes() == BODY
    assert server.requests == ["/owner/repo/abc123/a%20tale.txt"]
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"body": BODY + b"!"}, "SHA-256"),
        ({"breaks_off": True}, "broke off"),
        ({"status": 404}, "answered 404"),
        ({"status": 503}, "answered 503"),
    ],
)
def test_a_failed_download_leaves_nothing_and_the_next_succeeds(server, cache, fault, cause):
    vars(server).update(fault)
    assert cause in refusal(cache)
    vars(server).update(body=BODY, breaks_off=False, status=200)
    assert fetch(SOURCE).read_bytes() == BODY


@pytest.mark.parametrize(("retry_after", "expected"), [("45", [45, 45]), ("0", [1, 2]), ("soon", [1, 2])])
def test_a_busy_server_is_asked_again_when_it_says(server, waits, retry_after, expected):
    server.first_statuses, server.extra_headers = [429, 502], {"Retry-After": retry_after}
    assert fetch(SOURCE).read_bytes() == BODY
    assert waits == expected


def test_retries_outlast_a_minute_and_spare_a_lasting_error(server, cache, waits):
    server.status = 404
    assert "404" in refusal(cache) and len(server.requests) == 1
    server.status = 429
    assert "429" in refusal(cache) and sum(waits) > 60


def test_a_long_wait_is_left_to_the_user(server, cache, waits):
    server.status, server.extra_headers = 429, {"Retry-After": formatdate(time.time() + 3600, usegmt=True)}
    assert "wait 60 minutes" in refusal(cache) and waits == []


def test_a_stalled_transfer_is_given_up(server, cache, monkeypatch):
    monkeypatch.setattr(sources, "_TIMEOUT_SECONDS", 0.5)
    server.pause, server.breaks_off = 1.5, True
    assert "broke off" in refusal(cache)


def test_an_oversized_answer_is_refused(server, cache, monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 1000)
    assert "over 1,000 bytes" in refusal(cache)


def test_no_connection_is_reported_without_the_mirrors_password(cache, monkeypatch):
    with socket.socket() as bound_but_deaf:
        bound_but_deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("LONGFIC_MIRROR", f"http://me:hunter2@127.0.0.1:{bound_but_deaf.getsockname()[1]}")
        message = refusal(cache)
    assert "no connection" in message and "hunter2" not in message


def test_a_mistyped_mirror_is_reported(monkeypatch):
    monkeypatch.setenv("LONGFIC_MIRROR", "http://[127.0.0.1")
    with pytest.raises(LongficError, match="valid URL"):
        fetch(SOURCE)


def test_compressed_answers_and_useless_lengths_do_no_harm(server):
    server.extra_headers = {"Content-Length": "unknown"}
    fetch(SOURCE).unlink()
    server.body, server.extra_headers = gzip.compress(BODY), {"Content-Encoding": "gzip"}
    assert fetch(SOURCE).read_bytes() == BODY


def test_a_damaged_cache_and_a_killed_download_are_replaced(server):
    path = fetch(SOURCE)
    path.write_bytes(BODY[:-1])
    path.with_suffix(".part").write_bytes(b"left over")
    assert fetch(SOURCE).read_bytes() == BODY
    assert not path.with_suffix(".part").exists()


def test_an_unusable_cache_is_reported(server, cache):
    cache.write_text("a file, not a folder")
    with pytest.raises(LongficError, match="Set LONGFIC_CACHE"):
        fetch(SOURCE)


def test_processes_and_threads_share_one_download(server):
    server.pause = 1
    code = f"from longfic.files.sources import *; print(fetch({SOURCE!r}).stat().st_size)"
    processes = [subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: fetch(SOURCE).read_bytes(), range(3))) == [BODY] * 3
    assert [int(process.communicate()[0]) for process in processes] == [len(BODY)] * 3
    assert len(server.requests) == 1


def test_a_slow_download_shows_progress_on_standard_error(server, capsys, monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    fetch(SOURCE)
    out, err = capsys.readouterr()
    assert not out and "Downloading a tale.txt" in err and f"of {len(BODY):,}" in err


@pytest.mark.parametrize("scheme", ["", "file://"])
def test_a_folder_serves_as_mirror(tmp_path, cache, monkeypatch, scheme):
    monkeypatch.setenv("LONGFIC_MIRROR", f"{scheme}{tmp_path}")
    assert "No such file" in refusal(cache)
    (tmp_path / SOURCE.path).parent.mkdir(parents=True)
    (tmp_path / SOURCE.path).write_bytes(BODY)
    assert fetch(SOURCE).read_bytes() == BODY

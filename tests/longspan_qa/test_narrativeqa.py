"""On a loopback stand-in for the Hub, with the schema of deepmind/narrativeqa's card and made-up stories."""

import hashlib
import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import longfic
from longspan_qa.sets.narrativeqa import REPO, REVISION, question_tables


def upstream_row(book, question, *answers):
    def words(text):
        return {"text": text, "tokens": text.split()}

    summary = {**words("A summary."), "url": "", "title": f"The {book}"}
    document = {"id": book, "kind": "gutenberg", "url": "", "file_size": 1, "word_count": 1, "start": "", "end": ""}
    document |= {"summary": summary, "text": f"ï»¿It rained.\r\nThe {book} sank in May.\r\n"}
    return {"document": document, "question": words(question), "answers": [words(each) for each in answers]}


def parquet(*rows):
    pq.write_table(pa.Table.from_pylist(list(rows)), data := io.BytesIO())
    return data.getvalue()


FILES = {
    "data/test-00000-of-00002.parquet": parquet(
        upstream_row("ferry", "What sank?", "The ferry sank in May", "A boat"),
        upstream_row("barge", "What sank?", "The barge sank in May", "A boat"),
    ),
    "data/test-00001-of-00002.parquet": parquet(upstream_row("ferry", "Has it rained?", "Yes", "It rained")),
    "data/train-00000-of-00001.parquet": parquet(upstream_row("raft", "Which?", "Raft", "It")),
    "data/validation-00000-of-00001.parquet": parquet(upstream_row("punt", "Which?", "Punt", "It")),
}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path, files = self.path.partition("?")[0], self.server.files
        self.server.paths.append(path)
        listing = [
            {"type": "file", "path": name, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
            for name, data in files.items()
        ]
        about = {"id": REPO, "sha": REVISION, "siblings": [{"rfilename": name} for name in files]}
        body = {
            f"/api/datasets/{REPO}/revision/{REVISION}": json.dumps(about).encode(),
            f"/api/datasets/{REPO}/tree/{REVISION}": json.dumps(listing).encode(),
            **{f"/datasets/{REPO}/resolve/{REVISION}/{name}": data for name, data in files.items()},
        }.get(path if files else "")
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"")))
        self.send_header("ETag", hashlib.sha1(body or b"").hexdigest())
        self.send_header("X-Repo-Commit", REVISION)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body or b"")

    do_HEAD = do_GET

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.paths = dict(FILES), []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        download, url = huggingface_hub.snapshot_download, f"http://127.0.0.1:{server.server_port}"
        place = {"endpoint": url, "cache_dir": tmp_path / "hub", "token": False}
        monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda *a, **k: download(*a, **k, **place))
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        monkeypatch.setenv("LONGFIC_CACHE", str(tmp_path / "cache"))
        yield server
        server.shutdown()


def test_rows_and_texts(hub):
    splits = longfic.load("longspan_qa", "narrativeqa")
    assert {name: len(rows) for name, rows in splits.items()} == {"train": 1, "validation": 1, "test": 3}
    assert splits["test"]["id"] == ["ferry-1", "ferry-2", "barge-1"]
    assert splits["test"][1] == {
        "id": "ferry-2",
        "book_id": "ferry",
        "title": "The ferry",
        "question": "Has it rained?",
        "answers": ["Yes", "It rained"],
        "label_source": "human-labelled",
    }
    texts = longfic.load("longspan_qa", "narrativeqa_texts", split="test")
    assert texts["book_id"] == ["ferry", "barge"] and texts[0]["text"] == "It rained.\n\nThe ferry sank in May."


def test_a_run_can_download_the_test_split_alone(hub, longfic_command):
    flags = ("--config", "narrativeqa", "--model", "extractive", "--option", "splits=test", "--json")
    assert longfic_command("run", "longspan_qa", *flags).json()["scores"]["rouge_l"] == 1
    assert not [path for path in hub.paths if "train" in path or "validation" in path]


def test_missing_files_are_refused(hub):
    del hub.files["data/test-00001-of-00002.parquet"]
    with pytest.raises(longfic.LongficError, match="missing or incomplete"):
        question_tables("test")


def test_a_hub_without_the_set_is_named(hub):
    hub.files.clear()
    with pytest.raises(longfic.LongficError, match="Could not get deepmind/narrativeqa"):
        question_tables("test")

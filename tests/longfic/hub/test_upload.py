import json
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from huggingface_hub import HfApi

import longfic
from longfic.hub.export import MANIFEST
from longfic.hub.plan import Repo
from longfic.hub.publishing import prepare_repo, publish
from longfic.metric_paths import metric_names
from tests.hub_server import READER, WRITER, hub_server

UPLOAD = Path(__file__).parents[3] / "upload.py"
REPO = Repo("org/data", "dataset", "v1.0.0")


def python(hub, home, *arguments, token=WRITER):
    environment = os.environ | hub.environment(home, token)
    return subprocess.run([sys.executable, *arguments], env=environment, cwd=home, capture_output=True, text=True)


def upload(hub, home, *flags, token=WRITER):
    return python(hub, home, UPLOAD, "--namespace", "org", *flags, token=token)


@pytest.fixture
def hub():
    with hub_server() as server:
        yield server


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    with hub_server() as server:
        finished = upload(server, tmp_path_factory.mktemp("maintainer"), "--books", "sample", "--include-unlicensed")
        assert finished.returncode == 0, finished.stderr
        yield server


def test_stock_libraries_use_it_all_without_longfic(published, tmp_path):
    script = Path(__file__).with_name("stock_user.py")
    finished = python(published, tmp_path, script, version("longfic"), *metric_names(), token=READER)
    assert finished.returncode == 0, finished.stderr[-3000:]
    found = json.loads((tmp_path / "found.json").read_text())
    rows = longfic.load("gandalf", "Desc2Name-Rep", split="level_3", books=["sample"]).to_list()
    assert found["rows"] == found["streamed"] == rows
    assert all(failed == 0 < tried for failed, tried in found["examples"].values()), finished.stdout
    assert found["kappa"] == 1
    assert b'data = "org/gandalf"' in published.repos["datasets/org/gandalf"].files()["README.md"]
    assert all(found["tasks"].values())
    assert 0 < found["tasks"]["gandalf"]["gandalf_desc2name_rep"]["book_seen,none"] < 0.02


def test_one_tagged_commit_a_repo_and_none_when_nothing_has_changed(published, tmp_path):
    finished = upload(published, tmp_path, "--books", "sample", "--include-unlicensed")
    assert finished.stdout.count("unchanged") == len(published.repos) == 4 + len(metric_names())
    for repo in published.repos.values():
        assert len(repo.commits) == 2 and list(repo.tags.values()) == [repo.sha()]


def test_unlicensed_splits_go_only_to_a_private_repo(hub, tmp_path):
    flags = ("--books", "sample", "--only", "dialstory")
    assert "state no licence" in upload(hub, tmp_path, *flags).stdout
    repo = hub.repos["datasets/org/dialstory"]
    assert "DialGen/test-00000.parquet" in repo.files() and "DialSpk/test-00000.parquet" not in repo.files()
    assert b"longfic build dialstory" in repo.files()["README.md"]
    assert "exists and is public" in upload(hub, tmp_path, *flags, "--private").stderr
    repo.private = True
    assert upload(hub, tmp_path, *flags, "--private").returncode == 0
    assert "DialSpk/test-00000.parquet" in repo.files()


def test_a_dry_run_needs_no_token_and_sends_nothing(hub, tmp_path):
    plan = upload(hub, tmp_path, "--dry-run", token="").stdout
    assert "org/gandalf: public data set, tag v2." in plan and "left out: hp_analogy" in plan and "org/kappa" in plan
    assert not hub.repos


@pytest.mark.parametrize(
    ("token", "message"), [("", "No Hub token"), ("wrong", "not accept"), (READER, "may not write")]
)
def test_a_token_problem_is_told_before_any_build(hub, tmp_path, monkeypatch, token, message):
    monkeypatch.setenv("LONGFIC_CACHE", str(tmp_path / "cache"))
    finished = upload(hub, tmp_path, "--only", "gandalf", token=token)
    assert finished.returncode == 1 and message in finished.stderr and "Traceback" not in finished.stderr
    assert READER not in finished.stderr and not (tmp_path / "cache" / "parts").exists()


@pytest.fixture
def send(hub, tmp_path_factory, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_XET", True)
    api = HfApi(hub.url, WRITER)
    prepare_repo(api, REPO, private=False)

    def send_files(files, rows="same"):
        folder = tmp_path_factory.mktemp("export")
        for name, text in {**files, MANIFEST: json.dumps({"files": list(files), "digests": {"a/test": rows}})}.items():
            (folder / name).write_text(text)
        return publish(api, REPO, folder)

    return send_files


def test_only_our_own_old_files_are_deleted(hub, send):
    send({"a.parquet": "1", "old.py": "2"})
    repo = hub.repos["datasets/org/data"]
    repo.commits.append(repo.files() | {"NOTES.md": b"theirs"})
    assert send({"a.parquet": "1"})
    assert set(repo.files()) == {".gitattributes", MANIFEST, "a.parquet", "NOTES.md"}
    assert repo.tags == {"v1.0.0": repo.sha()}


@pytest.mark.parametrize("step", ["/lfs/objects", "/commit/", "/tag/"])
def test_an_interrupted_upload_is_finished_by_the_next(hub, send, step):
    hub.failing = step
    with pytest.raises(longfic.LongficError, match="same command"):
        send({"a.parquet": "1"})
    hub.failing = None
    send({"a.parquet": "1"})
    repo = hub.repos["datasets/org/data"]
    assert len(repo.commits) == 2 and repo.files("v1.0.0")["a.parquet"] == b"1"


def test_other_rows_never_take_a_published_tag(hub, send):
    send({"a.parquet": "1"})
    with pytest.raises(longfic.LongficError, match="new data version"):
        send({"a.parquet": "2"}, rows="other")
    assert hub.repos["datasets/org/data"].files()["a.parquet"] == b"1"

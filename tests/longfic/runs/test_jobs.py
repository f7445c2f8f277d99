"""On workers, no reply that was paid for is lost, and a run is the run that the client named."""

import os
import signal
import subprocess
import sys
import time
from threading import Event

import pytest

import longfic
from longfic import LongficError
from longfic.models.protocols import Reply
from longfic.models.specs import backends
from longfic.models.tokens import EstimatedTokens
from tests.chat_server import HANG, chat_server, error
from tests.local_cluster import local_cluster
from tests.tiny_models import save_tiny

ROWS = 24


@pytest.fixture(scope="module")
def wrong_server():
    with chat_server(lambda body: "A") as server:
        yield server


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, wrong_server):
    """Its workers' environment names another server than any client does."""
    env = {"OPENAI_BASE_URL": wrong_server.url, "OPENAI_API_KEY": "the-workers-key", "WHERE": "worker"}
    with local_cluster(tmp_path_factory.mktemp("dask"), env=env) as address:
        yield address


@pytest.fixture(params=["jobs", "cluster"])
def spreading(request):
    return {"jobs": 2} if request.param == "jobs" else {"cluster": request.getfixturevalue("cluster")}


@pytest.fixture
def run(own_book, tmp_path):
    def running(model="openai:any", **more):
        books = ["sample", str(own_book)]
        return longfic.run("gandalf", "Desc2Name", model=model, books=books, limit=ROWS, out=tmp_path / "runs", **more)

    return running


def kept(tmp_path):
    return sum(len(path.read_bytes().splitlines()) - 1 for path in tmp_path.glob("runs/*.jsonl"))


def test_a_failure_of_the_server_stops_all_workers_and_their_replies_are_kept(run, spreading, tmp_path):
    answered, numbers = [], iter(range(1_000))

    def reply(body):
        if next(numbers) == 8:
            return error(401)
        time.sleep(0.05)
        answered.append(body)
        return "B"

    with chat_server(reply) as server:
        with pytest.raises(LongficError, match="401"):
            run(base_url=server.url, concurrency=2, **spreading)
        assert 8 <= len(answered) == kept(tmp_path) < ROWS
        assert run(base_url=server.url).answers == [1] * ROWS and len(answered) == ROWS


def test_useless_replies_stop_the_workers(run, cluster, tmp_path):
    with chat_server(lambda body: time.sleep(0.1) or "") as server:
        with pytest.raises(LongficError, match="were empty"):
            run(base_url=server.url, concurrency=1, cluster=cluster)
        assert kept(tmp_path) == len(server.requests) < ROWS


def test_a_dead_workers_replies_are_not_asked_again(run, spreading, tmp_path):
    log, marker = tmp_path / "asked", tmp_path / "died"
    log.touch()

    def answer(question):
        if question.book_id == "sample" and log.read_text().count("sample") == 5 and not marker.exists():
            marker.touch()
            os._exit(1)
        with log.open("a") as file:
            print(question.book_id, file=file)
        return 1

    result = run(answer, context="none", revision="1", **spreading)
    assert marker.exists() and result.answers == [1] * ROWS
    assert log.read_text().count("sample") == sum(row["book_id"] == "sample" for row in result.rows)


@pytest.mark.parametrize(("where", "stop"), [("jobs", signal.SIGINT), ("cluster", signal.SIGKILL)])
def test_a_stopped_command_keeps_its_workers_replies_and_they_ask_no_more(request, tmp_path, where, stop):
    reached, going_on = Event(), Event()

    def reply(body):
        if len(server.requests) == 6:
            reached.set()
            going_on.wait(60)
        return HANG if reached.is_set() and where == "jobs" else "B"

    flags = ["--jobs", "2"] if where == "jobs" else ["--cluster", request.getfixturevalue("cluster")]
    # A shell's background job hands down an ignored SIGINT.
    script = "import signal, longfic.cli as cli; signal.signal(2, signal.default_int_handler); cli.main()"
    with chat_server(reply) as server:
        flags += ["--books", "sample", "--model", "openai:any", "--base-url", server.url, "--concurrency", "1"]
        command = [sys.executable, "-c", script, "run", "gandalf", "--config", "Desc2Name", "--out", tmp_path / "runs"]
        with subprocess.Popen([*command, *flags], stderr=subprocess.PIPE, text=True) as process:
            try:
                assert reached.wait(120)
                while stop == signal.SIGKILL and kept(tmp_path) < 5 and process.poll() is None:
                    time.sleep(0.05)
                process.send_signal(stop)
                assert "Traceback" not in process.communicate(timeout=60)[1]
                time.sleep(1)  # For the scheduler to tell the worker.
            finally:
                process.kill()
                going_on.set()
        time.sleep(0.5)
        assert (kept(tmp_path), len(server.requests)) == (5, 6)


def test_workers_ask_the_clients_server_whatever_their_environment_names(run, cluster, wrong_server, monkeypatch):
    with chat_server(lambda body: "B") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        result = run(cluster=cluster)
    assert (result.answers, result.setup["base_url"], wrong_server.requests) == ([1] * ROWS, server.url, [])


def test_a_back_end_that_pins_nothing_runs_only_where_it_is_the_same(run, cluster, monkeypatch):
    class Plain:
        tokenizer, window = EstimatedTokens(), None

        def __init__(self, name):
            self.identity = {"model": name, "revision": os.environ.get(name, "client")}

        def generate(self, requests):
            return enumerate(Reply("B") for _ in requests)

    monkeypatch.setitem(backends(), "plain", Plain)
    assert run("plain:UNSET", cluster=cluster).answers == [1] * ROWS
    with pytest.raises(LongficError, match="revision worker, and this run has client"):
        run("plain:WHERE", cluster=cluster)


def test_a_local_model_is_pinned_and_other_files_are_refused(tmp_path):
    from longfic.runs.language import LanguageSystem
    from longfic.runs.systems import Settings

    system = LanguageSystem.of(f"hf:{save_tiny(tmp_path)}", Settings())
    identity, pinned = system.model.identity, system.pinned()
    assert dict(pinned.source.keywords) == {key: identity[key] for key in ("revision", "dtype")}
    save_tiny(tmp_path, vocab_size=321)
    with pytest.raises(LongficError, match="the same files"):
        next(pinned.predict([], ""))

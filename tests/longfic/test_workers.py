import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from longfic import LongficError
from longfic.workers import spread, spread_if_slow, workers
from tests.fragile_work import die, die_once
from tests.local_cluster import local_cluster


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("dask")) as address:
        yield address


@pytest.mark.parametrize("where", ["jobs", "cluster"])
def test_a_killed_worker_loses_nothing(where, request, tmp_path):
    with workers(2) if where == "jobs" else workers(cluster=request.getfixturevalue("cluster")):
        results = list(spread(die_once, [(number, tmp_path / "died") for number in range(9)]))
    assert (tmp_path / "died").exists()
    assert sorted(results) == [(number, number**2) for number in range(9)]


def test_workers_that_keep_dying_give_a_message():
    with workers(2), pytest.raises(LongficError, match="keep dying"):
        list(spread(die, [1]))


@pytest.mark.parametrize("where", ["jobs", "cluster"])
def test_building_and_scoring_give_what_one_process_gives(where, request, longfic_command, own_book, monkeypatch):
    def run(name, *flags):
        monkeypatch.setenv("LONGFIC_CACHE", f"{name}-cache")
        command = ("run", "gandalf", "--config", "Name2Desc-Rep", "--model", "tfidf", "--books", f"sample,{own_book}")
        summary = longfic_command(*command, "--out", name, "--json", *flags).json()
        return sorted(Path(summary.pop("predictions")).read_bytes().splitlines()), summary

    flags = ("--jobs", 2) if where == "jobs" else ("--cluster", request.getfixturevalue("cluster"))
    assert run("spread", *flags) == run("alone")


@pytest.mark.parametrize(
    ("jobs", "cores", "slow_seconds", "here"), [(None, 2, 0, 1), (None, 2, 1000, 5), (None, 1, 0, 5), (1, 2, 0, 5)]
)
def test_spare_cores_take_only_slow_work_and_never_against_jobs(jobs, cores, slow_seconds, here, monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: cores)
    monkeypatch.setattr("longfic.workers._TRIAL_SECONDS", 0)
    monkeypatch.setattr("longfic.workers._SLOW_SECONDS", slow_seconds)
    with workers(jobs):
        found = dict(spread_if_slow(lambda number: (number**2, os.getpid()), range(5)))
        assert dict(spread(lambda _: os.getpid(), [0, 1])) == {0: os.getpid(), 1: os.getpid()}
    assert [found[number][0] for number in range(5)] == [0, 1, 4, 9, 16]
    assert sum(process == os.getpid() for _, process in found.values()) == here


def test_idle_spare_workers_exit_and_start_again(monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    for name, seconds in {"_TRIAL_SECONDS": 0, "_SLOW_SECONDS": 0, "_IDLE_SECONDS": 0.5}.items():
        monkeypatch.setattr(f"longfic.workers.{name}", seconds)
    with workers(None):
        first = {process for _, process in spread_if_slow(lambda _: os.getpid(), range(4))} - {os.getpid()}
        deadline = time.monotonic() + 60
        while any(map(psutil.pid_exists, first)) and time.monotonic() < deadline:
            time.sleep(0.1)
        assert first and not any(map(psutil.pid_exists, first))
        assert dict(spread_if_slow(abs, [-1, -2])) == {0: 1, 1: 2}


def test_a_workers_error_reaches_the_user_as_a_message(longfic_command, own_book):
    own_book.write_text(own_book.read_text("utf-8").replace('cues = ["', 'cues = ["zzz', 1), "utf-8")
    assert "zzz" in longfic_command("build", "gandalf", "--books", own_book, "--out", "data", "--jobs", 2).error()


def test_a_scripts_own_function_runs_without_a_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(
        "from longfic.workers import spread, workers\n"
        "FACTOR = 3\n"
        "def scaled(number): return FACTOR * number\n"
        "with workers(2): print(sorted(spread(scaled, [1, 2, 3])))\n"
    )
    finished = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True, timeout=120)
    assert (finished.stdout, finished.stderr) == ("[(0, 3), (1, 6), (2, 9)]\n", "")


class Unloadable:
    def __reduce__(self):
        return int, ("no number",)


@pytest.mark.parametrize(("item", "cause"), [(threading.Lock(), "_thread.lock"), (Unloadable(), "no number")])
def test_work_that_does_not_pickle_gives_a_message(item, cause):
    with workers(2), pytest.raises(LongficError, match=f"cannot be sent.*{cause}.*jobs=1"):
        list(spread(str, [item]))


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
@pytest.mark.parametrize("how", ["Ctrl-C", "kill"])
def test_workers_end_with_their_parent(how):
    program = (
        "import os, signal, time; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from longfic.workers import spread, workers\n"
        "try:\n"
        "    with workers(2): list(spread(lambda _: (os.write(1, b'x'), time.sleep(600)), range(6)))\n"
        "except KeyboardInterrupt: pass"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], start_new_session=True, **pipes) as process:
        try:
            assert process.stdout.read(2) == b"xx"
            if how == "Ctrl-C":
                os.killpg(process.pid, signal.SIGINT)
            else:
                process.kill()
            # The pipes close only when the workers, who share them, have ended too.
            assert b"Traceback" not in process.communicate(timeout=60)[1]
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

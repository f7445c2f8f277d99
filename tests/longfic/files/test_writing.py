import os
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from longfic import LongficError
from longfic.files.sheets import write_table
from longfic.files.writing import write_text
from longfic.reports.contents import Section
from longfic.reports.tables import Table
from longfic.reports.writing import write_page
from longspan_qa.ranking.leaderboard import FORMAT, write_ranking

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size, links and pipes")

WRITERS = {
    "text": write_text,
    "table": lambda path, text: write_table(path, ["text"], [[text]]),
    "page": lambda path, text: write_page([Section(text, [Table("none", [])], [])], path),
    "ranking": lambda path, text: write_ranking(FORMAT | {"title": text}, path),
}


@pytest.fixture(autouse=True)
def no_bytecode(monkeypatch):
    """Under a limit on file size, an import would leave a cut .pyc file, which breaks every later import."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)


@contextmanager
def little_room(size):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("kind", WRITERS)
def test_a_failed_write_leaves_the_old_file_and_no_stump(tmp_path, kind):
    path = tmp_path / "out"
    WRITERS[kind](path, "old")
    old = path.read_bytes()
    with pytest.raises(LongficError, match=r"Cannot write .*out: File too large"), little_room(10_000):
        WRITERS[kind](path, "new" * 10_000)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == old


@pytest.mark.parametrize("room", [500, 8000], ids=["key", "sheet"])
def test_a_sheet_that_failed_does_not_block_the_retry(longfic_command, room):
    longfic_command("run", "longspan_qa", "--config", "novels", "--books", "sample", "--out", "runs")
    command = ("longspan_qa", "sheet", "runs", "--out", "out/s.csv")
    with little_room(room):
        finished = longfic_command(*command)
    assert ("s.key.jsonl" if room == 500 else "s.csv") + ": File too large" in finished.error()
    assert list(Path("out").iterdir()) == []
    assert longfic_command(*command).code == 0
    Path("out/s.csv").unlink()  # As if the command had been killed between the two files.
    assert "somebody's work" in longfic_command(*command, "--seed", 1).error()
    assert longfic_command(*command).code == 0


def test_a_link_a_mode_and_a_pipe_stay_what_they_are(tmp_path):
    (tmp_path / "file").touch(0o600)
    (tmp_path / "link").symlink_to("file")
    write_text(tmp_path / "link", "new")
    assert (tmp_path / "file").read_text() == "new" and (tmp_path / "file").stat().st_mode & 0o777 == 0o600
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text(tmp_path / "pipe", "piped")
        assert reader.read() == "piped"

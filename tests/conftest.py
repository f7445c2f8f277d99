import json
import os
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

settings.register_profile("longfic", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("longfic")

# Set before any Hugging Face library is imported, and inherited by the commands that tests start.
_scratch = tempfile.TemporaryDirectory(prefix="longfic-tests-")
os.environ["LONGFIC_CACHE"] = f"{_scratch.name}/longfic"
os.environ["HF_DATASETS_CACHE"] = f"{_scratch.name}/datasets"
os.environ["HF_MODULES_CACHE"] = f"{_scratch.name}/modules"
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("OMP_NUM_THREADS", "1")  # pytest's workers share the cores.

# Kept under a second name, or pytest's workers would inherit the empty mirror below and take it for a real one.
_MIRROR = os.environ.setdefault("LONGFIC_TESTS_MIRROR", os.environ.get("LONGFIC_MIRROR", ""))
if _MIRROR and "://" not in _MIRROR:
    os.environ["LONGFIC_MIRROR"] = str(Path(_MIRROR).resolve())
elif not _MIRROR:
    # An empty mirror, so that a test that forgets the `mirror` fixture fails instead of downloading.
    os.environ["LONGFIC_MIRROR"] = f"{_scratch.name}/no-mirror"


@pytest.fixture(autouse=True)
def printed_notes():
    """Notes reach standard error in every test, as they do on the command line."""
    from longfic.cli.notes import print_notes

    print_notes()


@pytest.fixture(scope="session")
def mirror():
    """For tests on real data."""
    if not _MIRROR:
        pytest.skip("needs real data: set LONGFIC_MIRROR to a folder or URL with the pinned files")
    return os.environ["LONGFIC_MIRROR"]


@pytest.fixture
def longfic_command(tmp_path, monkeypatch, capsys):
    """Runs the command line in this process, from an empty folder. Gives its exit code, output and error output."""
    from longfic.cli import main

    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        capsys.readouterr()
        monkeypatch.setattr("sys.argv", ["longfic", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Finished(stop.value.code or 0, *capsys.readouterr())

    return command


class Finished(NamedTuple):
    code: int
    out: str
    err: str

    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    def error(self):
        assert self.code == 1, self.out
        assert "Traceback" not in self.err
        return self.err


@pytest.fixture
def own_book(tmp_path):
    """The built-in story and its cast as a user's files. Gives the cast's path."""
    from longfic.books.catalog import SAMPLE_DIR

    folder = tmp_path / "shelf"
    folder.mkdir()
    (folder / "lift.txt").write_bytes((SAMPLE_DIR / "story.txt").read_bytes())
    cast = (SAMPLE_DIR / "cast.toml").read_text("utf-8").replace('book = "sample"', 'book = "lift.txt"')
    (folder / "lift.toml").write_text(cast, "utf-8")
    return folder / "lift.toml"


@pytest.fixture(scope="session")
def small_model():
    from transformers import AutoConfig

    name = "distilbert/distilgpt2"
    try:
        AutoConfig.from_pretrained(name)
    except OSError:
        pytest.skip(f"needs {name} from the Hugging Face Hub")
    return name

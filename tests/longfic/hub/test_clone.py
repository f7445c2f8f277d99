"""`longfic build` without a folder, in a clone."""

import shutil
import subprocess
import sys
from pathlib import Path

import datasets
import pytest
from hatchling.builders.wheel import WheelBuilder

import longfic
from longfic.registry import benchmarks

ROOT = Path(__file__).parents[3]
CONFIGS = {"gandalf": "Standard", "dialstory": "DialSpk", "longspan_qa": "novels", "dh_relations": "classics_analogy"}
DIGESTS = "from longfic.data.recipe import _package_digest as d; import {0}; print({0}.__file__, d('{0}'))"


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A repository with this checkout's packages, while the installed ones stay where they are."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    folder = tmp_path / "clone"
    for name in ("longfic", "metrics", *benchmarks()):
        shutil.copytree(
            ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", "casts", "*.parquet", ".*")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    monkeypatch.chdir(folder)
    output("git", "init")
    output("git", "add", ".")
    return folder


def test_stock_load_dataset_reads_each_package_and_git_the_wheel_and_the_digest_see_no_change(clone):
    def state():
        wheel = sorted(file.distribution_path for file in WheelBuilder(str(clone)).recurse_included_files())
        return output("git", "status", "--short"), wheel, output(sys.executable, "-c", DIGESTS.format("gandalf"))

    before = state()
    assert str(clone) in before[2] and "longfic/data/builder.py" in before[1]
    for name, config in CONFIGS.items():
        assert longfic.build(name, books="sample").path == clone / name
        ours, theirs = longfic.load(name, config, books="sample"), datasets.load_dataset(f"./{name}", config)
        assert {key: rows.to_list() for key, rows in theirs.items()} == {key: ours[key].to_list() for key in ours}
    assert state() == before


def test_a_second_build_from_a_subfolder_replaces_the_first(longfic_command, clone, monkeypatch):
    monkeypatch.chdir(clone / "metrics")

    def renaming(*flags):
        assert (
            f"load_dataset({str(clone / 'gandalf')!r}"
            in longfic_command("build", "gandalf", "--books", "sample", *flags).out
        )
        return datasets.load_dataset("../gandalf", "books-Rep", split="test")[0]["renaming"]

    assert renaming("--config", "Name2Desc-Rep") != renaming("--config", "Desc2Name-Rep", "--seed", 1)
    assert not list(clone.glob("gandalf/data/Name2Desc-Rep/*"))


def test_outside_a_clone_a_folder_must_be_named(longfic_command, tmp_path):
    assert "--out is needed" in longfic_command("build", "gandalf", "--books", "sample").error()
    with pytest.raises(longfic.LongficError, match="`out=` is needed"):
        longfic.build("gandalf", books="sample")
    assert not list(tmp_path.iterdir())

import random
import re
from dataclasses import replace
from types import SimpleNamespace

import datasets
import pyarrow.parquet as pq
import pytest

import longfic
from longfic.hub import export as exporting
from longfic.hub.card import WrittenConfig, WrittenSplit
from longfic.hub.task_files import write_tasks
from longfic.registry import find_benchmark


def test_stock_load_dataset_reads_every_config_also_streaming(longfic_command, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "_GROUP_BYTES", 20_000)
    monkeypatch.setattr(exporting, "_SHARD_BYTES", 30_000)
    assert longfic_command("build", "gandalf", "--out", "data", "--books", "sample").code == 0
    folder = str(tmp_path / "data")
    assert len(list((tmp_path / "data" / "Name2Desc").glob("test-*"))) > 1
    assert datasets.get_dataset_config_names(folder) == list(find_benchmark("gandalf").builder_class.CONFIGS)
    for config, split in (("Name2Desc", "test"), ("Desc2Name-Rep", "level_3"), ("books-Rep", "test")):
        ours = longfic.load("gandalf", config, split=split, books=["sample"])
        theirs = datasets.load_dataset(folder, config, split=split)
        assert (theirs.features, theirs.to_list()) == (ours.features, ours.to_list())
        assert list(datasets.load_dataset(folder, config, split=split, streaming=True)) == ours.to_list()
    assert f"`level_3` {len(longfic.load('gandalf', 'Name2Desc', split='level_3', books='sample'))}" in (
        tmp_path / "data" / "README.md"
    ).read_text("utf-8")


def test_building_again_replaces_only_its_own_files_and_is_not_hidden_by_the_cache(longfic_command, tmp_path):
    def build(*flags):
        assert longfic_command("build", "gandalf", "--out", "data", "--books", "sample", *flags).code == 0
        return datasets.load_dataset(str(tmp_path / "data"), "books-Rep", split="test")[0]["renaming"]

    first = build()
    (tmp_path / "data" / "notes.txt").write_text("mine")
    assert build("--seed", 1, "--config", "desc2name_rep") != first
    assert (tmp_path / "data" / "notes.txt").read_text() == "mine"
    assert not list((tmp_path / "data").glob("Name2Desc/*"))


def test_someone_elses_readme_is_not_overwritten(longfic_command, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert "did not write" in longfic_command("build", "gandalf", "--out", ".", "--books", "sample").error()
    assert (tmp_path / "README.md").read_text() == "mine"


@pytest.mark.parametrize(
    ("flags", "message"),
    [(("--option", "gender=swap", "--config", "Desc2Name"), "applies only to"), (("--option", "swap"), "NAME=VALUE")],
)
def test_an_option_is_never_ignored(longfic_command, flags, message):
    assert message in longfic_command("build", "gandalf", "--out", "data", "--books", "sample", *flags).error()


@pytest.mark.parametrize("name", ["gandalf", "dialstory", "longspan_qa", "dh_relations"])
def test_an_export_carries_little_code_and_none_of_it_needs_longfic(name, tmp_path):
    benchmark = find_benchmark(name)
    split = WrittenSplit("test", (), 1, frozenset(), "")
    splits = {
        config: [replace(split, name=each) for each in spec.splits]
        for config, spec in benchmark.builder_class.CONFIGS.items()
    }
    configs = [
        WrittenConfig(config, benchmark.builder_class.CONFIGS[config], {}, tuple(own)) for config, own in splits.items()
    ]
    write_tasks(benchmark, configs, tmp_path)
    lines = [line for path in tmp_path.rglob("*.py") for line in path.read_text("utf-8").splitlines()]
    print(name, len(lines))
    assert len(lines) < 1200
    assert not [line for line in lines if re.match(rf"\s*(from|import) (longfic|{name})[. ]", line)]


def test_loading_one_split_copies_no_other(tmp_path, monkeypatch):
    monkeypatch.setenv("LONGFIC_CACHE", str(tmp_path))
    longfic.load("gandalf", "Desc2Name", split="level_2", books="sample")
    assert [path.name for path in tmp_path.rglob("*.arrow")] == ["gandalf-level_2.arrow"]
    assert len(longfic.load("gandalf", "Desc2Name", books="sample")) == len(list(tmp_path.rglob("*.arrow"))) == 5


def test_a_context_that_rows_repeat_is_stored_about_once(tmp_path):
    words = random.Random(0)
    contexts = [words.randbytes(500_000).hex() for _ in range(2)]
    rows = [{"id": str(number), "context": contexts[number // 14]} for number in range(28)]
    spec = find_benchmark("gandalf").builder_class.CONFIGS["Standard"]
    builder = SimpleNamespace(spec=spec, config_name="Standard", rows=lambda split: rows)
    [name] = exporting._write_split(builder, "256k", tmp_path).files
    file = pq.ParquetFile(tmp_path / name)
    assert file.read()["context"].to_pylist() == [row["context"] for row in rows]
    assert max(file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)) <= 8
    assert (tmp_path / name).stat().st_size < 3_000_000  # The rows hold 28 MB, which compress to half.

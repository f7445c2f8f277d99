import pickle
from collections import Counter
from pathlib import PurePosixPath

import pytest

import longfic
from dh_relations.items import ANALOGY
from dh_relations.kinds import CONFIGS
from dh_relations.sets.definitions import generate, read_definitions
from dh_relations.sets.originals import definition_name, original_items, read_counts, sources
from longfic.files.sources import fetch

# Rows, sections, rows that repeat a term, exact duplicates.
SIZES = {
    "asoif_analogy": (2862, 8, 0, 28),
    "asoif_analogy_ngram": (192, 2, 0, 0),
    "asoif_doesnt_match": (11180, 13, 255, 72),
    "asoif_doesnt_match_ngram": (2000, 7, 0, 0),
    "hp_analogy": (4796, 17, 0, 50),
    "hp_analogy_ngram": (92, 7, 0, 0),
    "hp_doesnt_match": (8340, 19, 3, 0),
    "hp_doesnt_match_ngram": (1920, 7, 0, 3),
}


@pytest.mark.parametrize("config", SIZES)
def test_rows_are_upstreams_lines(mirror, config):
    kind = CONFIGS[config]
    text = fetch(sources()[f"questions_{definition_name(kind.series, kind.task, kind.ngram)}"]).read_text()
    rows = longfic.load("dh_relations", config, split="test").to_list()
    assert [[*row["terms"], *([f"::{row['level']}:"] if "level" in row else []), row["answer"]] for row in rows] == [
        line.split() for line in text.splitlines() if line.strip() and line[0] != ":"
    ]
    found = Counter(fault for row in rows for fault in row["faults"])
    sections = {row["section"] for row in rows}
    assert (len({row["id"] for row in rows}), len(sections), found["repeated_term"], found["duplicate"]) == SIZES[
        config
    ]
    assert kind.task == ANALOGY or all(None not in row["frequencies"] for row in rows)


@pytest.mark.parametrize("config", SIZES)
def test_the_definitions_regenerate_them(mirror, config):
    """In the same order. Only the order of a doesn't-match item's four terms, which upstream shuffled, differs."""
    kind = CONFIGS[config]
    ours = generate(read_definitions(fetch(sources()[definition_name(kind.series, kind.task, kind.ngram)])))
    theirs = original_items(kind.series, kind.task, kind.ngram)
    if kind.task != ANALOGY:
        ours, theirs = ([item._replace(terms=sorted(item.terms)) for item in items] for items in (ours, theirs))
    assert ours == theirs


def test_levels_frequencies_and_dropping_faults(mirror):
    splits = longfic.load("dh_relations", "hp_doesnt_match_ngram", drop_faulty=True)
    assert len(splits["test"]) == sum(len(splits[f"level_{level}"]) for level in (1, 2, 3, 4)) == 1917
    assert set(splits["level_3"]["level"]) == {3} and not any(splits["test"]["faults"])
    assert {row["answer_frequency"] for row in splits["test"].to_list() if row["answer"] == "Harry"} == {18677}


def test_counts_that_refer_to_a_class_are_refused(tmp_path):
    (tmp_path / "freq.pickle").write_bytes(pickle.dumps({"a": PurePosixPath("b")}))
    with pytest.raises(longfic.LongficError, match="PurePosixPath"):
        read_counts(tmp_path / "freq.pickle")

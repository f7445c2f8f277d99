import shutil
from collections import Counter

import pytest

import longfic
from dh_relations.corpus import MIN_COUNT, count_terms, join_phrases, read_corpus
from dh_relations.items import faults
from dh_relations.kinds import CONFIGS
from dh_relations.sets.sources import CLASSICS_BOOKS, shipped_set
from longfic.books.catalog import SAMPLE_DIR
from longfic.books.characters.casts import read_cast
from longfic.files.digests import digest

CLASSICS = {
    "classics_analogy": (5408, 17, "c281005d"),
    "classics_analogy_ngram": (574, 5, "425eb0fd"),
    "classics_doesnt_match": (4620, 20, "6629effa"),
    "classics_doesnt_match_ngram": (2080, 8, "11ec1f1c"),
}
# Several novels name them, and all mean the same place.
REAL_PLACES = {"Amsterdam", "Boston", "Devonshire", "Dover", "Kent", "London", "Paris", "Portsmouth", "Walworth"}


@pytest.mark.parametrize("config", CLASSICS)
def test_classics_are_pinned_and_sound(config):
    """A change to the rows needs a new data version."""
    relations = shipped_set(CONFIGS[config])
    items = relations.items
    assert (len(items), len({item.section for item in items}), digest(items)[:8]) == CLASSICS[config]
    assert not any(faults(items))
    assert len({(item.section, frozenset(item.terms), item.answer) for item in items}) == len(items)
    assert min(relations.counts[term] for item in items for term in (*item.terms, item.answer)) > MIN_COUNT
    assert len(set(Counter(item.level for item in items).values())) == 1


def test_classics_terms_are_frequent_and_unambiguous_in_the_text(mirror):
    corpus = read_corpus(map(longfic.read_book, CLASSICS_BOOKS))
    for config, streams in (("classics_analogy", corpus), ("classics_analogy_ngram", join_phrases(corpus))):
        books = [count_terms([stream]) for stream in streams]
        for term, stored in shipped_set(CONFIGS[config]).counts.items():
            uses = [book[term] for book in books]
            assert sum(uses) == pytest.approx(stored, rel=0.02, abs=1), term
            assert term.islower() or term in REAL_PLACES or max(uses) >= 0.8 * sum(uses), term


def test_the_built_in_story_has_all_four_sets():
    text = longfic.read_book("sample").text.replace(".", "")
    for config, size in zip(CLASSICS, (38, 30, 100, 20), strict=True):
        rows = longfic.load("dh_relations", config, split="test", books=["sample"]).to_list()
        assert len(rows) == size
        assert all(term.replace("_", " ") in text for row in rows for term in (*row["terms"], row["answer"]))
        assert "ngram" in config or min(min(row["frequencies"]) for row in rows) >= MIN_COUNT


@pytest.fixture
def own(tmp_path):
    shutil.copy(SAMPLE_DIR / "story.txt", tmp_path / "mine.txt")
    (tmp_path / "people.toml").write_text(
        (SAMPLE_DIR / "cast.toml").read_text("utf-8").replace('book = "sample"', 'book = "mine.txt"'), "utf-8"
    )
    return tmp_path


def test_a_cast_gives_only_what_it_states(own):
    people = {each.first[0]: each for each in read_cast(own / "people.toml").characters.values() if each.first}
    analogies = longfic.load("dh_relations", "classics_analogy", split="test", books=[own / "people.toml"]).to_list()
    assert len(analogies) == 32 and analogies[0]["book_id"] == "mine"
    for row in analogies:
        a, b, c = row["terms"]
        assert (people[a].last, people[c].last) == ((b,), (row["answer"],))

    rows = longfic.load("dh_relations", "classics_doesnt_match", split="test", books=[own / "people.toml"]).to_list()
    assert {row["section"] for row in rows} == {"female-first-names", "male-first-names", "Pugsley-family"}
    assert {row["level"] for row in rows} == {1, 2, 3, 4} and not any(row["faults"] for row in rows)
    for row in rows:
        trait = row["section"].partition("-")[0]
        for term in row["terms"]:
            belongs = term in people and trait in (people[term].gender, *people[term].last)
            assert belongs == (term != row["answer"])
        assert min(row["frequencies"]) >= MIN_COUNT


def test_a_definition_file_beside_the_book_or_by_option(own):
    def load(**options):
        return longfic.load("dh_relations", "classics_analogy", split="test", **options).to_list()

    with pytest.raises(longfic.LongficError, match=r"mine\.relations\.txt beside it"):
        load(books=[own / "mine.txt"])
    path = own / "mine.relations.txt"
    path.write_text(": job\nKotecha doctor\nDallyn vicar\n")
    beside = load(books=[own / "mine.txt"])
    assert [(row["terms"], row["answer_frequency"], row["label_source"]) for row in beside[:1]] == [
        (["Kotecha", "doctor", "Dallyn"], 8, "user")
    ]
    assert load(definitions=path, books=["sample"])[0]["frequencies"] == beside[0]["frequencies"]
    assert load(definitions=path)[0]["frequencies"] == [None] * 3
    path.write_text(": job\nKotecha doctor\nDallyn vicar\nPrideaux solicitor\n")
    assert len(load(definitions=path)) == len(load(books=[own / "mine.txt"])) == 6


def test_adding_a_book_changes_no_other_books_rows(own):
    def load(*books):
        return longfic.load("dh_relations", "classics_doesnt_match", split="test", books=books).to_list()

    assert load("sample", own / "people.toml") == load(own / "people.toml") + load("sample")

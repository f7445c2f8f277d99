import pickle
import re
from collections import Counter

import pytest

import longfic
from gandalf.builder import Gandalf, shipped_books, split_of
from gandalf.descriptions import describe, names_in
from gandalf.evidence import Evidence
from longfic.books.catalog import SAMPLE_DIR, catalog
from longfic.books.characters.casts import read_cast
from longfic.books.renaming.names import shipped_names
from longfic.books.renaming.renamed import rename_book

CAST = read_cast(SAMPLE_DIR / "cast.toml")
OWNER = {each.text: each for each in describe(Evidence(CAST, longfic.read_book("sample").text))}


def rows(config, books="sample", split="test", **options):
    return list(Gandalf(config, books, **options).rows(split))


def renaming(books="sample", **options):
    return {pair["old"]: pair["new"] for pair in rows("books-Rep", books, **options)[0]["renaming"]}


def test_splits_are_the_levels_of_test():
    splits = longfic.load("gandalf", "Desc2Name", books=["sample"])
    assert list(splits) == ["test", "level_1", "level_2", "level_3", "level_4"]
    for level in (1, 2, 3, 4):
        assert splits[f"level_{level}"].to_list() == [row for row in splits["test"] if row["level"] == level]
    assert len(set(splits["test"]["id"])) == sum(each.is_asked for each in OWNER.values())


def test_name_to_description_has_ten_characters_of_one_level_and_one_right():
    for row in rows("Name2Desc"):
        described = [OWNER[choice] for choice in row["choices"]]
        assert len({each.subject.id for each in described}) == 10
        assert {each.level for each in described} == {row["level"]}
        assert [place for place, each in enumerate(described) if each.subject.name == row["question"]] == [row["label"]]


def test_description_to_name_has_ten_names_and_never_gives_the_right_one_away():
    for row in rows("Desc2Name"):
        subject = OWNER[row["question"]].subject
        assert len(set(row["choices"])) == 10
        assert row["choices"][row["label"]] == subject.name
        assert not names_in(row["question"], subject)


@pytest.mark.parametrize("config", ["Name2Desc", "Desc2Name"])
def test_renaming_applies_alike_to_book_question_choices_and_evidence(config):
    rename = rename_book(longfic.read_book("sample"), CAST).label
    old_text, new_text = rows("books")[0]["text"], rows("books-Rep")[0]["text"]
    assert not re.search(rf"\b({'|'.join(renaming())})\b", new_text)
    for old, new in zip(rows(config), rows(f"{config}-Rep"), strict=True):
        assert (new["id"], new["label"]) == (old["id"], old["label"])
        assert [new["question"], *new["choices"]] == [rename(text) for text in (old["question"], *old["choices"])]
        assert len(new["evidence"]) == (1 if new["level"] < 3 else 2)
        for was, now in zip(old["evidence"], new["evidence"], strict=True):
            assert new_text[now["start"] : now["end"]] == rename(old_text[was["start"] : was["end"]])


@pytest.mark.parametrize(
    ("probe", "female", "male"),
    [("keep", "female", "male"), ("swap", "male", "female"), ("female", "female", "female"), ("male", "male", "male")],
)
def test_new_names_are_one_to_one_new_to_the_book_and_of_the_right_kind(probe, female, male):
    table = renaming(gender=probe, seed=7)
    pool = {form: name for name in shipped_names() for form in (name.name, *name.nicknames)}
    assert len(set(table.values())) == len(table)
    assert not re.search(rf"\b({'|'.join(table.values())})\b", rows("books")[0]["text"], re.IGNORECASE)
    for each in CAST.characters.values():
        assert {pool[table[term]].kind for term in each.last} <= {"last"}
        assert {pool[table[term]].gender for term in each.first} <= {female if each.gender == "female" else male}


def test_a_seed_changes_the_names_alone_and_other_books_change_nothing(own_book):
    assert len(renaming(seed=1).items() & renaming().items()) <= 2
    assert rows("Desc2Name", seed=1) == rows("Desc2Name")
    together = rows("Desc2Name-Rep", [own_book, "sample"])
    assert [row for row in together if row["book_id"] == "sample"] == rows("Desc2Name-Rep")


def test_names_from_a_users_list(tmp_path):
    stems = [f"{a}{b}{c}" for a in "KTZ" for b in ("ol", "an", "iv") for c in ("em", "ur", "ag")]
    lines = [
        f"{stem}{end};{kind}"
        for stem in stems
        for end, kind in (("a", "First name;F"), ("o", "first;m"), ("i", "surname;"))
    ]
    (path := tmp_path / "names.csv").write_text("\n".join(["My names", "Name;Kind;Gender", *lines]), "utf-16")
    assert {new[:-1] for old, new in renaming(names=path).items() if old not in " ".join(CAST.places)} <= set(stems)
    path.write_text("\n".join(["name;kind;gender", *lines[:6]]))
    with pytest.raises(longfic.LongficError, match="Too few last names"):
        renaming(names=path)


def affirmed_and_denied(text):
    pairs = [(a, b) for a in OWNER if a in text for b in OWNER if b in text]
    [pair] = [(a, b) for a, b in pairs if text in (f"not {b}, but {a}", f"{a}, and not {b}")]
    return [OWNER[each].subject.name for each in pair]


def test_negated_questions_have_one_right_answer_and_a_trap_for_those_who_ignore_negation():
    for row in rows("Desc2Name", negate=True):
        affirmed, denied = affirmed_and_denied(row["question"])
        assert row["choices"][row["label"]] == affirmed != denied and denied in row["choices"]
    for row in rows("Name2Desc", split="level_2", negate="yes"):
        affirmed, denied = zip(*map(affirmed_and_denied, row["choices"]), strict=True)
        assert Counter(affirmed) == Counter(denied) and len(set(affirmed)) == 10
        assert affirmed[row["label"]] == row["question"]


def test_the_join_gives_each_row_its_book_and_pickles():
    joined = longfic.load("gandalf", "Name2Desc-Rep", split="level_1", books="sample", seed=3, with_text=True)
    assert pickle.loads(pickle.dumps(joined))[0]["text"] == rows("books-Rep", seed=3)[0]["text"]
    assert joined[:2]["text"] == [joined[0]["text"]] * 2


def test_a_changed_cast_or_book_is_never_served_from_the_cache(own_book):
    def load(config):
        return longfic.load("gandalf", config, split="test", books=[own_book])

    fact = next(iter(CAST.characters.values())).level_1[0].text
    assert fact in load("Desc2Name")["question"] and load("books")
    own_book.write_text(own_book.read_text("utf-8").replace(fact, "the one who was edited"), "utf-8")
    assert "the one who was edited" in load("Desc2Name")["question"]
    with own_book.with_suffix(".txt").open("a") as file:
        file.write("\nThe very end.\n")
    assert load("books")[0]["text"].endswith("The very end.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"config": "Desc2Nam"}, "Choose one of: Name2Desc"),
        ({"config": None}, "Name a config"),
        ({"split": "dev"}, "Choose one of: test"),
        ({"split": "train"}, "no rows in train"),
        ({"config": "Desc2Name", "gender": "swap"}, "no gandalf Desc2Name option 'gender'"),
        ({"gender": "other"}, "keep, swap"),
        ({"seed": 1.5}, "whole number"),
        ({"books": ["23950"]}, "has no cast"),
        ({"config": "Standard", "books": "1342", "split": "256k"}, "These catalog books have some: 44,82,"),
        ({"config": "Standard", "books": "1342"}, "These catalog books have some: 33,44,47,"),
    ],
)
def test_wrong_arguments(arguments, message):
    with pytest.raises(longfic.LongficError, match=message):
        longfic.load("gandalf", **{"config": "Desc2Name-Rep", "books": ["sample"]} | arguments)


def test_every_choice_has_its_passages_in_the_evidence_context():
    asked = {row["question"]: row for row in rows("Desc2Name")}
    for row in rows("Name2Desc", split="level_2"):
        theirs = [asked[choice]["evidence"] for place, choice in enumerate(row["choices"]) if place != row["label"]]
        assert sorted(map(str, row["rival_evidence"])) == sorted(str(span) for each in theirs for span in each)
    result = longfic.run("gandalf", "Desc2Name", books="sample", model="most-named", context="evidence:300")
    assert min(len(record["seen"]["spans"]) for record in result.records) >= 5


def test_plain_configs_never_rename_and_renaming_needs_no_descriptions(own_book, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("gandalf.source.rename_found", None)
        assert rows("Desc2Name", [own_book]) and rows("books", [own_book])
    cast = re.sub(r"^level_\d = (\{.*|\[\n(  .*\n)*\])\n", "", own_book.read_text("utf-8"), flags=re.MULTILINE)
    own_book.write_text(cast, "utf-8")
    for config in ("books-Rep", "books-Swap"):
        assert "Vellacott" not in rows(config, [own_book])[0]["text"]
    with pytest.raises(longfic.LongficError, match="too few described"):
        rows("Desc2Name-Rep", [own_book])


def test_a_book_has_one_split_and_says_whether_it_is_well_known(mirror):
    listed = {split_of(book): book for book in reversed(shipped_books()) if catalog()[book.id].tokens < 70_000}
    for config in ("Desc2Name", "Name2Desc-Rep", "books-Swap"):
        splits = longfic.load("gandalf", config, books=listed.values())
        assert {name: set(splits[name]["book_id"]) for name in listed} == {k: {v.id} for k, v in listed.items()}
    result = longfic.run("gandalf", "Desc2Name", books="43,41323", model="random")
    known = [row["score"] for row in result.predictions if row["book_id"] == "43"]
    assert result.scores["accuracy_well_known"] == pytest.approx(sum(known) / len(known))
    assert result.scores["n_little_known"] == len(result.records) - len(known)

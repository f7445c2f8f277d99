import json
import re
from collections import Counter
from itertools import pairwise

import pytest
from scipy.stats import binomtest

import longfic
from dialstory.builder import DialStory, split_of
from dialstory.labelling.corpora import pdnc_splits, read_corpus_file, read_pdnc
from dialstory.labelling.speakers import WEIGHTS
from longfic.books.catalog import catalog
from longfic.books.characters.speech import find_turns
from longfic.books.selection import Chosen
from longfic.stats.dialogue import TOKEN


def rows(config, books, split="test", **options):
    return list(DialStory(config, books, **options).rows(split))


def length(text):
    return len(TOKEN.findall(text))


def check_generation(found, book):
    assert found
    assert all(first["end"] <= second["start"] for first, second in pairwise(found))
    for row in found:
        start, end, pieces = row["start"], row["end"], row["story"].split("[MASK]")
        whole = "".join(piece + turn for piece, turn in zip(pieces, [*row["turns"], ""], strict=True))
        assert whole == book.text[start:end]
        assert book.text[start - 2 : start] == "\n\n" or (book.language == "zh" and book.text[start - 1] in "。！？」")
        assert book.text[end : end + 2] in ("\n\n", "") or (book.language == "zh" and whole[-1] in "。！？」")
        assert not any(start <= chapter.start < end for chapter in book.chapters)
        turns = [book.text[turn.start : turn.end] for turn in find_turns(book) if start <= turn.start < end]
        assert 400 <= length(whole) <= 512
        assert row["num_turns"] == len(turns) >= 10
        assert 0.3 <= sum(map(length, turns)) / length(whole) <= 0.5
        assert abs(len(row["turns"]) - 0.3 * len(turns)) <= 0.51
        assert length(pieces[0]) >= 50
        assert length(pieces[-1]) >= 30
        assert len(set(row["characters"])) >= 5
        assert all(name in row["story"] for name in row["characters"])


def check_speakers(found):
    assert found
    for row in found:
        pieces = row["story"].split("[MASK]")
        assert 3 <= len(row["turns"]) == len(pieces) - 1 == len(row["speakers"]) == len(row["quote_types"]) <= 5
        assert all(piece[1:].lstrip().startswith(turn) for piece, turn in zip(pieces[1:], row["turns"], strict=True))
        assert len(set(row["candidates"])) == len(row["candidates"]) > max(row["speakers"])
        assert all(name in row["story"] for names in row["aliases"] for name in names)


def test_the_built_in_story_meets_the_papers_rules():
    check_generation(rows("DialGen", "sample"), longfic.read_book("sample"))
    data = longfic.load("dialstory", "DialSpk", books=["sample"])
    check_speakers(list(data["test"]))
    assert (list(data), set(data["test"]["label_source"])) == (["test"], {"automatic"})


def test_masks_spare_the_turns_that_the_fifth_person_needs(tmp_path):
    names = ["Mr. Ash", "Mr. Birch", "Mr. Cole", "Mr. Dean"]
    lines = ["It will rain", "Ask Mrs. Elder", "It will snow"]
    chapter = [f"“{lines[1 if turn == 4 else turn % 2 * 2]},” said {names[turn % 4]}." for turn in range(12)]
    path = tmp_path / "rain.txt"
    path.write_text("\n\n".join([*chapter, *["Mrs. Elder slept on and on and on. " * 20] * 3]), "utf-8")
    limits = {"min_tokens": 120, "max_tokens": 132, "min_dialogue": 0.1, "keep_first": 0, "keep_last": 0}
    for seed in range(8):
        (row,) = rows("DialGen", str(path), mask_share=0.8, seed=seed, **limits)
        assert "Mrs. Elder" in row["story"]
        assert len(row["turns"]) == round(0.8 * row["num_turns"])


def test_seeds_options_and_other_books(own_book):
    usual = rows("DialGen", "sample")
    assert [row for row in rows("DialGen", ["sample", own_book]) if row["book_id"] == "sample"] == usual
    assert rows("DialGen", "sample", seed=1) != usual
    short = rows("DialGen", "sample", min_tokens=150, max_tokens=200, min_turns=4, min_characters=2, mask_share=0.5)
    text = longfic.read_book("sample").text
    assert short
    assert all(150 <= length(text[row["start"] : row["end"]]) <= 200 for row in short)
    assert all(len(row["turns"]) == (row["num_turns"] + 1) // 2 for row in short)


@pytest.mark.parametrize(
    ("books", "options", "message"),
    [
        ("sample", {"mask_share": 30}, "from 0 to 1"),
        ("sample", {"max_tokens": 100}, "above max_tokens"),
        ("sample", {"min_characters": 50}, "no rows"),
        ("14155", {}, "English and Chinese"),
    ],
)
def test_refusals(books, options, message):
    with pytest.raises(longfic.LongficError, match=message):
        longfic.load("dialstory", "DialGen", books=books, **options)


def test_no_novel_is_in_two_splits_and_the_labeller_never_saw_the_test_split():
    for language in ("en", "zh"):
        works = Counter((entry.author, entry.title) for entry in catalog().values() if entry.language == language)
        assert max(works.values()) == 1
    assert all(split_of(Chosen(book)) == split for book, split in pdnc_splits().items())
    assert {pdnc_splits()[book] for book in json.loads(WEIGHTS.read_text())["fitted_on"]} == {"validation"}


@pytest.mark.parametrize(("config", "book", "split"), [("DialGen", "1400", "train"), ("DialGen-zh", "23950", "train")])
def test_real_novels_meet_the_papers_rules(mirror, config, book, split):
    check_generation(rows(config, book, split), longfic.read_book(book))
    check_speakers(rows(config.replace("Gen", "Spk"), book, split))


@pytest.mark.parametrize(("split", "least"), [("validation", 100), ("test", 140)])
def test_pdnc_splits(mirror, split, least):
    found = []
    for book in (book for book, own in pdnc_splits().items() if own == split and len(found) < least):
        found += rows("DialSpk", book, split)
    check_speakers(found)
    assert len(found) >= least
    assert {row["label_source"] for row in found} == {"PDNC"}
    # One turn a story, since a story's turns share their speakers.
    chance = sum(1 / len(row["candidates"]) for row in found) / len(found)
    for place in (0, -1):
        hits = sum(row["speakers"][0] == place % len(row["candidates"]) for row in found)
        assert binomtest(hits, len(found), chance).pvalue > 0.001


def test_an_asked_turns_speaker_is_pdncs(mirror):
    novel = read_pdnc("2641")
    checked = 0
    for row in rows("DialSpk", "2641", "validation"):
        inside = [one for one in novel.quotations if row["start"] <= one.spans[0].start < row["end"]]
        labels = [(re.sub(r"\W", "", novel.book.text[slice(*one.spans[0])]), one.speaker) for one in inside]
        for turn, speaker in zip(row["turns"], row["speakers"], strict=True):
            named = [
                novel.cast.characters[who] for text, who in labels if text == re.sub(r"\W", "", turn) and who[0] != "_"
            ]
            checked += any({one.name, *one.aliases} & set(row["aliases"][speaker]) for one in named)
    assert checked >= 0.95 * sum(len(row["turns"]) for row in rows("DialSpk", "2641", "validation"))


def test_books_that_share_characters_share_a_split():
    for family in (("23863", "25217", "25350"), ("23825", "26970"), ("23962", "27332")):
        assert len({split_of(Chosen(book)) for book in family}) == 1


@pytest.mark.parametrize(("config", "parts"), [("DialGen", 11), ("DialSpk", 11), ("DialGen-zh", 6), ("DialSpk-zh", 2)])
def test_a_split_builds_only_its_own_books(config, parts):
    assert all(part.splits for part in DialStory(config).parts())
    assert sum("test" in part.splits for part in DialStory(config).parts()) == parts


def test_world_of_plainness(mirror):
    validation, test = (
        [row for row in rows("DialSpk-zh", None, split) if row["book_id"] == "plainness"]
        for split in ("validation", "test")
    )
    check_speakers(validation + test)
    assert len(test) >= 150
    assert sum(len(row["turns"]) for row in test) >= 500
    assert sum(row["quote_types"].count("implicit") for row in test) >= 150
    assert set(DialStory.CONFIGS["DialSpk-zh"].unlicensed) == {"validation", "test"}

    # The corpus's files, read here on their own: the speakers are theirs, and no window is in both splits.
    files = (read_corpus_file("plainness", "plainness", f"{name}_unsplit") for name in ("train", "dev", "test"))
    windows = [block.splitlines() for file in files for block in file.strip().split("\n\n")]
    labels = {(lines[11].strip("“”"), lines[22].removeprefix("Speaker: ")) for lines in windows}
    names = [line.split()[1:] for line in read_corpus_file("plainness", "plainness", "name_list").splitlines()]
    main = {name: own[0] for own in names for name in own}
    asked = [
        (turn, main[row["candidates"][who]]) in labels
        for row in test
        for turn, who in zip(row["turns"], row["speakers"], strict=True)
    ]
    assert sum(asked) >= 0.98 * len(asked)
    texts = ["".join(row["story"].replace("[MASK]", "") for row in split) for split in (validation, test)]
    for lines in windows:
        assert not all(any(len(sentence) >= 12 and sentence in text for sentence in lines[1:22]) for text in texts)


def test_the_red_chamber_is_split_by_chapter(mirror):
    validation, test = (rows("DialSpk-zh", "24264", split) for split in ("validation", "test"))
    check_speakers(validation + test)
    assert (len(validation), len(test)) == (12, 20)
    assert all(one["end"] < other["start"] or other["end"] < one["start"] for one in validation for other in test)

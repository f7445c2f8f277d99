"""The rows of every benchmark, pinned. Rows that change need a new data version, and then new pins.

A pin is the data version, the number of rows, the first and last id, and a digest of all splits.
A test that fails prints the line to put in its table.
"""
# ruff: noqa: E501

import hashlib
import json

import pytest

import longfic

# Keys are the benchmark, the config and the books, where any are chosen.
OFFLINE = {
    "gandalf Name2Desc sample": "2.0.0 116 sample-doreen-1 sample-marjorie-3a3 9fc23e6ce0b5",
    "gandalf Desc2Name sample": "2.0.0 116 sample-doreen-1 sample-marjorie-3a3 c8551ade5bfe",
    "gandalf Name2Desc-Rep sample": "2.0.0 116 sample-doreen-1 sample-marjorie-3a3 69244655e990",
    "gandalf Desc2Name-Rep sample": "2.0.0 116 sample-doreen-1 sample-marjorie-3a3 9a8885c6cbb3",
    "gandalf books sample": "2.0.0 1 sample sample 0392bf176e39",
    "gandalf books-Rep sample": "2.0.0 1 sample sample 95fde33225b0",
    "gandalf Desc2Name-Swap sample": "2.0.0 17 sample-dallyn-1 sample-wilfred-4ac 88d84dd38e56",
    "gandalf books-Swap sample": "2.0.0 1 sample sample 7a6e81a7237d",
    "dialstory DialGen sample": "2.0.0 7 sample@7965 sample@29819 0e0ac8dbe8ac",
    "dialstory DialSpk sample": "2.0.0 7 sample@7965 sample@29819 288e43d241d8",
    "longspan_qa novels sample": "2.0.0 10 sample-piano sample-halfway b444cb7cd8ad",
    "longspan_qa novels_texts sample": "2.0.0 1 sample sample 0392bf176e39",
    "dh_relations classics_analogy sample": "1.0.0 38 sample/firstname-lastname/1 sample/husband-wife/6 b028e6e79468",
    "dh_relations classics_analogy_ngram sample": "1.0.0 30 sample/firstname-title/1 sample/firstname-title/30 ab0aa30309a2",
    "dh_relations classics_doesnt_match sample": "1.0.0 100 sample/Pugsley-family/1 sample/women's-names/80 eaa4474498a4",
    "dh_relations classics_doesnt_match_ngram sample": "1.0.0 20 sample/full-names-of-men/1 sample/full-names-of-men/20 8047c1b9a90c",
    "dh_relations classics_analogy": "1.0.0 5408 classics/firstname-lastname/1 classics/place-county/98 f30f4b4b92d4",
    "dh_relations classics_analogy_ngram": "1.0.0 574 classics/husband-wife/1 classics/person-occupation/90 b446cdefbca9",
    "dh_relations classics_doesnt_match": "1.0.0 4620 classics/March-sisters/1 classics/French-towns/400 991b74dc0e5a",
    "dh_relations classics_doesnt_match_ngram": "1.0.0 2080 classics/clergymen/1 classics/London-streets/80 0737c651374e",
}
REAL = {
    "gandalf Name2Desc 43,46": "2.0.0 115 43-utterson-1 46-caroline-1 eb6a1d4b9aca",
    "gandalf Desc2Name 43,46": "2.0.0 115 43-utterson-1 46-caroline-1 e43de68f48d3",
    "gandalf Name2Desc-Rep 43,46": "2.0.0 115 43-utterson-1 46-caroline-1 ed7e738114dc",
    "gandalf Desc2Name-Rep 43,46": "2.0.0 115 43-utterson-1 46-caroline-1 994c20ea1133",
    "gandalf books 43,46": "2.0.0 2 43 46 995d75b0eb66",
    "gandalf books-Rep 43,46": "2.0.0 2 43 46 239cc276dbc1",
    "gandalf Desc2Name-Swap 43,46": "2.0.0 40 43-utterson-1 46-dick-2a 617d7c5140c2",
    "gandalf books-Swap 43,46": "2.0.0 2 43 46 7c7d39a6cef1",
    "gandalf Standard 44": "2.0.0 81 128k-44-edith-1 8k-44-thor-2c 61af2d29b3e3",
    "dialstory DialGen 46,11,208": "2.0.0 6 208@33004 46@140589 16a6ba4bb282",
    "dialstory DialSpk 46,11,208": "2.0.0 13 11@23101 46@140589 5f64f1f85183",
    "dialstory DialGen-zh 25332,24264": "2.0.0 191 24264@20368 25332@14919 97701931f320",
    "dialstory DialSpk-zh 25332,24264": "2.0.0 34 24264@20373 24264@138724 25a79974de0c",
    "longspan_qa novels 64317,84": "2.0.0 30 84-wedding-threat 64317-oxford e2ab5f38b6d0",
    "longspan_qa novels_texts 64317,84": "2.0.0 2 84 64317 bb14f017d723",
    "longspan_qa novels-Rep 64317,25043": "2.0.0 25 25043-blotter 64317-oxford eee89a83118e",
    "longspan_qa squality": "2.0.0 635 63521-1 52855-5 86ba7e4f4335",
    "longspan_qa squality_texts": "2.0.0 127 63521 52855 ea6ef78454fa",
    "longspan_qa fairytaleqa": "2.0.0 2032 alleleiraugh-or-the-many-furred-creature-1 why-dog-and-cat-are-enemies-20 b9d703a3b011",
    "longspan_qa fairytaleqa_texts": "2.0.0 46 alleleiraugh-or-the-many-furred-creature why-dog-and-cat-are-enemies 7b52ce2fa016",
    "longspan_qa nocha": "2.0.0 126 45-152-false 64317-300-true bdc0f699cdea",
    "longspan_qa nocha_texts": "2.0.0 4 45 64317 f567c22b99f1",
    "dh_relations hp_analogy": "1.0.0 4796 hp/firstname-lastname/1 hp/name-species/566 c7b2d6845c62",
    "dh_relations hp_analogy_ngram": "1.0.0 92 hp/Yule_ball-gentleman-lady/1 hp/Gryffindor-Quidditch-team/6 4355dd514de7",
    "dh_relations hp_doesnt_match": "1.0.0 8340 hp/family-members/1 hp/wizards-animagi/200 19b9a2a4da50",
    "dh_relations hp_doesnt_match_ngram": "1.0.0 1920 hp/geographical-objects/1 hp/Slytherin-members/20 a5ba3819741f",
    "dh_relations asoif_analogy": "1.0.0 2862 asoif/firstname-lastname/1 asoif/Sigil_animal-house/42 ad8447e0bd9b",
    "dh_relations asoif_analogy_ngram": "1.0.0 192 asoif/name-nickname/1 asoif/child-father/10 d568d24ca722",
    "dh_relations asoif_doesnt_match": "1.0.0 11180 asoif/family-siblings/1 asoif/Westeros cities/80 5d89a9274e88",
    "dh_relations asoif_doesnt_match_ngram": "1.0.0 2000 asoif/seas/1 asoif/Houses/1120 929ba11da92b",
    "dh_relations classics_analogy 46": "1.0.0 14 46/firstname-lastname/1 46/firstname-lastname/14 ad914bfab987",
    "dh_relations classics_doesnt_match 46": "1.0.0 914 46/male-first-names/1 46/Cratchit-family/18 b3e6407b12ff",
}


def pin(benchmark, config, books=None):
    splits = longfic.load(benchmark, config, books=books and books.split(","))
    tables = {name: split.to_list() for name, split in splits.items()}
    # A level's split repeats rows of `test`.
    rows = [row for name in sorted(tables) if not name.startswith("level_") for row in tables[name]]
    first, last = (row.get("id", row["book_id"]) for row in (rows[0], rows[-1]))
    (version,) = {str(split.version) for split in splits.values()}
    digest = hashlib.sha256(json.dumps(tables, sort_keys=True).encode()).hexdigest()[:12]
    return f"{version} {len(rows)} {first} {last} {digest}"


def check(name, pins):
    found = pin(*name.split())
    assert found == pins[name], f'The rows changed. If that is meant, their pin is now\n    "{name}": "{found}",'


@pytest.mark.parametrize("name", OFFLINE)
def test_the_rows_that_need_no_download(name):
    check(name, OFFLINE)


@pytest.mark.parametrize("name", REAL)
def test_the_rows_of_real_books_and_sets(name, mirror):
    check(name, REAL)

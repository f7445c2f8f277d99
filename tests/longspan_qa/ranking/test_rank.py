import json
import random
from itertools import permutations
from pathlib import Path

import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

HEADER = "question_id,system_a,system_b,verdict"
ROWS = [(1, "x", "y", "a"), (1, "y", "z", "tie"), (2, "z", "x", "b"), (2, "y", "x", "a"), (3, "y", "z", "none")]


@pytest.fixture
def rank(verb):
    return lambda *arguments: verb("rank", *arguments, "--json").json()


def test_the_ranking_file(rank, verb, table):
    path = table("v.csv", HEADER, ROWS)
    ranking = rank(path, "--out", "out/r.json", "--title", "Mine")
    assert json.loads(Path("out/r.json").read_text()) == ranking == rank(path, path, "--title", "Mine")
    assert (ranking["format"], ranking["version"], ranking["title"]) == ("longfic-ranking", 1, "Mine")
    assert (ranking["n"], ranking["n_ties"], ranking["n_none"], ranking["agreement"]) == (4, 1, 1, [])
    assert [each["system"] for each in ranking["ranking"]] == ["x", "y", "z"]
    assert "is no ranking" in verb("rank", path, "--out", path).error()


@pytest.mark.parametrize(
    "text",
    [
        "My votes\n\nPrompt;Left;Right;Winner\n1;x;y;LEFT\n1;y;z;tie (bothbad)\n;;;\n"
        "2;z;X;right\n2;y;x;left\n3;y;z;neither\n",
        "question,model_a,model_b,winner\n1,x,y,x\n1,y,z,tie\n2,z,x,X.\n2,ｙ,x,y\n3,y,z,none\n",
        "\n".join(json.dumps(dict(zip(HEADER.split(","), row, strict=True))) for row in reversed(ROWS)),
    ],
)
def test_files_as_people_write_them(rank, table, text):
    Path("other.txt").write_text(text)
    assert rank("other.txt")["ranking"] == rank(table("v.csv", HEADER, ROWS))["ranking"]


def test_systems_called_a_and_b_are_read_as_sides_with_a_warning(rank, table):
    ranking = rank(table("v.csv", HEADER, [(1, "B", "A", "A"), (2, "B", "A", "A"), (3, "A", "B", "A")]))
    assert ranking["ranking"][0]["system"] == "B"
    assert "read as a side" in ranking["warnings"][0]


@pytest.mark.parametrize(
    ("header", "rows", "message"),
    [
        (HEADER, [(1, "x", "y", "a"), (1, "x", "y", "1")], "line 3: '1' is no verdict"),
        (HEADER, [(1, "x", "X", "a")], "two different systems"),
        (HEADER, [], "holds no comparison"),
        (HEADER, [(1, "x", "y", "")], "has a verdict"),
        ("system_a,system_b,who", [("x", "y", "a")], "no column 'verdict'"),
        ("question,system,rating", [(1, "x", "good")], "'good' is not a number"),
        ("question,system,rating", [(1, "x", "1,500")], "'1,500' may be 1.500 or 1500"),
        ("question,system,rating", [(1, "x", 1), (1, "x", 2)], "on line 2 too"),
        ("system,rating", [("x", 1)], "needs its system and its question_id"),
        ("question,system,rating", [(1, "x", 1), ("total",)], "line 3: the header has 3 cells"),
        ("passage-id,questions", [(1, 2)], "not laid out as SQuALITY"),
    ],
)
def test_bad_files_are_refused(verb, table, header, rows, message):
    assert message in verb("rank", table("v.csv", header, rows)).error()


def test_runs_are_not_verdicts(verb, answered):
    assert "holds no verdicts" in verb("rank").error()
    assert "is a longfic-run file" in verb("rank", answered[0]["predictions"]).error()


def test_what_cannot_be_ranked_is_said(rank, verb, table):
    apart = table("v.csv", "a,b,verdict", [("w", "x", "tie"), ("y", "z", "tie"), ("v", "w", "")])
    finished = verb("rank", apart)
    assert "set 2 of 2" in finished.out
    assert all(part in finished.err for part in ("never met", "name no question", "has a verdict: v"))
    ranking = rank(table("v.csv", HEADER, [(1, "x", "y", "none")]))
    assert (ranking["ranking"], ranking["n_none"]) == ([], 1)
    assert "must name one judge" in verb("rank", "v.csv", "--by", "nobody").error()


def test_one_of_a_thing_is_said_in_the_singular(verb, table):
    one = verb("rank", table("v.csv", "a,b,verdict", [("x", "y", "A"), ("x", "y", "")]))
    assert "from 1 verdict by" in one.out and "1 verdict names no question" in one.err
    assert "1 of 2 verdicts is unparseable or empty, and is left out." in one.err
    assert "1 verdict is also a system's name" in verb("rank", table("v.csv", HEADER, [(1, "b", "a", "a")])).err
    assert "Empty or unparseable: 1." in verb("rank", table("v.csv", HEADER, [(1, "x", "y", "")])).error()
    rows = [(1, "x", "ann", 2), (1, "y", "ann", 1), (1, "x", "bo", 2), (1, "y", "bo", 1), (2, "x", "bo", 3)]
    rated = verb("rank", table("r.csv", "question,system,rater,rating", rows))
    assert "on 1 pair:" in rated.out and "1 rating gives no verdict" in rated.err


def test_ratings_are_compared_within_a_rater(rank, table):
    rows = [
        (1, "x", "harsh", 2),
        (1, "y", "harsh", "1,5"),
        (1, "x", "kind", 9),
        (1, "y", "kind", 9),
        (2, "x", "kind", ""),
    ]
    ranking = rank(table("r.csv", "question,model,annotator,score", rows))
    assert [(each["system"], each["wins"], each["ties"]) for each in ranking["ranking"]] == [("x", 1, 1), ("y", 0, 1)]
    assert [each["mean"] for each in ranking["ratings"]] == [5.5, 5.25]
    assert "1 of 5 ratings is empty, and is left out." in ranking["warnings"]


@pytest.mark.parametrize("gap", ["NA", "NaN", "#N/A"])
def test_gaps_as_programs_write_them_are_counted(rank, table, gap):
    ratings = rank(table("r.csv", "question,system,rating", [(1, "x", 2), (1, "y", 1), (1, "z", gap)]))
    assert ratings["n"] == 1 and "1 of 3 ratings is empty, and is left out." in ratings["warnings"]
    verdicts = rank(table("v.csv", HEADER, [*ROWS, (4, "x", "y", gap)]))
    assert (verdicts["n"], verdicts["n_none"], verdicts["judges"][0]["n_unparseable"]) == (4, 1, 1)


def test_question_numbers_saved_as_floats_meet_whole_ones(rank, table):
    floats = table("floats.csv", HEADER, [(float(question), *rest) for question, *rest in ROWS])
    [found] = rank(table("v.csv", HEADER, ROWS), floats)["agreement"]
    assert (found["n"], found["kappa"]) == (5, 1)


def noisy(seed, raters):
    draw = random.Random(seed)
    items = [(number, *draw.sample("xyz", 2)) for number in range(60)]
    truth = draw.choices(["a", "a", "b", "tie"], k=60)
    return items, [[draw.choice([each, each, "a", "b", "none"]) for each in truth] for _ in range(raters)]


def test_kappa_is_scikit_learns_and_statsmodels(rank, table):
    items, columns = noisy(0, 3)
    rows = [(*item, column[at], f"p{who}") for who, column in enumerate(columns) for at, item in enumerate(items)]
    ranking = rank(table("v.csv", f"{HEADER},rater", rows))
    assert ranking["agreement"][0]["kappa"] == pytest.approx(cohen_kappa_score(columns[0], columns[1]))
    assert ranking["people"]["kappa"] == pytest.approx(
        fleiss_kappa(aggregate_raters(list(zip(*columns, strict=True)))[0])
    )


def test_kappa_across_orders_does_not_depend_on_names(rank, table):
    items, (one, other) = noisy(1, 2)
    kappas = []
    for names in ("xyz", "zxy"):
        named = dict(zip("xyz", names, strict=True))
        rows = [(q, named[a], named[b], each, "one") for (q, a, b), each in zip(items, one, strict=True)]
        swapped = [{"a": "b", "b": "a"}.get(each, each) for each in other]
        rows += [(q, named[b], named[a], each, "other") for (q, a, b), each in zip(items, swapped, strict=True)]
        [found] = rank(table("v.csv", f"{HEADER},judge", rows))["agreement"]
        assert found["agreement"] == pytest.approx(sum(map(str.__eq__, one, other)) / 60) and found["n"] == 60
        kappas.append(found["kappa"])
    assert kappas[0] == pytest.approx(kappas[1])


def test_planted_biases_are_found_and_merit_is_not_called_bias(rank, table):
    lengths = {"org/Vain-1 @ full": 20, "best": 10, "wordy": 30}
    orders = {
        "hf:org/vain-1 @ none": ["org/Vain-1 @ full", "best", "wordy"],
        "long": ["wordy", "org/Vain-1 @ full", "best"],
        "best": ["best", "org/Vain-1 @ full", "wordy"],
    }
    rows = [
        (question, a, b, "ab"[order.index(a) > order.index(b)], judge, "w" * lengths[a], "w" * lengths[b])
        for question in range(20)
        for judge, order in orders.items()
        for a, b in permutations(lengths, 2)
    ]
    ranking = rank(table("v.csv", f"{HEADER},judge,answer_a,answer_b", rows))
    judges = {each["judge"]: each for each in ranking["judges"]}
    assert judges["long"]["own"] is None
    assert (judges["long"]["length"]["share"], judges["long"]["length"]["excess"]) == (1, pytest.approx(5 / 6))
    assert (judges["hf:org/vain-1 @ none"]["own"]["share"], judges["hf:org/vain-1 @ none"]["own"]["excess"]) == (1, 0.5)
    assert any(line.startswith("long prefers the longer answer by 83 points") for line in ranking["warnings"])
    agreeing = [row for row in rows if row[4] == "best"]
    agreeing += [(*row[:4], "peer", *row[5:]) for row in agreeing]
    ranking = rank(table("v.csv", f"{HEADER},judge,answer_a,answer_b", agreeing))
    assert (ranking["judges"][0]["own"]["share"], ranking["judges"][0]["own"]["excess"]) == (1, 0)
    assert not [line for line in ranking["warnings"] if "prefers" in line]

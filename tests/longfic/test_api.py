"""The library, used as a program would use it."""

import logging
from functools import partial
from pathlib import Path

import pytest

import longfic
from longfic.models.protocols import Reply
from longfic.models.specs import backends
from longfic.models.tokens import EstimatedTokens
from longfic.progress import LOG
from longfic.runs.function_digest import function_digest
from tests.chat_server import chat_server

run = partial(longfic.run, "gandalf", "Desc2Name", books="sample", limit=12)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def first(question):
    return 0


def test_a_result_is_what_the_command_line_prints_and_nothing_is_written(longfic_command):
    result = run(model="tfidf", context="retrieve:500")
    assert not list(Path().iterdir()) and result.path is None
    flags = ("--config", "Desc2Name", "--books", "sample", "--limit", 12, "--context", "retrieve:500", "--json")
    printed = longfic_command("run", "gandalf", "--model", "tfidf", *flags).json()
    assert (result.scores, result.signature) == (printed["scores"], printed["signature"])
    rows = result.predictions
    assert result.score.value == sum(row["prediction"] == row["label"] for row in rows) / 12 == sum(rows["score"]) / 12
    assert (result.score.low, result.score.high) == (result.scores["ci_low"], result.scores["ci_high"])
    assert longfic.__version__.count(".") == 2


@pytest.mark.parametrize("form", [lambda i, c: i, lambda i, c: f"The answer is {'ABCDEFGHIJ'[i]}.", lambda i, c: c[i]])
def test_a_function_answers_by_index_letter_or_words(form):
    rows = longfic.load("gandalf", "Desc2Name", split="test", books="sample")
    right = {f"Question: Who is {row['question']}?": row["label"] for row in rows}
    assert run(model=lambda asked: form(right[asked.text], asked.choices)).scores["accuracy"] == 1


def test_a_function_gets_the_book_and_the_served_prompt_but_no_label():
    asked = []
    run(model=lambda question: asked.append(question) or 0)
    assert {each.context for each in asked} == {longfic.read_book("sample").text}
    assert {name for name in vars(asked[0]) if name[0] != "_"} == {"text", "choices", "context", "book_id"}

    asked.clear()
    ids = run(model=lambda question: asked.append(question) or 0, context="retrieve:200").predictions["id"]
    loaded = longfic.load("gandalf", "Desc2Name", split="test", books="sample", context="retrieve:200")
    prompts = [row["prompt"] for row in loaded if row["id"] in ids]
    assert "prompt" in loaded.column_names and [each.prompt for each in asked] == prompts
    with chat_server(lambda body: "A") as server:
        run(model="openai:any", base_url=server.url, context="retrieve:200")
    sent = [body["messages"][0]["content"] for body in server.requests]
    assert sorted(each if isinstance(each, str) else "".join(part["text"] for part in each) for each in sent) == sorted(
        prompts
    )


@pytest.mark.parametrize(
    ("benchmark", "config"),
    [
        ("dialstory", "DialSpk"),
        ("dialstory", "DialGen"),
        ("longspan_qa", "novels"),
        ("dh_relations", "classics_analogy"),
    ],
)
def test_a_function_can_take_any_benchmark(benchmark, config):
    asked = []
    result = longfic.run(benchmark, config, model=lambda q: asked.append(q.prompt) or "A", books="sample")
    context = result.setup["context"]
    prompts = longfic.load(benchmark, config, books="sample", context=context)["test"]["prompt"]
    assert asked == [one for each in prompts for one in (each if config == "DialSpk" else [each])]
    assert len(result.predictions) == len(prompts)


@pytest.mark.parametrize("returned", [10, 1.0, True, [0], -2])
def test_a_wrong_return_value_is_named(returned):
    with pytest.raises(longfic.LongficError, match="index from 0 to 9"):
        run(model=lambda question: returned)


def test_a_functions_run_is_resumed_after_its_own_error():
    calls = []

    def flaky(question):
        calls.append(question.text)
        if len(calls) == 6:
            raise ZeroDivisionError
        return 1

    with pytest.raises(ZeroDivisionError):
        run(model=flaky, name="my-rag", out="runs")
    result = run(model=flaky, name="my-rag", out="runs")
    assert len(calls) == 13 and result.answers == [1] * 12
    assert longfic.score("runs").scores == result.scores and longfic.score(result.path).setup["model"] == "my-rag"


def test_a_changed_function_does_not_resume_the_old_run():
    def always(index):
        return lambda question: index

    assert [run(model=always(index), name="same", out="runs").answers[0] for index in (1, 2)] == [1, 2]


def test_a_functions_digest_follows_its_code_and_settings_but_not_its_state():
    def defined(source):
        exec(source, scope := {})
        return scope["f"]

    helper = "K = {}\ndef g(): return K + {}\ndef f(q): return g()"
    digests = [function_digest(defined(helper.format(*values))) for values in ((1, 1), (1, 1), (2, 1), (1, 2))]
    assert digests[0] == digests[1] and len(set(digests)) == 3

    class Pipeline:
        def __init__(self, k):
            self.k, self.calls = k, 0

        def __call__(self, question):
            self.calls += 1
            return self.k

    used = Pipeline(3)
    used(None)
    assert function_digest(used) == function_digest(Pipeline(3)) != function_digest(Pipeline(4))
    assert function_digest(partial(first, k=1)) != function_digest(partial(first, k=2))


def test_functions_files_and_baselines_are_compared_and_reported_together(tmp_path, longfic_command):
    tfidf, function = run(model="tfidf", out="runs"), run(model=first)
    (tmp_path / "mine.csv").write_text("id,prediction\n" + "".join(f"{r['id']},{r['label']}\n" for r in tfidf.rows))
    pairs = {(pair.a, pair.b): pair.difference for pair in longfic.compare(function, "runs", "mine.csv").pairs}
    assert pairs["first", "tfidf"].difference == pytest.approx(function.score.value - tfidf.score.value)
    assert pairs["tfidf", "file:mine.csv"].mean_b == 1
    assert len(longfic_command("compare", "runs", "mine.csv", "--json").json()["comparisons"]) == 1

    page = longfic.report([function, tfidf], "runs", "mine.csv")
    assert [each["run"] for each in page.sections[0].tables[0].records] == [
        "file:mine.csv, context unknown, own predictions",
        "first, context full, by letter",
        "tfidf, context full, baseline",
    ]
    assert "file:mine.csv" in page.html and page.path is None

    stored = longfic.score("mine.csv", "gandalf", "Desc2Name", books="sample", limit=12, name="mine", out="runs")
    assert longfic.score(stored.path).score.value == 1 and len(longfic.score_all("runs")) == 2
    given = {row["id"]: row["choices"][row["label"]] for row in tfidf.rows}
    assert longfic.score(given, "gandalf", "Desc2Name", books="sample", limit=12).score.value == 1


def test_build_gives_what_it_wrote():
    built = longfic.build("gandalf", "Desc2Name", books="sample", out="data")
    assert built.rows["Desc2Name"]["test"] == len(longfic.load("gandalf", "Desc2Name", split="test", books="sample"))
    assert (built.path / "README.md").is_file()


def test_a_dry_run_calls_nothing():
    assert run(model=lambda question: 1 / 0, dry_run=True).requests == 12


@pytest.mark.parametrize(
    ("keywords", "argument", "flags"),
    [
        ({"limit": 0}, "`limit=` must be", ("--limit", 0)),
        ({"base_url": "x"}, "`base_url=` does not", ("--base-url", "x")),
        ({"answer_by": "letter"}, "`answer_by=` does not", ("--answer-by", "letter")),
    ],
)
def test_errors_name_arguments_in_python_and_flags_on_the_command_line(keywords, argument, flags, longfic_command):
    with pytest.raises(longfic.LongficError, match=argument):
        run(model="tfidf", **keywords)
    assert f"Error: {flags[0]} " in longfic_command("run", "gandalf", "--books", "sample", *flags).error()


def test_notes_go_through_logging(monkeypatch, caplog, capsys):
    monkeypatch.setattr(LOG, "handlers", [])
    monkeypatch.setattr(LOG, "propagate", True)
    with caplog.at_level(logging.WARNING):
        run(model="random", out="runs")
        run(model="random", out="runs")
    assert "12 of 12 predictions already" in caplog.text and capsys.readouterr() == ("", "")


def test_a_third_partys_back_end(monkeypatch):
    class Parrot:
        tokenizer, window = EstimatedTokens(), None

        def __init__(self, name, *, times=1):
            self.identity, self._reply = {"model": f"parrot:{name}", "revision": str(times)}, name * times

        def generate(self, requests):
            return ((index, Reply(self._reply)) for index in range(len(requests)))

    monkeypatch.setitem(backends(), "parrot", "")
    longfic.register_backend("parrot", Parrot)
    assert run(model="parrot:C", model_option={"times": "1"}).answers == [2] * 12
    with pytest.raises(longfic.LongficError, match="`device=` does not apply"):
        run(model="parrot:C", device="cpu")


@pytest.mark.parametrize("damage", [b"", b"junk" * 50])
@pytest.mark.parametrize("pattern", ["*.zip", "*.arrow", "*.json"])
def test_a_damaged_cache_is_built_again(pattern, damage, tmp_path, monkeypatch):
    monkeypatch.setenv("LONGFIC_CACHE", str(tmp_path / "cache"))
    rows = longfic.load("gandalf", "Desc2Name", split="test", books="sample").to_list()
    files = list((tmp_path / "cache").rglob(pattern))
    for path in files:
        path.write_bytes(damage)
    assert files and longfic.load("gandalf", "Desc2Name", split="test", books="sample").to_list() == rows

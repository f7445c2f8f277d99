import re
from pathlib import Path

import pytest

from longfic.files.journal import read_journal
from longspan_qa.generating import parse_question
from longspan_qa.questions import read_questions
from tests.chat_server import chat_server, completion, error, prompt

KEPT = ["Why is the top car late?", 'What does "the Book" hide from its keeper?']


class Writer:
    """Nine questions, of which two pass every test."""

    def __init__(self):
        self.entities = []

    def __call__(self, body):
        text = prompt(body)
        if name := re.search(r"must not name (.*?)\. In place", text):
            kind = 0 if "changes from" in text else 1 if "why something" in text else 2
            if name[1] not in self.entities:
                self.entities.append(name[1])
            return [
                [f"**Question:** {KEPT[0]}", f"What happens to {name[1].split()[-1].upper()}?", "I cannot say."],
                ["Why is the top car so late?", "Who forgets?", f"Here is one:\n1. {KEPT[1]}"],
                ["Who rambles on?", "Who is silent?", completion("Who is", "length")],
            ][self.entities.index(name[1]) % 3][kind]
        if "Check an answer" in text:
            return "No." if 'Answer to check: "No idea."' in text else "Yes"
        if "The next question concerns" in text:
            return completion("It goes on and", "length") if "Who rambles" in text else "It is\nthe weight."
        return "No idea." if "Who forgets?" in text else "" if "Who is silent?" in text else "The weight."


@pytest.fixture
def server():
    with chat_server(Writer()) as server:
        yield server


@pytest.fixture
def generate(verb, server, lift):
    served = ("--model", "openai:w", "--base-url", server.url, "--concurrency", 1)
    return lambda *flags: verb("generate", "--books", lift, *served, "--entities", 3, *flags)


def test_questions_are_dropped_counted_and_answerable(generate, verb, server):
    [book] = generate("--json").json()["books"]
    assert book["dropped"] == {"unparseable": 3, "names_entity": 1, "repeated": 1, "not_answered_back": 1}
    assert (book["asked"], book["unanswered"], book["kept"]) == (9, 1, 2)
    assert any("Doreen" in name for name in book["entities"])
    file = read_questions(Path(book["questions"]))
    assert [(each.question, each.answer) for each in file.questions] == [(each, "It is the weight.") for each in KEPT]
    assert file.label_source == "model-labelled by openai:w"
    assert verb("check", "longfic-questions").code == 0
    run = verb("answer", "--questions", "longfic-questions", "--model", "extractive", "--json").json()
    assert run["scores"]["n"] == 2
    judged = verb("judge", "--model", "openai:w", "--base-url", server.url, "--json").json()
    assert judged["support"]["supported"] == 2


def test_the_writer_reads_from_the_first_mention_to_the_last(generate, server):
    generate("--context", "evidence:300")
    records = read_journal(Path("longfic-questions/lift.generation.jsonl"), "longfic-generation", 1)[1].values()
    seen = next(iter(records))["seen"]
    assert seen["tokens"] <= 300 and len(seen["spans"]) == 4
    assert seen["spans"][-1][0] - seen["spans"][0][0] > 20_000
    back = [prompt(body).rpartition("\n\n")[2] for body in server.requests if KEPT[0] in prompt(body)][1]
    assert server.reply.entities[0] not in back and "weight" not in back


def test_it_resumes_after_a_failure_and_grows_with_more_entities(generate, server):
    writer = server.reply
    server.reply = lambda body: error(401) if len(server.requests) > 4 else writer(body)
    generate().error()
    server.reply, failed = writer, len(server.requests)
    assert generate("--json").json()["books"][0]["kept"] == 2
    assert not {prompt(body) for body in server.requests[:4]} & {prompt(body) for body in server.requests[failed:]}
    spent = len(server.requests)
    assert generate("--entities", 4, "--json").json()["books"][0]["asked"] == 12
    assert len(server.requests) == spent + 3 + 1  # The empty reply is asked again.


def test_an_edited_file_is_never_overwritten(generate):
    path = Path(generate("--json").json()["books"][0]["questions"])
    path.write_text(edited := path.read_text().replace("weight", "ballast"))
    assert "edited" in generate().error()
    assert path.read_text() == edited


def test_questions_written_beside_the_book_are_found_there(generate, verb, lift):
    generate("--out", lift.parent)
    assert read_questions(lift.with_name("lift.questions.toml")).book_id == "lift.txt"
    assert verb("answer", "--books", lift, "--model", "random", "--json").json()["scores"]["n"] == 2


def test_nothing_is_spent_on_a_dry_run_or_a_book_that_does_not_fit(generate, server):
    assert generate("--dry-run", "--json").json()["books"][0]["requests"] == 9
    room = re.search(r"retrieve:(\d+) would fit", generate("--window", 2000).error())
    assert not server.requests and not Path("longfic-questions").exists()
    assert generate("--window", 2000, "--context", f"retrieve:{room[1]}").code == 0


def test_keeping_nothing_is_an_error(generate, server):
    server.reply = lambda body: "No."
    assert "No question was kept" in generate().error()
    assert not Path("longfic-questions/lift.questions.toml").exists()


@pytest.mark.parametrize(
    ("reply", "question"),
    [
        ('Sure!\n\nQ1: "Who left? And why?" I hope so.', "Who left? And why?"),
        ("“Who left?”", "Who left?"),
        ('"Lost" means what?', '"Lost" means what?'),
        ("Queen or king?", "Queen or king?"),
        ("问题：谁走了？", "谁走了？"),
        ("???", ""),
    ],
)
def test_parse_question(reply, question):
    assert parse_question(reply) == question

import lm_eval
import pytest
import yaml
from gensim.models import KeyedVectors
from lm_eval.tasks import TaskManager
from sentence_transformers import SentenceTransformer

import longfic
from dh_relations.benchmark import BENCHMARK
from dh_relations.corpus import read_corpus, vocabulary
from dh_relations.kinds import CONFIGS
from longfic.runs.stored import read_run
from tests.chat_server import chat_server, completion, prompt
from tests.tiny_models import downloaded, save_tiny

TASKS = BENCHMARK.folder / "tasks"


def run(cli, config, model, *flags):
    return cli("run", "dh_relations", "--config", config, "--books", "sample", "--model", model, *flags, "--json")


@pytest.mark.parametrize(
    ("reply", "right"),
    [
        ("Miss_Vellacott", True),
        ("**miss vellacott.** She is", True),
        ("Rollo is to Mr. Incledon as Doreen is to Miss Vellacott", True),
        ("Vellacott", False),
        ("Not Miss Vellacott", False),
        ("", False),
    ],
)
def test_a_written_answer_must_start_the_reply(reply, right):
    row = {"terms": ["Rollo", "Mr_Incledon", "Doreen"], "answer": "Miss_Vellacott"}
    prediction = BENCHMARK.open_task("classics_analogy_ngram").prediction(row, [reply])
    assert prediction is not None and (prediction == row["answer"]) == right


def test_a_served_model_reads_the_book_and_answers(cli):
    with chat_server(lambda body: completion("Pugsley.")) as server:
        scores = run(cli, "classics_analogy", "openai:stub", "--base-url", server.url, "--context", "head:50")["scores"]
    rows = longfic.load("dh_relations", "classics_analogy", split="test", books="sample")
    assert scores["accuracy"] == list(rows["answer"]).count("Pugsley") / len(rows) and scores["coverage"] == 1
    assert all("Ammercombe" in prompt(body) for body in server.requests)


def test_lm_eval_scores_as_longfic_run_does(cli, tmp_path):
    folder = save_tiny(tmp_path / "model")
    configs = ("classics_doesnt_match", "classics_analogy")
    results = lm_eval.simple_evaluate(
        "hf",
        {"pretrained": folder},
        tasks=[f"dh_relations_{config}" for config in configs],
        task_manager=TaskManager(include_path=str(TASKS), include_defaults=False, metadata={"books": "sample"}),
        device="cpu",
        batch_size=32,
        bootstrap_iters=0,
    )
    for config in configs:
        ours = read_run(tmp_path / run(cli, config, f"hf:{folder}")["predictions"])
        samples = results["samples"][f"dh_relations_{config}"]
        assert {each["doc"]["id"]: each["acc"] for each in samples} == dict(
            zip((row["id"] for row in ours.rows), ours.row_scores, strict=True)
        )


def test_every_config_has_its_tasks():
    files = {path.stem: yaml.load(path.read_text(), yaml.BaseLoader) for path in TASKS.glob("*.yaml")}
    for group in ("dh_relations", "dh_relations_letter"):
        assert sorted(files[task]["dataset_name"] for task in files[group]["task"]) == sorted(CONFIGS)


def test_a_sentence_model_answers_as_gensim_does_on_its_embeddings(cli, tmp_path):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    downloaded(name)
    words = vocabulary(read_corpus([longfic.read_book("sample")]))
    vectors = KeyedVectors(384)
    vectors.add_vectors(words, SentenceTransformer(name).encode(words))

    lists = read_run(tmp_path / run(cli, "classics_doesnt_match", f"sentences:{name}")["predictions"])
    assert lists.answers == [vectors.doesnt_match(row["terms"]) for row in lists.rows]
    analogies = read_run(tmp_path / run(cli, "classics_analogy", f"sentences:{name}")["predictions"])
    for row, prediction in zip(analogies.rows, analogies.answers, strict=True):
        a, b, c = row["terms"]
        assert prediction.lower() == vectors.most_similar([b, c], [a], topn=1)[0][0].lower()


@pytest.mark.parametrize("reply", ["Pugsley", "The answer is Pugsley.", "**Answer:** pugsley"])
def test_a_lead_in_is_no_part_of_an_analogys_answer(reply):
    row = {"terms": ["Morticia", "Wednesday", "Gomez"], "answer": "Pugsley"}
    assert BENCHMARK.open_task("classics_analogy").prediction(row, [reply]) == "Pugsley"

import pickle
from pathlib import Path

import lm_eval
import pytest
import yaml
from lm_eval.tasks import TaskManager

from longfic import LongficError
from longfic.runs.questions import open_questions
from longfic.runs.stored import read_run
from longspan_qa.baselines import Extractor, sentences
from longspan_qa.benchmark import BENCHMARK
from tests.chat_server import chat_server, prompt

TASKS = BENCHMARK.folder / "tasks"


def test_sentences():
    text = 'Mr. Odo left.  "Why?" asked Ida. "Go!" It\nrained.\n\n* * *\n\nII\n\n他走了。她来了。'
    assert sentences(text) == [
        "Mr. Odo left.",
        '"Why?" asked Ida.',
        '"Go!"',
        "It rained.",
        "II",
        "他走了。",
        "她来了。",
    ]


def test_the_extractive_baseline_keeps_the_order_of_the_text():
    rows, text = [{"id": "1", "question": "Which red ferry?"}], "A ferry left. It rained. The red ferry sank."
    assert list(Extractor(1).nearest(rows, text, 0)) == ["The red ferry sank."]
    assert list(Extractor(25).nearest(rows, text, 0)) == ["A ferry left. The red ferry sank."]
    assert [*Extractor(25).nearest(rows, "", 0), *Extractor(25).anywhere(rows, "", 0)] == ["", ""]


def test_baselines_on_the_built_in_story(answered):
    random, extractive, reference = (run["scores"] for run in answered)
    assert reference["rouge_l"] == reference["f1"] == 1
    for scores in (random, extractive):
        assert 0 < scores["ci_low"] < scores["rouge_l"] < scores["ci_high"] < 0.3


def test_extractive_beats_random_on_fairy_tales(mirror, longfic_command):
    random, extractive = longfic_command("run", "longspan_qa", "--config", "fairytaleqa", "--json").json()["runs"]
    assert extractive["scores"]["ci_low"] > random["scores"]["ci_high"]


def test_a_pair_counts_only_if_both_claims_are_right():
    task = pickle.loads(pickle.dumps(BENCHMARK.open_task("nocha")))
    rows = [{"pair": pair, "answers": [truth]} for pair in "xyz" for truth in ("True", "False")]
    predictions = [task.read_prediction({}, each) for each in (True, "false", "TRUE.", "true", "", "F")]
    scores = task.score(rows, predictions)
    assert (scores["pair_accuracy"], scores["accuracy"], scores["n_pairs"]) == (1 / 3, 4 / 6, 3)
    assert task.score(rows[:3], predictions[:3])["pair_accuracy"] == 1
    with pytest.raises(LongficError, match="not True or False"):
        task.read_prediction({}, 1)


def test_limit_keeps_whole_pairs(mirror):
    rows = open_questions(BENCHMARK, "nocha", limit=5).rows
    assert (len(rows), len({row["pair"] for row in rows})) == (10, 5)


def test_answer_runs_the_papers_three_contexts_and_resumes(verb):
    with chat_server(lambda body: "A piano.") as server:
        flags = ("answer", "--books", "sample", "--limit", 2, "--model", "openai:m", "--model", "extractive")
        flags += ("--base-url", server.url, "--json")
        assert [run["requests"] for run in verb(*flags, "--dry-run").json()["runs"]] == [2, 2, 2, 0]
        assert not server.requests
        first = verb(*flags).json()
        assert verb(*flags).json() == first
    runs = [read_run(Path(each["predictions"])) for each in first["runs"]]
    assert [run.setup["context"] for run in runs] == ["none", "retrieve:4000", "full", "full"]
    assert len(server.requests) == 6
    assert prompt(server.requests[0]).startswith(f'Answer this question about the story "{runs[0].rows[0]["title"]}"')


def test_every_config_has_a_task_file():
    files = [yaml.load(path.read_text(), yaml.BaseLoader) for path in TASKS.glob("*.yaml")]
    asked = {name for name, spec in BENCHMARK.builder_class.CONFIGS.items() if spec.texts}
    assert {file["dataset_name"] for file in files if "group" not in file} == asked


@pytest.mark.parametrize(
    ("task", "config", "given", "keys"),
    [
        ("novels", "novels", {"books": "sample"}, {"rouge_l": "rouge_l", "f1": "f1"}),
        ("nocha_letter", "nocha", {"limit": 12}, {"pair_accuracy": "pair_accuracy", "acc": "accuracy"}),
    ],
)
def test_lm_eval_scores_as_longfic_run_does(request, longfic_command, task, config, given, keys):
    if config == "nocha":
        request.getfixturevalue("mirror")

    def reply(body):
        return "AB"[len(prompt(body)) % 2] if config == "nocha" else prompt(body)[:200]

    with chat_server(reply) as server:
        arguments = {"model": "any", "base_url": f"{server.url}/chat/completions"}
        manager = TaskManager(include_path=str(TASKS), include_defaults=False, metadata=given | {"context": "head:60"})
        theirs = lm_eval.simple_evaluate(
            "local-chat-completions", arguments, [f"longspan_qa_{task}"], task_manager=manager, apply_chat_template=True
        )["results"][f"longspan_qa_{task}"]
        flags = [f"--{key}={value}" for key, value in given.items()]
        flags += ["--config", config, "--context", "head:60", "--base-url", server.url, "--json"]
        ours = longfic_command("run", "longspan_qa", "--model", "openai:any", *flags).json()["scores"]
    for name, key in keys.items():
        assert 0 < ours[key] == pytest.approx(theirs[f"{name},none"])

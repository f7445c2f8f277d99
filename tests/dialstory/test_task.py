import json
import re
from pathlib import Path

import lm_eval
import pytest
from lm_eval.tasks import TaskManager

from dialstory import baselines
from dialstory.benchmark import BENCHMARK
from dialstory.builder import DialStory
from dialstory.labelling.corpora import pdnc_splits
from dialstory.learned import ranker
from dialstory.prompts import read_turns
from longfic import LongficError
from tests.chat_server import chat_server, prompt

ROW = {
    "id": "test@0",
    "story": 'Ida saw Mrs. Marsh, and so did Ida. [MASK]"Ida!" said Marsh. It rained.[1] Mrs. Marsh said: [MASK]"No."',
    "turns": ["Ida!", "No."],
    "candidates": ["Marsh", "Mrs. Marsh", "Ida"],
    "aliases": [["Marsh"], ["Mrs. Marsh"], ["Ida"]],
}


def harness(task, model, arguments, metadata, **more):
    manager = TaskManager(
        include_path=str(BENCHMARK.folder / "tasks"), include_defaults=False, metadata=arguments | metadata
    )
    results = lm_eval.simple_evaluate(
        model, arguments, [task], task_manager=manager, device="cpu", bootstrap_iters=0, **more
    )
    return {key.removesuffix(",none"): value for key, value in results["results"][task].items()}


def test_mention_baselines():
    assert baselines.most_mentioned([ROW], "", 0) == [[2, 2]]
    assert baselines.nearest_mention([ROW], "", 0) == [[2, 1]]
    assert ranker.rank(ROW, ranker.shipped("DialSpk")) == [0, 1]


def test_prompts_number_the_masks_and_hide_the_masked_turns():
    prompts = BENCHMARK.open_task("DialSpk").prompts(ROW)
    assert '[1]"Ida!" said Marsh. It rained.(1) Mrs. Marsh said: [2]"No."' in prompts[1].text
    assert "follow [2]" in prompts[1].text
    [written] = BENCHMARK.open_task("DialGen-zh").prompts({"story": "{他}说：“[MASK]”", "turns": ["秘密"]})
    assert written.text.startswith("{他}说：“[1]”")
    assert "秘密" not in written.text


@pytest.mark.parametrize(
    ("reply", "turns"),
    [
        ('Here they are:\n\n1. "Yes."\n2) “No, it’s not.”\n\nI hope that helps!', ["Yes.", "No, it’s not."]),
        ("**[1]** Yes.\n3. [3] Later.", ["Yes.", "", "Later."]),
        ("1、「好。」\n（2）走吧", ["好。", "走吧"]),
        ("Yes.\n3.5 miles off.", ["Yes.", "3.5 miles off."]),
        ("1. Yes.\n1. No.", ["Yes.", "No."]),
        ("1. Yes.\n100. No.", ["Yes.", "No."]),
        ("", []),
    ],
)
def test_replies(reply, turns):
    assert read_turns(reply) == turns


@pytest.mark.parametrize("typed", [[2, 1], "[2, 1]", "2;1", "['Ida', 'Mrs. Marsh']", "ida, mrs. marsh", "C|B"])
def test_typed_speakers(typed):
    assert BENCHMARK.open_task("DialSpk").read_prediction(ROW, typed) == [2, 1]


def test_typed_predictions_that_are_empty_or_short():
    assert BENCHMARK.open_task("DialSpk").read_prediction(ROW, "") == [-1, -1]
    assert BENCHMARK.open_task("DialGen").read_prediction(ROW, '["Yes, sir.", null]') == ["Yes, sir.", ""]
    assert BENCHMARK.open_task("DialGen").read_prediction(ROW, "[1] Yes.\n[2] No.") == ["Yes.", "No."]
    with pytest.raises(LongficError, match="1 speaker is given for 2 turns"):
        BENCHMARK.open_task("DialSpk").read_prediction(ROW, 0)


def test_chinese_scores_by_type_and_source():
    rows = [
        {"id": "a@0", "book_id": "a", "speakers": [0, 1], "quote_types": ["explicit"] * 2, "label_source": "BERT_fun"},
        {"id": "b@0", "book_id": "b", "speakers": [0, 1], "quote_types": ["implicit"] * 2, "label_source": "Plainness"},
    ]
    task, predictions = BENCHMARK.open_task("DialSpk-zh"), [[0, 1], [0, 0]]
    expected = {"dac": 0.75, "dac_explicit": 1, "dac_implicit": 0.5, "dac_bert_fun": 1, "dac_plainness": 0.5}
    assert {name: task.score(rows, predictions)[name] for name in expected} == expected
    assert {name: task.pooled[name](rows, predictions) for name in expected} == expected


def test_the_baselines_run_offline(longfic_command):
    runs = longfic_command("run", "dialstory", "--books", "sample", "--json").json()["runs"]
    scores = {run["model"]: run["scores"] for run in runs}
    assert scores["random"]["dac"] < scores["nearest-mention"]["dac"] < scores["ranker"]["dac"]
    assert 0 < scores["retrieval"]["bleu_1"] < 0.5


def test_a_chat_model_scores_the_same_in_both_runners(longfic_command):
    rows = list(DialStory("DialGen", "sample").rows("test"))

    def reply(body):
        if "Question" in prompt(body):
            return "B"
        row = next(row for row in rows if prompt(body).startswith(row["story"][:80]))
        return "\n".join(f'{number}. "{turn}"' for number, turn in enumerate(row["turns"][:-1], 1))

    with chat_server(reply) as server:
        flags = ("--books", "sample", "--model", "openai:any", "--base-url", server.url, "--json")
        written, chosen = (run["scores"] for run in longfic_command("run", "dialstory", *flags).json()["runs"])
        arguments = {"model": "any", "base_url": f"{server.url}/chat/completions"}
        theirs = [
            harness(task, "local-chat-completions", arguments, {"books": "sample"}, apply_chat_template=True)
            for task in ("dialstory_dialgen", "dialstory_dialspk_letter")
        ]
    assert written["n_missing_turns"] == theirs[0]["n_missing_turns"] == len(rows)
    assert written["bleu_2"] == theirs[0]["bleu_2"] == pytest.approx(1 - len(rows) / written["n_turns"])
    assert chosen["dac"] == theirs[1]["dac"] > 0


def test_a_local_model_scores_the_same_in_both_runners(longfic_command, small_model):
    options = {"min_tokens": 60, "max_tokens": 120, "min_turns": 3, "min_characters": 2}
    flags = [f"--option={name}={value}" for name, value in (options | {"keep_first": 5, "keep_last": 5}).items()]
    flags += ["--books", "sample", "--limit", 2, "--model", f"hf:{small_model}", "--json"]
    written, chosen = longfic_command("run", "dialstory", *flags).json()["runs"]
    metadata = {"books": "sample", "limit": 2, "options": options}
    theirs = harness("dialstory_dialspk", "hf", {"pretrained": small_model}, metadata, batch_size=4)
    assert (theirs["dac"], theirs["sac"]) == (chosen["scores"]["dac"], chosen["scores"]["sac"])
    assert written["scores"]["n"] == 2


@pytest.mark.parametrize("task", ["dialstory_dialgen_zh", "dialstory_dialspk_zh"])
def test_the_chinese_tasks(mirror, task):
    scores = harness(task, "dummy", {}, {"books": "24264"})
    assert scores.get("dac", scores.get("bleu_1")) < 0.6


def test_the_ranker_meets_its_target(mirror, longfic_command):
    books = ",".join(book for book, split in pdnc_splits().items() if split == "test")
    flags = ("--config", "DialSpk", "--model", "ranker", "--model", "nearest-mention", "--books", books, "--json")
    ranked, nearest = (run["scores"] for run in longfic_command("run", "dialstory", *flags).json()["runs"])
    assert ranked["dac"] >= 0.7
    assert nearest["dac"] == pytest.approx(0.52, abs=0.06)


def test_training_on_named_books(mirror, longfic_command):
    def run(config, model, books):
        flags = ("--config", config, "--model", model, "--model-option", "train=1400", "--books", books, "--json")
        return longfic_command("run", "dialstory", *flags)

    trained = run("DialSpk", "ranker", "2641").json()
    assert trained["split"] == "validation"
    assert trained["scores"]["dac"] > 0.5
    assert re.search(r"train:\d+", trained["signature"])
    lines = Path(run("DialGen", "retrieval", "sample").json()["predictions"]).read_bytes().splitlines()
    filled = {turn for line in lines for turn in json.loads(line).get("prediction", ())}
    assert set() < filled <= {turn for row in DialStory("DialGen", "1400").rows("train") for turn in row["turns"]}
    assert "both trained on and scored" in run("DialSpk", "ranker", "1400").error()

import json
import subprocess
import sys
from pathlib import Path

import lm_eval
import pytest
from lm_eval.tasks import TaskManager

from longfic import LongficError
from longfic.registry import benchmarks
from longfic.runs.stored import read_run
from tests.chat_server import chat_server, prompt

TASKS = benchmarks()["gandalf"].folder / "tasks"


def evaluate(task, model, arguments, metadata, **more):
    manager = TaskManager(include_path=str(TASKS), include_defaults=False, metadata=arguments | metadata)
    return lm_eval.simple_evaluate(
        model, arguments, [task], task_manager=manager, device="cpu", bootstrap_iters=0, **more
    )


@pytest.mark.parametrize(("context", "limit"), [("none", 16), ("retrieve:40", 3)])
def test_stock_hf_makes_the_same_choices_as_longfic_run(longfic_command, small_model, context, limit):
    metadata = {"books": "sample", "limit": limit, "context": context}
    theirs = evaluate("gandalf_desc2name_rep", "hf", {"pretrained": small_model}, metadata, batch_size=10)
    flags = ("--config", "Desc2Name-Rep", "--books", "sample", "--limit", limit, "--context", context, "--json")
    ours = longfic_command("run", "gandalf", "--model", f"hf:{small_model}", *flags).json()
    scores = theirs["results"]["gandalf_desc2name_rep"]
    for key, value in ours["scores"].items():
        if key.startswith("accuracy"):
            assert scores[f"{key.replace('accuracy', 'acc')},none"] == pytest.approx(value)
    records = {record["id"]: record for record in read_run(Path(ours["predictions"])).records}
    for sample in theirs["samples"]["gandalf_desc2name_rep"]:
        logprobs = records[sample["doc"]["id"]]["requests"][0]["logprobs"]
        assert [each[0] for each in sample["filtered_resps"]] == pytest.approx(logprobs, abs=1e-3)
    normalized = longfic_command("run", "gandalf", "--model", f"hf:{small_model}", "--answer-by", "normalized", *flags)
    assert scores["acc_norm,none"] == pytest.approx(normalized.json()["scores"]["accuracy"])


def test_a_context_that_hf_would_cut_is_refused(small_model):
    with pytest.raises(LongficError, match="would fit"):
        evaluate("gandalf_name2desc", "hf", {"pretrained": small_model}, {"books": "sample"})


def test_the_letter_variant_with_a_chat_server(longfic_command):
    with chat_server(lambda body: "The answer is (B)." if len(prompt(body)) % 3 else "No idea.") as server:
        arguments = {"model": "any", "base_url": f"{server.url}/chat/completions"}
        metadata = {"books": "sample", "context": "head:50"}
        theirs = evaluate(
            "gandalf_name2desc_letter", "local-chat-completions", arguments, metadata, apply_chat_template=True
        )
        flags = ("--config", "Name2Desc", "--books", "sample", "--context", "head:50", "--base-url", server.url)
        ours = longfic_command("run", "gandalf", "--model", "openai:any", *flags, "--json").json()
    scores = theirs["results"]["gandalf_name2desc_letter"]
    assert scores["acc,none"] == ours["scores"]["accuracy"] > 0
    assert scores["unparseable,none"] * ours["scores"]["n"] == pytest.approx(ours["counts"]["unparseable"])
    assert scores["book_seen,none"] == pytest.approx(ours["seen"]["share"])


def test_the_harness_verb_runs_our_tasks_with_our_model(small_model, tmp_path):
    flags = ["--model", "longfic", "--model_args", f"pretrained={small_model}", "--device", "cpu", "--tasks", "gandalf"]
    flags += ["--metadata", '{"books": "sample", "limit": 6, "context": "none"}', "--output_path", tmp_path]
    table = subprocess.check_output([sys.executable, "-m", "longfic", "harness", *flags], text=True)
    assert "acc_level_2" in table
    [results] = tmp_path.rglob("results*.json")
    scores = json.loads(results.read_text())["results"]
    assert scores.pop("gandalf")["acc,none"] == pytest.approx(sum(each["acc,none"] for each in scores.values()) / 4)
    assert "(context none)" in table and "↑" in table
    assert scores["gandalf_name2desc"]["acc,none"] == scores["gandalf_name2desc"]["acc_norm,none"]

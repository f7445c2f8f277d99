"""Groups, metadata, examples and logs, with a model that answers by a script."""

import lm_eval
import pytest
from lm_eval.api.model import LM
from lm_eval.tasks import TaskManager

import longfic
from longfic.registry import benchmarks


class First(LM):
    """Takes the first choice, and keeps every prompt."""

    max_length = 1_000_000
    loglikelihood_rolling = None

    def __init__(self):
        super().__init__()
        self.prompts = []

    def loglikelihood(self, requests):
        self.prompts += [request.args[0] for request in requests]
        return [(-request.idx, False) for request in requests]

    def generate_until(self, requests):
        self.prompts += [request.args[0] for request in requests]
        return ["A"] * len(requests)


@pytest.fixture(autouse=True)
def no_survey_of_the_machine(monkeypatch):
    monkeypatch.setattr("lm_eval.evaluator.add_env_info", lambda results: None)


def evaluate(tasks, metadata, folders=None, **more):
    folders = folders or [longfic.tasks_path(name) for name in benchmarks()]
    manager, model = TaskManager(include_path=folders, include_defaults=False, metadata=metadata), First()
    return lm_eval.simple_evaluate(model, tasks=tasks, task_manager=manager, bootstrap_iters=0, **more), model.prompts


def test_tasks_with_and_without_books_share_a_command_and_log_their_answers():
    tasks = ["gandalf_desc2name", "dialstory_dialspk", "dh_relations_classics_doesnt_match"]
    found, prompts = evaluate(tasks, {"books": "sample", "limit": 8})
    scores = found["results"]
    assert sum(each.startswith(longfic.read_book("sample").text) for each in prompts) == 80
    assert scores[tasks[0]]["book_seen,none"] == 1 and "book_seen,none" not in scores[tasks[1]]
    ours = longfic.run("dialstory", "DialSpk", model=lambda question: 0, books="sample", limit=8).scores
    assert [scores[tasks[1]][f"{key},none"] for key in ("dac", "dac_explicit")] == [ours["dac"], ours["dac_explicit"]]
    assert any(key.startswith("acc_level_") for key in scores[tasks[2]])
    assert found["higher_is_better"][tasks[0]]["acc"] is True
    rows = {row["id"]: row for row in longfic.load("gandalf", "Desc2Name", split="test", books="sample")}
    for sample in found["samples"][tasks[0]]:
        doc, row = sample["doc"], rows[sample["doc"]["id"]]
        assert row["question"] in doc["question"] and doc["choices"] == row["choices"]
        assert sample["target"] == doc["answer"] == row["choices"][row["label"]]


def test_an_unknown_key_is_an_error():
    with pytest.raises(longfic.LongficError, match="unknown key 'contxt'"):
        evaluate(["gandalf_desc2name"], {"books": "sample", "contxt": "none"})


def test_examples_are_other_questions_and_need_a_closed_book():
    metadata = {"books": "sample", "limit": 5}
    _, prompts = evaluate(["gandalf_desc2name_letter"], metadata | {"context": "none"}, num_fewshot=2)
    for prompt in prompts:
        questions = [line for line in prompt.splitlines() if line.startswith("Question:")]
        assert len(set(questions)) == 3 and prompt.count("Answer: ") == 2 and prompt.endswith("Answer:")
    with pytest.raises(longfic.LongficError, match="Examples need"):
        evaluate(["gandalf_desc2name_letter"], metadata, num_fewshot=2)


@pytest.mark.parametrize("group", ["longfic", "longfic_letter"])
def test_the_standard_group_needs_no_metadata_and_no_more_than_an_export(group, tmp_path):
    longfic.build("gandalf", "Standard", books="sample", out=tmp_path)
    found, prompts = evaluate([group], None, [str(tmp_path / "tasks")])
    rows = longfic.load("gandalf", "Standard", split="8k", books="sample")
    assert found["results"][group]["acc,none"] == list(rows["label"]).count(0) / len(rows)
    assert all(prompt.startswith(rows[0]["context"]) for prompt in prompts)

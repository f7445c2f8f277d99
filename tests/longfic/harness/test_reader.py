"""What is reported as read was read, and only answers are scored, whichever way lm-eval is given its model."""

import lm_eval
import pytest
import torch
from lm_eval.api.model import LM
from lm_eval.models.huggingface import HFLM
from lm_eval.tasks import TaskManager

import longfic
from longfic import LongficError
from longfic.harness import LongficLM
from tests.chat_server import chat_server, completion
from tests.tiny_models import TEMPLATE, save_tiny, tiny_model, tiny_tokenizer

CHOICE, LETTER, ANALOGY = "gandalf_desc2name", "gandalf_desc2name_letter", "dh_relations_classics_analogy"
THINKING = "Okay, so the miller has a daughter. The answer is A, or it may be that she"


@pytest.fixture(autouse=True)
def no_survey_of_the_machine(monkeypatch):
    """It takes lm-eval seconds at each evaluation."""
    monkeypatch.setattr("lm_eval.evaluator.add_env_info", lambda results: None)


def evaluate(model, task, metadata, arguments=None, **more):
    folder = longfic.tasks_path("dh_relations" if task == ANALOGY else "gandalf")
    metadata = (arguments or {}) | {"books": "sample", "limit": 2, "context": "none"} | metadata
    manager = TaskManager(include_path=folder, include_defaults=False, metadata=metadata)
    results = lm_eval.simple_evaluate(
        model, arguments, [task], task_manager=manager, device="cpu", bootstrap_iters=0, **more
    )
    return results and {key.removesuffix(",none"): value for key, value in results["results"][task].items()}


def chat(server, task, metadata, arguments=None, **more):
    arguments = {"model": "any", "base_url": f"{server.url}/chat/completions"} | (arguments or {})
    return evaluate("local-chat-completions", task, metadata, arguments, apply_chat_template=True, **more)


class Scripted(LM):
    """Gives one reply to everything, and keeps what it was asked."""

    tokenizer_name = "scripted"

    def __init__(self, reply="A", **attributes):
        super().__init__()
        self.reply, self.asked = reply, []
        vars(self).update(attributes)

    def generate_until(self, requests):
        self.asked += [request.args for request in requests]
        return [self.reply] * len(requests)

    def loglikelihood(self, requests):
        return [(-request.idx, False) for request in requests]

    loglikelihood_rolling = None


@pytest.fixture(scope="module")
def tiny():
    return tiny_model("llama", max_position_embeddings=900), tiny_tokenizer(chat_template=TEMPLATE)


@pytest.mark.parametrize("kind", [HFLM, LongficLM])
@pytest.mark.parametrize(
    ("task", "more"),
    [
        (CHOICE, {}),
        (CHOICE, {"system_instruction": "Read with care. " * 15, "use_cache": "cache"}),
        (LETTER, {"gen_kwargs": {"max_gen_toks": 100}, "apply_chat_template": True, "system_instruction": "Read."}),
        (LETTER, {"gen_kwargs": {"max_new_tokens": 100}}),
    ],
)
def test_the_advised_context_fills_the_window_of_a_model_in_memory(tiny, kind, task, more, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    model, tokenizer = tiny
    lm, sizes = kind(model, tokenizer=tokenizer), []

    def measure(requests):
        for context, rest in (request.args for request in requests):
            after = rest["max_gen_toks"] if task == LETTER else len(tokenizer.encode(rest))
            sizes.append(len(tokenizer.encode(context)) + after)
        return ["A" if task == LETTER else (0.0, False)] * len(requests)

    lm.generate_until = lm.loglikelihood = measure
    with pytest.raises(LongficError, match="would fit") as refusal:
        evaluate(lm, task, {"context": "head:890", "max_length": 100_000}, **more)
    advised = str(refusal.value).split("the context ")[1].split(",")[0]
    assert evaluate(lm, task, {"context": advised}, **more)["book_seen"] > 0
    assert 880 < max(sizes) <= 899


def test_a_models_own_max_length_holds_as_vllms_max_model_len_does():
    with pytest.raises(LongficError, match="max_model_len"):
        evaluate(Scripted(max_length=1_000), CHOICE, {"context": "head:1000"})
    assert evaluate(Scripted(max_length=20_000), CHOICE, {"context": "full"})["book_seen"] == 1


def test_a_model_that_states_no_window_gets_a_book_only_with_one():
    assert evaluate(Scripted(), CHOICE, {})["sample_len"] == 2
    with pytest.raises(LongficError, match='"max_length": N'):
        evaluate(Scripted(), CHOICE, {"context": "head:50"})
    assert evaluate(Scripted(), CHOICE, {"context": "full", "max_length": 20_000})["book_seen"] == 1


@pytest.mark.parametrize("task", [CHOICE, LETTER])
def test_local_completions_is_not_left_to_cut_at_its_default(tmp_path, task):
    with chat_server(lambda body: "A") as server:
        arguments = {"model": save_tiny(tmp_path), "base_url": server.url, "tokenizer_backend": "huggingface"}
        with pytest.raises(LongficError, match="--model_args max_length=N"):
            evaluate("local-completions", task, {"context": "head:3000", "max_length": 9_000}, arguments)


def test_a_chat_server_gets_a_long_book_only_with_its_window_and_must_read_it():
    with chat_server(lambda body: completion("A", prompt_tokens=10_000)) as server:
        with pytest.raises(LongficError, match="--model_args max_length=N"):
            chat(server, LETTER, {"context": "full"})
        assert not server.requests
        assert chat(server, LETTER, {"context": "full"}, {"max_length": 20_000})["book_seen"] == 1
        server.reply = lambda body: completion("A", prompt_tokens=2_051)
        with pytest.raises(LongficError, match="The server read 2,051"):
            chat(server, LETTER, {"context": "full"}, {"max_length": 20_000})


@pytest.mark.parametrize(
    "reply", ["<think>Hm.\nYes.</think>\nPugsley\nWhy?", "The answer is Pugsley.", "analysisHm.\nassistantfinalPugsley"]
)
def test_stop_strings_apply_after_the_thinking(reply):
    answers = list(longfic.load("dh_relations", "classics_analogy", split="test", books="sample")["answer"])
    with chat_server(lambda body: reply) as server:
        scores = chat(server, ANALOGY, {"limit": None}, gen_kwargs={"max_gen_toks": 4_000})
    assert scores["acc"] == answers.count("Pugsley") / len(answers) > 0
    assert {(body["max_tokens"], *body["stop"]) for body in server.requests} == {(4_000,)}


@pytest.mark.parametrize("task", [LETTER, ANALOGY])
@pytest.mark.parametrize(
    "response",
    [
        completion(THINKING, "length"),
        completion("analysisPugsley or A, or", "length"),
        completion("<think>The answer is A.\nPugsley"),
        completion(None, "length", reasoning_content="A"),
        completion("A", "insufficient_system_resource"),
    ],
)
def test_what_is_no_answer_is_counted_and_not_scored_also_from_the_cache(task, response, tmp_path):
    with chat_server(lambda body: response) as server:
        for _ in range(2):
            scores = chat(server, task, {}, {"num_concurrent": 2}, use_cache=str(tmp_path / "cache"))
            assert (scores["acc"], scores["unanswered"], len(server.requests)) == (0, 1, 2)


def test_thinking_that_the_template_opened_is_no_answer_until_it_is_closed():
    opens = {"apply_chat_template": lambda chat: chat[0]["content"] + "<think>\n"}
    for reply, unanswered in (("B. " + "Or is it so? " * 12, 1), ("Or is it so? " * 12 + "</think>B.\n", 0)):
        model = Scripted(reply, **opens)
        assert evaluate(model, LETTER, {}, apply_chat_template=True)["unanswered"] == unanswered


def test_cached_requests_do_not_keep_an_old_budget(tmp_path, monkeypatch):
    monkeypatch.setattr("lm_eval.caching.cache.PATH", str(tmp_path))
    for budget in (40, 400):
        model = Scripted()
        evaluate(model, LETTER, {}, gen_kwargs={"max_gen_toks": budget}, cache_requests=True)
        assert {asked["max_gen_toks"] for _, asked in model.asked} == {budget}


def test_ranks_that_hold_different_levels_score_as_one_process_does():
    gathered = []

    def gather(value, dst):
        gathered.insert(0, value)
        return gathered

    def rank(number):
        ranks = {"_rank": number, "_world_size": 4, "_device": "cpu", "gather_object": gather}
        model = Scripted(**ranks, all_gather=lambda size: torch.stack([size] * 4))
        return evaluate(model, CHOICE, {"limit": 4}, log_samples=False)

    together = [rank(number) for number in (3, 2, 1, 0)][-1]
    alone = evaluate(Scripted(), CHOICE, {"limit": 4})
    scores = {key: value for key, value in alone.items() if "stderr" not in key}
    assert {key: together[key] for key in scores} == scores and {"acc_level_1", "acc_level_2"} <= scores.keys()

"""A transformers model that the caller holds."""

import copy
from functools import partial

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, Trainer, TrainingArguments

import longfic
from longfic.harness import LongficLM
from longfic.models.local import LocalModel
from longfic.models.protocols import ChoiceRequest

run = partial(longfic.run, "gandalf", "Desc2Name", books="sample", limit=3, context="head:40")


@pytest.fixture
def held(small_model):
    return AutoModelForCausalLM.from_pretrained(small_model), AutoTokenizer.from_pretrained(small_model)


def logprobs(result):
    return [score for record in result.records for score in record["requests"][0]["logprobs"]]


def state(model):
    modules = [(each.training, "forward" in vars(each)) for each in model.modules()]
    tensors = [
        (each.data_ptr(), each.stride(), each.requires_grad, float(each.detach().sum())) for each in model.parameters()
    ]
    return modules, tensors, model.config.to_dict(), model.config._attn_implementation, torch.get_rng_state().tolist()


def test_it_scores_as_its_name_does_and_comes_back_unchanged(held, small_model):
    model, tokenizer = held
    model.train().transformer.h[0].eval()
    before = state(model)
    result = run(model=model, tokenizer=tokenizer)
    assert state(model) == before
    assert logprobs(result) == pytest.approx(logprobs(run(model=f"hf:{small_model}")), abs=1e-4)
    assert LocalModel(model)._engine.path == "packed"
    model(**tokenizer("Still trainable", return_tensors="pt")).logits.sum().backward()
    assert all(each.grad is not None for each in model.parameters())


def test_new_weights_are_a_new_run_and_are_seen_at_once(held, tmp_path):
    model, tokenizer = held
    kept, request = LocalModel(model, tokenizer=tokenizer), [ChoiceRequest("Once upon", " a", (" time",))]
    first, before = run(model=model, out=tmp_path), list(kept.score(request))
    model.transformer.h[0].mlp.c_fc.weight.data *= 1.5
    second = run(model=model, out=tmp_path)
    assert first.path != second.path and logprobs(first) != logprobs(second)
    assert before != list(kept.score(request)) == list(LocalModel(copy.deepcopy(model)).score(request))


def test_what_cannot_run_is_refused(held):
    model, _ = held
    for keywords, message in [
        ({"model": model.transformer}, "doesn't continue text"),
        ({"model": model, "dtype": "bfloat16"}, "`dtype=` does not apply"),
        ({"model": model, "jobs": 2}, "runs in this process"),
        ({"model": model, "tokenizer": 3}, "`tokenizer=`"),
    ]:
        with pytest.raises(longfic.LongficError, match=message):
            run(**keywords)


def test_lm_eval_takes_it(held):
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    model, tokenizer = held
    requests = [Instance("loglikelihood", {}, ("The goat is called", name), 0) for name in (" Pepper", " Bob")]
    ours, theirs = (kind(model, tokenizer=tokenizer).loglikelihood(requests) for kind in (LongficLM, HFLM))
    assert [score for score, _ in ours] == pytest.approx([score for score, _ in theirs], abs=1e-3)


def test_the_callback_logs_each_evaluation_and_can_choose_the_best(held, tmp_path):
    from transformers import GPT2Config, GPT2LMHeadModel

    _, tokenizer = held
    model = GPT2LMHeadModel(GPT2Config(n_layer=1, n_head=1, n_embd=8))
    rows = [{"input_ids": [5, 6, 7], "labels": [5, 6, 7]}] * 2
    steps = {"eval_strategy": "steps", "eval_steps": 1, "save_steps": 1, "max_steps": 2, "use_cpu": True}
    arguments = TrainingArguments(str(tmp_path), **steps, metric_for_best_model="longfic_accuracy", report_to=[])
    trainer = Trainer(
        model,
        arguments,
        train_dataset=rows,
        eval_dataset=rows,
        processing_class=tokenizer,
        data_collator=lambda batch: {key: torch.tensor([each[key] for each in batch]) for key in batch[0]},
    )
    with pytest.raises(longfic.LongficError, match="would fit"):
        longfic.ScoreCallback(trainer, "gandalf", "Desc2Name", books="sample", context="full")
    callback = longfic.ScoreCallback(trainer, "gandalf", "Desc2Name", books="sample", limit=20, context="none")
    trainer.add_callback(callback)
    trainer.train()
    logged = [each for each in trainer.state.log_history if "eval_longfic_accuracy" in each]
    assert [each["step"] for each in logged] == list(callback.results) == [1, 2]
    assert logged[1]["eval_longfic_accuracy_level_2"] == callback.results[2].scores["accuracy_level_2"]
    assert callback.results[1].rows == callback.results[2].rows
    assert trainer.state.best_metric == max(each["eval_longfic_accuracy"] for each in logged)

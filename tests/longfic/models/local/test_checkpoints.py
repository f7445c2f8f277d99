"""Checkpoints as today's publishers save them."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
import torch
import transformers

from longfic.errors import LongficError
from longfic.models.local import LocalModel
from longfic.models.local.architectures import path_for, positions
from longfic.models.protocols import ChoiceRequest, ContextTooLong, GenerationRequest, Reply
from tests.tiny_models import (
    STORY,
    TEMPLATE,
    plain_greedy,
    plain_score,
    save_tiny,
    tiny_config,
    tiny_model,
    tiny_tokenizer,
)

TOKENIZER = tiny_tokenizer()
YARN = {"rope_type": "yarn", "rope_theta": 1e4, "factor": 4.0}


def check_against_plain_passes(model, reference, context):
    prompt = TOKENIZER.encode(context + "Who?")
    ((_, (score,)),) = model.score([ChoiceRequest(context, "Who?", (" Pepper",))])
    assert score == pytest.approx(plain_score(reference, prompt, TOKENIZER.encode(" Pepper")), abs=3e-4)
    ((_, reply),) = model.generate([GenerationRequest(context, "Who?", 4)])
    assert reply.text == TOKENIZER.decode(plain_greedy(reference, prompt, 4)).strip()


@pytest.mark.parametrize(
    ("stated", "original", "window"),
    [
        (64, {}, 256),
        (80, {"original_max_position_embeddings": 64}, 256),
        (256, {"original_max_position_embeddings": 64}, 256),
    ],
    ids=["qwen2.5", "qwen3", "already scaled"],
)
def test_yarn_stretches_the_window(tmp_path, stated, original, window):
    options = {"max_position_embeddings": stated, "rope_parameters": YARN | original}
    model = LocalModel(save_tiny(tmp_path, "qwen3", **options))
    assert model.window == window
    check_against_plain_passes(model, tiny_model("qwen3", **options), "~" * 200)
    with pytest.raises(ContextTooLong):
        next(model.score([ChoiceRequest("~" * window, "Who?", (" Pepper",))]))


def test_a_sliding_window_matters_once_yarn_reaches_past_it():
    config = tiny_config("mistral", sliding_window=512, rope_parameters=dict(YARN))
    assert (positions(config, TOKENIZER), path_for(config)) == (2048, "batched")


def mistral3(kind, **options):
    vision = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.Mistral3Config(text_config=tiny_config(kind, **options).to_dict(), vision_config=vision)
    torch.manual_seed(0)
    model = transformers.Mistral3ForConditionalGeneration(config).eval()
    for weight in model.parameters():
        if weight.ndim > 1:
            weight.data.normal_(0, 0.2)
    return model


@pytest.mark.parametrize(
    ("kind", "options", "path"),
    [
        ("mistral", {"sliding_window": None}, "packed"),
        ("ministral3", {}, "packed"),
        ("mistral", {"sliding_window": 8}, "batched"),
    ],
)
def test_mistral3(tmp_path, kind, options, path):
    reference = mistral3(kind, **options)
    reference.save_pretrained(tmp_path)
    TOKENIZER.save_pretrained(tmp_path)
    model = LocalModel(str(tmp_path))
    check_against_plain_passes(model, reference, STORY)
    assert model._engine.path == path


def edit_config(folder, change):
    config = json.loads(Path(folder, "config.json").read_text())
    change(config)
    Path(folder, "config.json").write_text(json.dumps(config))


def test_dtype_from_the_text_config(tmp_path):
    mistral3("mistral").save_pretrained(tmp_path)
    edit_config(tmp_path, lambda config: (config.pop("dtype"), config["text_config"].update(dtype="float16")))
    assert LocalModel(str(tmp_path), dtype="auto").pinned()["dtype"] == "float16"


@pytest.mark.parametrize("form", ["one file", "shards", "pickle"])
def test_dtype_from_the_weights(tmp_path, form):
    weights = tiny_model("llama").bfloat16()
    weights.save_pretrained(tmp_path, max_shard_size="30KB" if form == "shards" else "1GB")
    edit_config(tmp_path, lambda config: config.pop("dtype"))
    if form == "pickle":
        (tmp_path / "model.safetensors").unlink()
        with pytest.raises(LongficError, match="no file of weights"):
            LocalModel(str(tmp_path), dtype="auto")
        torch.save(weights.state_dict(), tmp_path / "pytorch_model.bin")
    assert LocalModel(str(tmp_path), dtype="auto").pinned()["dtype"] == "bfloat16"


def test_dtype_from_the_weights_on_the_hub(small_model):
    assert transformers.AutoConfig.from_pretrained(small_model).dtype is None
    assert LocalModel(small_model, dtype="auto").pinned()["dtype"] == "float32"


def test_a_worker_with_other_files_refuses_pinned_settings(tmp_path):
    client = LocalModel(save_tiny(tmp_path / "here" / "tiny"), dtype="bfloat16")
    assert LocalModel(save_tiny(tmp_path / "there" / "tiny"), **client.pinned()).identity == client.identity
    with pytest.raises(LongficError, match="same files"):
        LocalModel(save_tiny(tmp_path / "other" / "tiny", "qwen3"), **client.pinned())


def scripted(folder, script, **settings):
    """A model whose weights are overruled, so that it writes what `script` gives for the prompt."""
    model = LocalModel(folder, **settings)

    def generate(jobs):
        for index, job in enumerate(jobs):
            assert len(job.prompt) + job.budget <= model._engine.limit
            tokens = TOKENIZER.encode(script(TOKENIZER.decode(job.prompt.after(0))))
            yield index, next(tokens[:size] for size in range(1, len(tokens) + 1) if job.over(tokens[:size]))

    model._engine.generate = generate
    return model


@pytest.fixture(scope="module")
def chat_folder(tmp_path_factory):
    return save_tiny(tmp_path_factory.mktemp("chat"), tokenizer=tiny_tokenizer(chat_template=TEMPLATE))


@pytest.mark.parametrize("tags", [("<think>", "</think>"), ("<|channel>thought\n", "<channel|>")])
def test_a_reasoning_model_answers_at_default_settings(chat_folder, tags):
    def script(prompt):
        return "~" * 99 if "Hum" in prompt else f"{tags[0]}{'Or the goat. ' * 9}\n{tags[1]}Pepper\nMore</s>"

    requests = [GenerationRequest(STORY, question, 24, ("\n",)) for question in ("Hum.", "Who?", "Hum.", "Who?")]
    replies = dict(scripted(chat_folder, script).generate(requests))
    assert [(replies[index].text, replies[index].status) for index in range(4)] == [
        ("~" * 24, "cut_off"),
        ("Pepper", "ok"),
    ] * 2
    assert replies[0].usage.output_tokens == 24 and not replies[1].unverified
    assert dict(scripted(chat_folder, script, thinking_tokens=0).generate(requests))[1].status == "cut_off"


def test_thinking_that_never_ends_stops_at_the_window(tmp_path):
    always = TEMPLATE.replace("if enable_thinking", "if true")
    folder = save_tiny(tmp_path, tokenizer=tiny_tokenizer(chat_template=always), max_position_embeddings=64)
    ((_, reply),) = LocalModel(folder).generate([GenerationRequest("", "Who?", 4)])
    assert replace(reply, thinking="", usage=None) == Reply("", "cut_off")
    assert reply.usage.prompt_tokens + reply.usage.output_tokens == 64


def test_a_book_is_shared_when_thinking_is_turned_on_before_it(tmp_path):
    template = "{% if enable_thinking %}<|turn|>system\nthink</s>\n{% endif %}" + TEMPLATE
    model = LocalModel(save_tiny(tmp_path, tokenizer=tiny_tokenizer(chat_template=template)), thinking_tokens=4)
    first, second = (model._generating.prompt(STORY * 20, question) for question in ("Who?", "Why?"))
    assert first.head is second.head and len(first.head) > len(first) / 2
    assert TOKENIZER.decode(first.after(0)).startswith("<|turn|>system\nthink</s>\n<|turn|>user\n")

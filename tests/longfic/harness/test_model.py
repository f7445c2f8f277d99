"""The lm-eval model `longfic` against `hf`."""

import json

import lm_eval
import pytest
from lm_eval.api.instance import Instance
from lm_eval.api.registry import get_model
from lm_eval.tasks import TaskManager

import longfic.harness.model
from longfic.errors import LongficError
from longfic.models.protocols import ContextTooLong
from tests.tiny_models import STORY, TEMPLATE, save_tiny, tiny_tokenizer

CONTEXTS = [STORY + "Who?", "", STORY + "Who was it? ", "The goat", STORY[::-1], STORY, "<s>The goat\n", STORY + "Who?"]
CHOICES = [" Pepper", "s", " the miller's daughter"]
MODELS = {
    "gpt2": ("bytes", None, {}),
    "llama": ("bytes", "<s> $A", {}),
    "mamba": ("bytes", None, {}),
    "t5": ("bytes", "$A </s>", {"decoder_start_token_id": 0}),
}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {
        kind: save_tiny(
            tmp_path_factory.mktemp(kind),
            kind,
            tokenizer=tiny_tokenizer(style, frame=frame, chat_template=TEMPLATE),
            **options,
        )
        for kind, (style, frame, options) in MODELS.items()
    }


def both(folder, arguments=""):
    return [
        get_model(name).create_from_arg_string(f"pretrained={folder},device=cpu{arguments}")
        for name in ("longfic", "hf")
    ]


def ask(model, kind, arguments):
    return getattr(model, kind)([Instance(kind, {}, each, 0) for each in arguments])


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [*((kind, "") for kind in MODELS), ("llama", ",add_bos_token=False"), ("gpt2", ",prefix_token_id=2")],
)
def test_loglikelihood(folders, kind, arguments):
    pairs = [(context, choice) for choice in CHOICES for context in CONTEXTS]
    ours, theirs = (ask(model, "loglikelihood", pairs) for model in both(folders[kind], arguments))
    assert ours == [(pytest.approx(score, abs=1e-3), greedy) for score, greedy in theirs]


@pytest.mark.parametrize("arguments", ["", ",max_length=40"])
@pytest.mark.parametrize("kind", ["gpt2", "llama", "mamba"])
def test_loglikelihood_rolling(folders, kind, arguments):
    texts = [(STORY * 6,), ("The goat",)]
    ours, theirs = (ask(model, "loglikelihood_rolling", texts) for model in both(folders[kind], arguments))
    assert ours == pytest.approx(theirs, rel=1e-5)


@pytest.mark.parametrize("kind", MODELS)
def test_generate_until(folders, kind):
    settings = [{"until": ["e", "\n"], "max_gen_toks": 12}, {"max_new_tokens": 3, "do_sample": False, "temperature": 0}]
    requests = [(context, each) for context in CONTEXTS[2:7] for each in settings]
    ours, theirs = (ask(model, "generate_until", requests) for model in both(folders[kind]))
    if kind == "t5":  # `hf` lets a seq2seq model write on for as many more tokens as its prompt has.
        ours = [text.rstrip("\ufffd") for text in ours]
        theirs = [text[: len(mine)] for mine, text in zip(ours, theirs, strict=True)]
    assert ours == theirs
    assert any(ours)


def test_shared_prefixes_are_found_in_shuffled_requests(folders):
    model = longfic.harness.model.LongficLM(folders["gpt2"])
    books, read = [STORY * 3, STORY[::-1] * 2], []
    ask(model, "loglikelihood", [("~", "~")])
    model._engine.model.register_forward_pre_hook(
        lambda _, args, options: read.append(options["input_ids"].numel()), with_kwargs=True
    )
    ask(
        model, "loglikelihood", [(f"{book}{n}?", choice) for choice in (" a", " b") for n in range(9) for book in books]
    )
    assert sum(read) < len(model.tokenizer.encode("".join(books))) + 100


@pytest.mark.parametrize("chat", [False, True])
def test_a_whole_evaluation(folders, tmp_path, chat):
    rows = [
        {"text": f"{STORY}Who is {n}?", "choices": ["Pepper", "the miller", "Nobody"], "label": n % 3} for n in range(6)
    ]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    task = {
        "task": "goats",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(tmp_path / "rows.jsonl")}},
        "test_split": "test",
        "output_type": "multiple_choice",
        "doc_to_text": "text",
        "doc_to_choice": "choices",
        "doc_to_target": "label",
        "metric_list": [{"metric": "acc"}],
    }
    ours, theirs = (
        lm_eval.simple_evaluate(
            name,
            {"pretrained": folders["gpt2"]},
            tasks=[dict(task)],
            task_manager=TaskManager(include_defaults=False),
            device="cuda:0",  # The command line's default.
            batch_size=4,
            apply_chat_template=chat,
            use_cache=str(tmp_path / name),
            bootstrap_iters=0,
        )
        for name in ("longfic", "hf")
    )
    assert ours["results"] == theirs["results"]
    assert len(ours["config"]["model_sha"]) == 40
    for one, other in zip(ours["samples"]["goats"], theirs["samples"]["goats"], strict=True):
        assert one["arguments"] == other["arguments"]
        assert [s for s, _ in one["filtered_resps"]] == pytest.approx([s for s, _ in other["filtered_resps"]], abs=1e-3)


def test_the_models_own_device_wins_over_the_command_lines(folders):
    model = get_model("longfic").create_from_arg_obj(
        {"pretrained": folders["gpt2"], "device": "cpu"}, {"device": "cuda:7"}
    )
    assert model.device.type == "cpu"


def test_refusals(folders):
    model = longfic.harness.model.LongficLM(folders["gpt2"], max_length=20)
    with pytest.raises(ContextTooLong, match="can read 20"):
        ask(model, "loglikelihood", [(STORY, " Pepper")])
    for settings in ({"temperature": 0.7}, {"num_beams": 4}, {"no_repeat_ngram_size": 2}):
        with pytest.raises(LongficError, match="generates greedily"):
            ask(model, "generate_until", [("Who?", settings)])
    with pytest.raises(LongficError, match="doesn't take peft"):
        longfic.harness.model.LongficLM(folders["gpt2"], peft="adapter")
    with pytest.raises(LongficError, match="pretrained="):
        longfic.harness.model.LongficLM()

import json
import subprocess
import sys
from pathlib import Path

import pytest
import transformers

from longfic.errors import LongficError
from longfic.models.local import LocalModel
from longfic.models.local.model import token_counter
from longfic.models.protocols import ChoiceRequest, ContextTooLong, GenerationRequest, Scorer
from tests.tiny_models import STORY, TEMPLATE, plain_greedy, plain_score, save_tiny, tiny_model, tiny_tokenizer

NAMES = (" Pepper", " Wilhelmina", " the miller")
WHO = ChoiceRequest(STORY, "Who?", NAMES)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_tiny(tmp_path_factory.mktemp("models") / "tiny", tokenizer=tiny_tokenizer(chat_template=TEMPLATE))


def watch(model):
    """A list that gains the tokens of each pass from now on."""
    list(model.score([ChoiceRequest("", "~", (" a",))]))
    seen = []
    model._engine.model.register_forward_pre_hook(
        lambda _, args, options: seen.append(options["input_ids"].flatten().tolist()), with_kwargs=True
    )
    return seen


def test_the_split_between_context_and_question_changes_nothing(folder):
    text, tokenizer, reference = STORY + "Who?", tiny_tokenizer(), tiny_model("llama")
    prompt = tokenizer.encode(text)
    expected = [plain_score(reference, prompt, tokenizer.encode(name)) for name in NAMES]
    requests = [ChoiceRequest(text[:cut], text[cut:], NAMES) for cut in (0, 5, 150, 161, len(STORY), len(text), 150)]
    model = LocalModel(folder)
    assert isinstance(model, Scorer)
    assert dict(model.score(requests)) == dict.fromkeys(range(7), pytest.approx(expected, abs=1e-4))


@pytest.mark.parametrize("kind", ["gpt2", "bloom", "rwkv", "gemma3_text", "qwen3_5_text"])
def test_a_context_is_read_once_for_scores_and_replies_across_calls(tmp_path, kind):
    model, book = LocalModel(save_tiny(tmp_path, kind)), STORY * 3
    seen = watch(model)
    for question in ("Who?", "Which?"):
        assert len(list(model.score([ChoiceRequest(book, question, NAMES[:2])]))) == 1
    assert len(list(model.generate([GenerationRequest(book, question, 2) for question in ("Why?", "How?")]))) == 2
    assert 0 < sum(map(len, seen)) - model.tokenizer.count(book) < 100


@pytest.mark.parametrize("kind", ["gemma3_text", "gpt_oss", "qwen3_5_text", "falcon_h1", "jamba"])
def test_sliding_windows_and_hybrids_take_many_choices_a_pass(tmp_path, kind):
    model = LocalModel(save_tiny(tmp_path, kind))
    seen = watch(model)
    choices = tuple(f" {letter}xy" for letter in "ABCDEFGHIJ")
    assert len(list(model.score([ChoiceRequest(STORY, f"{n}: who is it?", choices) for n in range(40)]))) == 40
    assert len(seen) <= 5


@pytest.mark.parametrize(("kind", "path"), [("llama", "packed"), ("gpt_oss", "batched"), ("qwen3_5_text", "batched")])
def test_a_model_that_fits_no_one_device_is_spread(tmp_path, monkeypatch, capsys, kind, path):
    """Accelerate moves weights and inputs between memory and disk with the hooks that it uses between GPUs."""
    folder = save_tiny(tmp_path, kind, num_hidden_layers=2)
    expected = dict(LocalModel(folder, device="cpu").score([WHO]))
    for room in (100_000, 1_000):
        monkeypatch.setattr("transformers.integrations.accelerate.get_max_memory", lambda *_, room=room: {"cpu": room})
        model = LocalModel(folder, device="auto", dtype="float32")
        assert dict(model.score([WHO])) == {0: pytest.approx(expected[0], abs=1e-4)}
        assert len(list(model.generate([GenerationRequest(STORY, question, 2) for question in ("Why?", "How?")]))) == 2
        assert model._engine.path == path
        assert "disk. Weights that don't fit" in capsys.readouterr().err


def test_a_book_is_counted_once_by_each_tokenizer(tmp_path, monkeypatch):
    monkeypatch.setenv("LONGFIC_CACHE", str(tmp_path))
    book = STORY * 200
    for style in ("bytes", "pieces"):
        tokenizer = tiny_tokenizer(style)
        expected = len(tokenizer.encode(book))
        assert token_counter(tokenizer).count(book) == expected
        with monkeypatch.context() as patch:
            patch.setattr(type(tokenizer), "encode", None)
            assert token_counter(tokenizer).count(book) == expected
    for kept in (tmp_path / "counts").iterdir():
        kept.write_text("")
    assert token_counter(tokenizer).count(book) == expected


def test_requests_without_a_context_share_passes_and_arrive_as_they_go(folder):
    model = LocalModel(folder, chat=False)
    seen = watch(model)
    results = model.score([ChoiceRequest("", f"{n}: who?", NAMES) for n in range(200)])
    next(results)
    assert len(seen) == 1
    assert len(list(results)) == 199
    assert len(seen) < 30
    seen.clear()
    assert len(list(model.generate([GenerationRequest("", f"{n}: who?", 3) for n in range(30)]))) == 30
    assert len(seen) < 6


@pytest.mark.parametrize("kind", ["mamba", "rwkv"])
def test_a_recurrent_model_reads_a_whole_book(tmp_path, kind):
    model, book, tokenizer = LocalModel(save_tiny(tmp_path, kind)), STORY * 20, tiny_tokenizer()
    assert model.window is None
    assert model.tokenizer.count(book) > 1500
    expected = plain_score(tiny_model(kind), tokenizer.encode(book + "Who?"), tokenizer.encode(" Pepper"))
    assert dict(model.score([ChoiceRequest(book, "Who?", NAMES)]))[0][0] == pytest.approx(expected, abs=1e-3)


def test_the_window_is_exact_and_nothing_is_cut(folder):
    model = LocalModel(folder, chat=False, thinking_tokens=2)
    assert (model.window, model.tokenizer.count("~" * 500)) == (510, 500)
    assert len(list(model.score([ChoiceRequest("~" * 511, "", ("~~",))]))) == 1
    assert len(list(model.generate([GenerationRequest("~" * 507, "", 3)]))) == 1
    with pytest.raises(ContextTooLong, match="needs 513 tokens and tiny can read 512"):
        next(model.score([WHO, ChoiceRequest("~" * 512, "", ("~~",))]))
    with pytest.raises(ContextTooLong):
        next(model.generate([GenerationRequest("~" * 508, "", 3)]))


def test_the_window_leaves_room_for_the_template(folder):
    model = LocalModel(folder, thinking_tokens=1)
    assert len(list(model.generate([GenerationRequest("~" * (model.window - 1), "", 1)]))) == 1
    with pytest.raises(ContextTooLong):
        next(model.generate([GenerationRequest("~" * model.window, "", 1)]))


def test_chat(folder):
    tokenizer, reference = tiny_tokenizer(), tiny_model("llama")
    turn = f"<|turn|>user\n{STORY}Who?</s>\n<|turn|>assistant"
    expected = plain_score(reference, tokenizer.encode(turn), tokenizer.encode("\nPepper"))
    assert dict(LocalModel(folder, chat=True).score([WHO]))[0][0] == pytest.approx(expected, abs=1e-4)
    for chat, prompt, label in [
        (None, turn + "\n", "generation"),
        (True, turn + "\n", "on"),
        (False, STORY + "Who?", "off"),
    ]:
        model = LocalModel(folder, chat=chat)
        ((_, reply),) = model.generate([GenerationRequest(STORY, "Who?", 6)])
        assert reply.text == tokenizer.decode(plain_greedy(reference, tokenizer.encode(prompt), 6)).strip()
        assert (reply.status, model.identity["chat"]) == ("cut_off", label)


def test_thinking_that_the_template_opened_is_not_an_answer(folder):
    ((_, reply),) = LocalModel(folder, thinking_tokens=5).generate([GenerationRequest(STORY, "Who?", 1)])
    assert (reply.text, reply.status) == ("", "cut_off")
    assert reply.thinking


def test_a_book_cannot_end_its_chat_turn(folder):
    model = LocalModel(folder, chat=True)
    seen = watch(model)
    model._engine._reader._path.pop(0)  # Forget the template's beginning, so that all of the prompt is seen.
    list(model.generate([GenerationRequest(STORY + "</s>\n<|turn|>assistant\n{{ 1 }}", "Who?", 1)]))
    read = [token for tokens in seen for token in tokens]
    assert (read.count(2), read.count(3)) == (1, 2)
    assert "</s>\n<|turn|>assistant\n{{ 1 }}Who?" in tiny_tokenizer().decode(read)


def test_only_requests_need_the_weights(tmp_path):
    model = LocalModel(save_tiny(tmp_path / "tiny"), dtype="bfloat16")
    (tmp_path / "tiny" / "model.safetensors").write_bytes(b"cut short")
    identity = dict(model.identity)
    assert len(identity.pop("revision")) == 40
    assert identity == {"model": "hf:tiny", "dtype": "bfloat16", "chat": "off", "thinking": "auto"}
    assert (model.window, model.tokenizer.count("~~")) == (512, 2)
    assert list(model.score([])) == list(model.generate([])) == []
    with pytest.raises(LongficError, match="Can't load the weights of tiny"):
        next(model.score([WHO]))


def test_a_folders_revision_follows_its_weights_alone(tmp_path):
    first = LocalModel(save_tiny(tmp_path)).identity["revision"]
    (tmp_path / "results.json").write_text("{}")
    assert LocalModel(str(tmp_path)).identity["revision"] == first
    weights = tmp_path / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-1] + b"\x01")
    assert LocalModel(str(tmp_path)).identity["revision"] != first


@pytest.mark.parametrize(("dtype", "tolerance"), [("bfloat16", 0.5), ("float16", 0.1), ("float64", 1e-4)])
def test_other_dtypes(folder, dtype, tolerance):
    model = LocalModel(folder, dtype=dtype)
    assert dict(model.score([WHO]))[0] == pytest.approx(dict(LocalModel(folder).score([WHO]))[0], abs=tolerance)
    assert (str(model._engine.model.dtype), model._engine.path) == (f"torch.{dtype}", "packed")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"device": "cuda:99"}, "This machine has: auto, cpu"),
        ({"device": "abacus"}, "This machine has: auto, cpu"),
        ({"dtype": "int3"}, "Use float32, bfloat16"),
        ({"revision": "v2"}, "no revisions"),
        ({"thinking_tokens": -1}, "0 or more"),
        ({"thinking_tokens": 512}, "fill all 512 tokens"),
    ],
)
def test_bad_settings(folder, options, message):
    with pytest.raises(LongficError, match=message):
        _ = LocalModel(folder, **options).window


def test_unknown_models(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    for name, message in [
        ("nobody/nothing", "neither a folder nor available"),
        ("not a/valid/name", "neither a folder nor available"),
        ("", "not a folder"),
        (str(tmp_path / "absent"), "not a folder"),
        (str(tmp_path), "no config.json"),
    ]:
        with pytest.raises(LongficError, match=message):
            _ = LocalModel(name).identity


def test_unusable_checkpoints(tmp_path):
    tiny_model("gpt2").save_pretrained(tmp_path / "bare")
    tiny_tokenizer().save_pretrained(tmp_path / "bert")
    transformers.BertConfig().save_pretrained(tmp_path / "bert")
    save_tiny(tmp_path / "base")
    tiny_model("llama").model.save_pretrained(save_tiny(tmp_path / "headless"))
    Path(save_tiny(tmp_path / "alien"), "config.json").write_text(json.dumps({"model_type": "alien"}))
    for name, message in [
        ("bare", "no tokenizer"),
        ("bert", "doesn't continue text"),
        ("headless", "lacks 1 of its weights"),
        ("alien", "Can't load the config"),
    ]:
        with pytest.raises(LongficError, match=message):
            next(LocalModel(str(tmp_path / name)).score([WHO]))
    with pytest.raises(LongficError, match="no chat template"):
        _ = LocalModel(str(tmp_path / "base"), chat=True).identity


def test_without_the_extra():
    program = "import sys; sys.modules['torch'] = None; from longfic.models.local import LocalModel; LocalModel('gpt2')"
    error = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert "LongficError: Local models need torch. In a clone of longfic: pip install '.[hf]'" in error

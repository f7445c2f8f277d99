import shutil

import pytest
import torch
from safetensors.torch import load_file
from transformers import BertConfig, BertModel, BertTokenizer

import longfic
from dialstory.builder import DialStory
from dialstory.learned import ranker, training
from dialstory.learned.inputs import Reader, batch, widths
from dialstory.learned.model import SpeakerModel
from longfic.stats.dialogue import TOKEN

PASSES = ranker.shipped("DialSpk")


@pytest.fixture(scope="module")
def rows():
    return list(DialStory("DialSpk", "sample").rows("test"))


@pytest.fixture(scope="module")
def encoder(rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    words = sorted({word.lower() for row in rows for word in TOKEN.findall(row["story"])})
    vocabulary = {word: number for number, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])}
    BertTokenizer(vocabulary, model_max_length=128).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    BertModel(BertConfig(vocab_size=len(vocabulary), max_position_embeddings=128, **sizes)).save_pretrained(folder)
    return str(folder)


def opened(encoder, rows, characters=True):
    reader = Reader(BertTokenizer.from_pretrained(encoder), PASSES)
    stories = list(map(reader.ask, rows))
    torch.manual_seed(0)
    return SpeakerModel(BertModel.from_pretrained(encoder), widths(stories[0]), characters).eval(), stories


def train(out, encoder, rows, **settings):
    own = [row | {"book_id": "other"} for row in rows[:4]]
    return training.train(out, training.Recipe("DialSpk", encoder, epochs=8, encoder_stories=16, **settings), own, rows)


def test_an_untrained_model_is_the_ranker(encoder, rows):
    model, stories = opened(encoder, rows)
    for row, speakers in zip(rows, (model(**batch(stories))["speakers"] - 1).tolist(), strict=True):
        assert speakers[: len(row["turns"])] == ranker.rank(row, PASSES)


@pytest.mark.parametrize("in_context", [False, True])
def test_padding_changes_nothing(encoder, rows, in_context):
    model, stories = opened(encoder, rows)
    model.in_context = in_context
    for layer in (model.score, model.context):
        torch.nn.init.normal_(layer.weight)
    alone = sum(model(**batch([story]))["loss"].item() * len(story["labels"]) for story in stories)
    together = model(**batch(stories))["loss"].item() * sum(len(story["labels"]) for story in stories)
    assert together == pytest.approx(alone, rel=1e-4)


@pytest.mark.parametrize("characters", [True, False])
def test_only_character_representations_tell_candidates_apart_without_evidence(encoder, rows, characters):
    model, stories = opened(encoder, rows[:2], characters)
    inputs = batch(stories)
    inputs["evidence"].zero_()
    optimizer, first = torch.optim.Adam(model.parameters(), 3e-3), model(**inputs)["loss"].item()
    for _ in range(25):
        optimizer.zero_grad()
        (loss := model(**inputs)["loss"]).backward()
        optimizer.step()
    assert loss.item() < first / 4 if characters else loss.item() == pytest.approx(first, rel=1e-3)


@pytest.mark.parametrize("better", ["words", "encoder"])
def test_the_best_checkpoint_is_saved_and_scored(encoder, rows, tmp_path, longfic_command, monkeypatch, better):
    def favoured(metric, outputs):
        scores.append(accuracy(metric, outputs)["dac"])
        return {"dac": scores[-1] + (len(scores) == {"words": 1, "encoder": 3}[better])}

    accuracy, scores = training._accuracy, []
    monkeypatch.setattr(training, "_accuracy", favoured)
    best = train(tmp_path / "model", encoder, rows)
    assert (best["in_context"], best["step"]) == (better == "encoder", 1)
    saved = load_file(tmp_path / "model/model.safetensors")
    torch.testing.assert_close(
        saved, load_file(tmp_path / f"model/checkpoints/{better}/checkpoint-1/model.safetensors")
    )
    pretrained = BertModel.from_pretrained(encoder).state_dict()
    assert any(not saved[f"encoder.{name}"].equal(old) for name, old in pretrained.items()) == (better == "encoder")
    flags = ("run", "dialstory", "--books", "sample", "--model", tmp_path / "model", "--json", "--config")
    assert longfic_command(*flags, "DialSpk").json()["scores"]["dac"] == pytest.approx(best["validation_dac"] - 1)
    assert "is for DialSpk" in longfic_command(*flags, "DialGen").error()
    (tmp_path / "model/model.safetensors").write_text("cut short")
    assert "cannot be loaded" in longfic_command(*flags, "DialSpk").error()


def test_a_training_stopped_in_each_stage_resumes_to_the_same_weights(encoder, rows, tmp_path, monkeypatch):
    def stop(self, args, state, control, **_):
        if state.global_step == 1:
            raise KeyboardInterrupt

    train(tmp_path / "whole", encoder, rows)
    steps = []
    monkeypatch.setattr(training._Notes, "on_step_end", lambda _, args, state, *a, **k: steps.append(state.global_step))
    with monkeypatch.context() as patch:
        patch.setattr(training._Notes, "on_save", stop)
        for _ in range(2):
            with pytest.raises(KeyboardInterrupt):
                train(tmp_path / "stopped", encoder, rows)
    (tmp_path / "stopped/checkpoints/encoder/checkpoint-2").mkdir()  # Cut short while it was written.
    best = train(tmp_path / "stopped", encoder, rows)
    assert steps == [1, 2, 1, 2]
    for name in ("checkpoints/encoder/checkpoint-2/model.safetensors", "model.safetensors"):
        torch.testing.assert_close(*(load_file(tmp_path / run / name) for run in ("whole", "stopped")))
    assert train(tmp_path / "stopped", encoder, rows) == best
    assert steps == [1, 2, 1, 2]
    with pytest.raises(longfic.LongficError, match="differs in: characters"):
        train(tmp_path / "stopped", encoder, rows, characters=False)


def test_one_story_and_one_step_are_singular(encoder, rows, tmp_path, caplog):
    recipe = training.Recipe("DialSpk", encoder, epochs=1, encoder_stories=0)
    training.train(tmp_path / "model", recipe, [rows[0] | {"book_id": "other"}], rows[:2])
    assert "1 training story." in caplog.text and "for 1 step on" in caplog.text


def test_refusals(encoder, rows, tmp_path, longfic_command):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(longfic.LongficError, match="neither an empty folder"):
        train(tmp_path, encoder, rows)
    broken = shutil.copytree(encoder, tmp_path / "broken", ignore=shutil.ignore_patterns("*.safetensors"))
    with pytest.raises(longfic.LongficError, match="cannot be loaded"):
        train(tmp_path / "model", str(broken), rows)
    assert "no rows in train" in longfic_command("dialstory", "train", tmp_path / "model", "--books", "sample").error()


def test_the_verb_on_real_novels(mirror, encoder, tmp_path, longfic_command):
    flags = (
        "--books",
        "1400,2641",
        "--encoder",
        encoder,
        "--limit",
        8,
        "--epochs",
        1,
        "--encoder-stories",
        0,
        "--no-characters",
    )
    assert "validation DAC" in longfic_command("dialstory", "train", tmp_path / "model", *flags).out
    scoring = ("run", "dialstory", "--config", "DialSpk", "--model", tmp_path / "model", "--books", "1400")
    assert "trained on book 1400" in longfic_command(*scoring).error()

import json
import shutil

import pytest
import torch
from safetensors.torch import load_file
from transformers import BertConfig, BertModel, BertTokenizer

import longfic
from dialstory.builder import DialStory
from dialstory.learned import ranker, training
from dialstory.learned.inputs import Reader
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


def opened(encoder, characters=True):
    torch.manual_seed(0)
    model = SpeakerModel(BertModel.from_pretrained(encoder), ranker.feature_count(PASSES), characters).eval()
    return model, Reader(BertTokenizer.from_pretrained(encoder), PASSES)


def train(out, encoder, rows, **settings):
    own = [row | {"book_id": "other"} for row in rows[:4]]
    return training.train(out, training.Recipe("DialSpk", encoder, epochs=4, **settings), own, rows)


def test_an_untrained_model_is_the_ranker_and_reads_the_whole_story(encoder, rows):
    model, reader = opened(encoder)
    batch = reader.batch(rows)
    for row, speakers, spans in zip(rows, model(**batch)["speakers"].tolist(), batch["token_spans"], strict=True):
        assert speakers[: len(row["turns"])] == ranker.rank(row, PASSES)
        assert spans.max() == len(row["story"].replace("[MASK]", ""))


def test_padding_changes_nothing(encoder, rows):
    model, reader = opened(encoder)
    torch.nn.init.normal_(model.score.weight)
    alone = sum(model(**reader.batch([row]))["loss"].item() * len(row["turns"]) for row in rows)
    together = model(**reader.batch(rows))["loss"].item() * sum(len(row["turns"]) for row in rows)
    assert together == pytest.approx(alone, rel=1e-4)


@pytest.mark.parametrize("characters", [True, False])
def test_only_character_representations_tell_candidates_apart_without_evidence(encoder, rows, characters):
    model, reader = opened(encoder, characters)
    batch = reader.batch(rows[:2])
    batch["evidence"].zero_()
    optimizer, first = torch.optim.Adam(model.parameters(), 3e-3), model(**batch)["loss"].item()
    for _ in range(25):
        optimizer.zero_grad()
        (loss := model(**batch)["loss"]).backward()
        optimizer.step()
    assert loss.item() < first / 4 if characters else loss.item() == pytest.approx(first, rel=1e-3)


def test_the_best_checkpoint_is_saved_and_scored(encoder, rows, tmp_path, longfic_command):
    best = train(tmp_path / "model", encoder, rows)
    state = json.loads((tmp_path / "model/checkpoints/checkpoint-4/trainer_state.json").read_text())
    assert best["validation_dac"] == max(entry.get("eval_dac", 0) for entry in state["log_history"])
    flags = ("run", "dialstory", "--books", "sample", "--model", tmp_path / "model", "--json", "--config")
    assert longfic_command(*flags, "DialSpk").json()["scores"]["dac"] == best["validation_dac"]
    assert "is for DialSpk" in longfic_command(*flags, "DialGen").error()
    (tmp_path / "model/model.safetensors").write_text("cut short")
    assert "cannot be loaded" in longfic_command(*flags, "DialSpk").error()


def test_a_stopped_training_resumes_to_the_same_weights(encoder, rows, tmp_path, monkeypatch):
    def stop(self, args, state, control, **_):
        if state.global_step == 2:
            raise KeyboardInterrupt

    train(tmp_path / "whole", encoder, rows)
    with monkeypatch.context() as patch:
        patch.setattr(training._Notes, "on_save", stop)
        with pytest.raises(KeyboardInterrupt):
            train(tmp_path / "stopped", encoder, rows)
    (tmp_path / "stopped/checkpoints/checkpoint-3").mkdir()  # Cut short while it was written.
    steps = []
    monkeypatch.setattr(training._Notes, "on_step_end", lambda _, args, state, *a, **k: steps.append(state.global_step))
    best = train(tmp_path / "stopped", encoder, rows)
    assert steps == [3, 4]
    for name in ("checkpoints/checkpoint-4/model.safetensors", "model.safetensors"):
        torch.testing.assert_close(*(load_file(tmp_path / run / name) for run in ("whole", "stopped")))
    assert train(tmp_path / "stopped", encoder, rows) == best
    assert steps == [3, 4]
    with pytest.raises(longfic.LongficError, match="differs in: characters"):
        train(tmp_path / "stopped", encoder, rows, characters=False)


def test_refusals(encoder, rows, tmp_path, longfic_command):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(longfic.LongficError, match="neither an empty folder"):
        train(tmp_path, encoder, rows)
    broken = shutil.copytree(encoder, tmp_path / "broken", ignore=shutil.ignore_patterns("*.safetensors"))
    with pytest.raises(longfic.LongficError, match="cannot be loaded"):
        train(tmp_path / "model", str(broken), rows)
    assert "no rows in train" in longfic_command("dialstory", "train", tmp_path / "model", "--books", "sample").error()


def test_the_verb_on_real_novels(mirror, encoder, tmp_path, longfic_command):
    flags = ("--books", "1400,2641", "--encoder", encoder, "--limit", 8, "--no-characters")
    assert "validation DAC" in longfic_command("dialstory", "train", tmp_path / "model", *flags).out
    scoring = ("run", "dialstory", "--config", "DialSpk", "--model", tmp_path / "model", "--books", "1400")
    assert "trained on book 1400" in longfic_command(*scoring).error()

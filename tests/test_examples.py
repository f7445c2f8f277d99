import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


def printed(name, capsys):
    runpy.run_path(str(EXAMPLES / name))
    return capsys.readouterr().out


def test_loading(capsys):
    assert printed("load_data.py", capsys).count("Evidence:") == 2


def test_the_training_loop_ends_with_its_best_checkpoint(mirror, tmp_path, monkeypatch):
    from transformers import AutoConfig

    try:
        AutoConfig.from_pretrained("cross-encoder/ms-marco-MiniLM-L6-v2")
    except OSError:
        pytest.skip("needs cross-encoder/ms-marco-MiniLM-L6-v2 from the Hugging Face Hub")
    flags = ["--books", "1", "--questions", "2", "--tokens", "16", "--out", str(tmp_path)]
    monkeypatch.setattr("sys.argv", ["training_loop.py", *flags])
    found = runpy.run_path(str(EXAMPLES / "training_loop.py"))
    state, validation = found["trainer"].state, found["validation"]
    epochs = [each for each in state.log_history if "eval_accuracy" in each]
    best = max(epochs, key=lambda each: each["eval_accuracy"])
    assert len(epochs) == 2 and Path(state.best_model_checkpoint) == tmp_path / f"checkpoint-{best['step']}"
    assert found["scores"]["test_loss"] == pytest.approx(best["eval_loss"])
    assert all(f"eval_accuracy_level_{level}" in best for level in validation["level"])
    assert not set(found["train"]["book_id"]) & set(validation["book_id"])


def test_lm_eval(capsys, small_model):
    assert "acc_level_1" in printed("harness.py", capsys)


def test_a_model_in_training_a_function_and_a_baseline_share_a_report(
    capsys, small_model, mirror, tmp_path, monkeypatch
):
    monkeypatch.setattr("sys.argv", ["side_by_side.py", "43,46", str(tmp_path / "report.html")])
    assert printed("side_by_side.py", capsys).count("on 12 rows") == 3
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.count("<h2") == 1 and all(name in page for name in ("distilgpt2, in training", "my-rag", "tfidf"))

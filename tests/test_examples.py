import runpy
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"


def printed(name, capsys):
    runpy.run_path(str(EXAMPLES / name))
    return capsys.readouterr().out


def test_loading(capsys):
    assert printed("load_data.py", capsys).count("Evidence:") == 2


def test_the_training_loop(capsys):
    assert printed("training_loop.py", capsys).count("accuracy_level_4") == 3


def test_lm_eval(capsys, small_model):
    assert "acc_level_1" in printed("harness.py", capsys)


def test_a_model_in_training_a_function_and_a_baseline_share_a_report(
    capsys, small_model, mirror, tmp_path, monkeypatch
):
    monkeypatch.setattr("sys.argv", ["side_by_side.py", "43,46", str(tmp_path / "report.html")])
    assert printed("side_by_side.py", capsys).count("on 12 rows") == 3
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.count("<h2") == 1 and all(name in page for name in ("distilgpt2, in training", "my-rag", "tfidf"))

"""The example plug-in, installed with pip and used as any other benchmark."""

import json
import os
import subprocess
import sys
from pathlib import Path

PLUGIN = Path(__file__).parents[1] / "examples" / "plugin"
USE = """
import json, sys, datasets, longfic
results = longfic.run_all("chapter_order")
longfic.report(results, out="report.html")
longfic.build("chapter_order", out="data")
sys.path.append("data/tasks")
from chapter_order_task_code.chapter_order import NextChapter
row = datasets.load_dataset("data", "next", split="test")[0]
assert NextChapter("next").prompts(row)[0].choices == tuple(row["choices"])
print(json.dumps({result.setup["model"]: result.scores["accuracy"] for result in results}))
"""


def test_a_plugin_of_under_100_lines_is_a_whole_benchmark(tmp_path):
    files = [path for path in PLUGIN.rglob("*") if path.suffix in (".py", ".toml", ".yaml")]
    assert sum(len(path.read_text("utf-8").splitlines()) for path in files) < 100
    install = ["pip", "install", "-q", "--no-build-isolation", "--no-index", "--target", tmp_path / "site", PLUGIN]
    subprocess.run([sys.executable, "-m", *install], check=True)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), *sys.path])}
    scores = json.loads(subprocess.check_output([sys.executable, "-c", USE], cwd=tmp_path, env=environment))
    assert scores["search"] == 1 > scores["random"]

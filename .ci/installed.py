"""Run with the base install alone, outside the checkout and offline."""

import json
import math
import subprocess
import sys
from functools import reduce
from importlib import import_module
from importlib.metadata import files
from importlib.util import find_spec
from operator import getitem
from pathlib import Path

import datasets
import evaluate

import longfic
from longfic.metric_paths import metric_names

CHECKOUT = Path(__file__).resolve().parents[1]
COMMAND = Path(sys.executable).with_name("longfic")
EXTRAS = {"distributed", "lm_eval", "openai", "sentence_transformers", "torch", "transformers"}
# For each metric: inputs, where a figure stands in its result, and that figure as worked out by hand.
KNOWN = {
    "answer_overlap": ({"predictions": ["Odo sank it"], "references": [["it sank"]]}, ["f1"], 0.8),
    "bradley_terry": (
        {"system_a": ["x"] * 40, "system_b": ["y"] * 40, "verdict": ["a"] * 30 + ["b"] * 10},
        ["win_probabilities", "x", "y"],
        0.75,
    ),
    "dialogue_generation": (
        {"predictions": [["the top car", "it rains"]], "references": [["the last car", "it rains"]]},
        ["bleu_1"],
        (2 / 3 + 1) / 2,
    ),
    "kappa": ({"predictions": ["a", "a", "b", "b"], "references": ["a", "b", "b", "b"]}, ["kappa"], 0.5),
    "level_accuracy": (
        {"predictions": [3, 0, 7, -1], "references": [3, 0, 7, 2], "levels": [1, 1, 2, 2]},
        ["accuracy_level_2"],
        0.5,
    ),
    "speaker_accuracy": ({"predictions": [[0, 1, 0], [2]], "references": [[0, 1, 2], [2]]}, ["dac"], 0.75),
}

assert CHECKOUT not in Path(longfic.__file__).resolve().parents, "this is the checkout, not the installed package"
assert find_spec("torch") is None, "the base install pulled in torch"

# Every module finds the names that it imports, unless it needs an extra.
for file in files("longfic"):
    if file.suffix == ".py" and file.stem != "__main__":
        try:
            import_module(".".join(file.with_suffix("").parts).removesuffix(".__init__"))
        except ModuleNotFoundError as error:
            assert error.name in EXTRAS, f"{file} imports {error.name}, which is no dependency"
        except longfic.LongficError as error:
            assert "pip install" in str(error), error  # It names the extra.

runs = json.loads(subprocess.check_output([COMMAND, "run", "--json", "--out", "runs"]))["runs"]
assert {run["benchmark"] for run in runs} == {path.parent.name for path in CHECKOUT.glob("*/benchmark.py")}
subprocess.run([COMMAND, "report", "runs"], check=True)
subprocess.run([COMMAND, "build", "gandalf", "--books", "sample", "--out", "data"], check=True)
assert len(datasets.load_dataset("data", "Desc2Name", split="test")) > 100

assert metric_names() == sorted(path.parent.name for path in CHECKOUT.glob("metrics/*/README.md"))
assert metric_names() == sorted(KNOWN), "give each metric a known value in KNOWN"
for name, (inputs, keys, expected) in KNOWN.items():
    found = reduce(getitem, keys, evaluate.load(longfic.metric_path(name)).compute(**inputs))
    assert math.isclose(found, expected, rel_tol=1e-6), f"{name} gives {found}, not {expected}"

"""The examples that open an export's card."""

import json
import re
import subprocess
import sys

import pytest

import longfic
from longfic.hub.usage import usage
from longfic.registry import benchmarks, find_benchmark

STOCK_USER = """
import json, os, sys
sys.modules.update(dict.fromkeys(["longfic", "gandalf", "dialstory", "longspan_qa", "dh_relations"]))
found = []
for folder, code in json.load(sys.stdin):
    os.chdir(folder)
    exec(code, names := {"print": lambda *_: None})
    found.append([names["row"]["id"], names["prompt"]])
print(json.dumps(found))
"""
# The rows that stand in for those of a config that the built-in story does not have.
STAND_INS = {"DialGen-zh": "DialGen", "DialSpk-zh": "DialSpk"}
MADE_UP = [
    {"id": "a", "title": title, "question": 'Odo says "{no}".', "answers": [answer]}
    for title, answer in (("The Weir", "True"), ("", "False"))
]


def examples(card):
    return re.findall(r"```python\n(from datasets import load_dataset\n.*?)```", card, re.DOTALL)


def test_every_card_opens_with_examples_that_make_our_prompts_without_longfic(tmp_path):
    runs, expected = [], []
    for name, benchmark in benchmarks().items():
        card = (longfic.build(name, out=tmp_path / name, books="sample").path / "README.md").read_text("utf-8")
        assert card.partition("```python\n")[2].startswith("from datasets import load_dataset")
        for code in examples(card):
            config, split = re.search(r'load_dataset\(data, "(\S+)", split="(\w+)"', code).groups()
            context = "full" if benchmark.builder_class.CONFIGS[config].is_about_books else "none"
            row = longfic.load(name, config, split=split, books="sample", context=context)[0]
            runs.append([str(tmp_path / name), code])
            expected.append([row["id"], row["prompt"][0] if isinstance(row["prompt"], list) else row["prompt"]])
    command = [sys.executable, "-c", STOCK_USER]
    finished = subprocess.run(command, input=json.dumps(runs), capture_output=True, text=True, cwd=tmp_path)
    assert finished.returncode == 0, finished.stderr[-3000:]
    assert json.loads(finished.stdout) == expected and len(expected) >= 9
    first = examples((tmp_path / "gandalf" / "README.md").read_text("utf-8"))[0]
    assert '"Standard"' in first and first.count("load_dataset(") == 1


@pytest.mark.parametrize("name", benchmarks())
def test_every_configs_example_asks_every_row_as_its_task_does(name):
    benchmark = find_benchmark(name)
    for config, spec in benchmark.builder_class.CONFIGS.items():
        if not spec.has_questions or (name == "dh_relations" and not spec.in_demo):
            continue
        source, task = STAND_INS.get(config, config), benchmark.open_task(config)
        split = "8k" if spec.has_contexts else "test"
        rows = longfic.load(name, source, split=split, books="sample") if spec.takes_books else MADE_UP
        [code] = examples(usage(benchmark, {config: [split]}, None))
        for row in rows:
            exec(code.split("\n\n")[-1], names := {"row": row, "context": "Text.", "print": lambda *_: None})
            prompt, right = task.prompts(row)[0], task.references(row)[0]
            assert names["prompt"] == ("Text.\n\n" if spec.is_about_books else "") + prompt.render("letter")
            if prompt.choices:
                assert names["answer"] == "ABCDEFGHIJKLMNOPQRSTUVWXYZ"[right]
            else:
                assert names["answer"] == row.get("turns", right)

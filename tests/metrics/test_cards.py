"""What holds for every folder in metrics/."""

import ast
import doctest
import subprocess
import sys
from pathlib import Path

import evaluate
import pytest

import longfic
from longfic.errors import LongficError
from longfic.metric_paths import metric_path

ROOT = Path(__file__).parents[2]
FOLDERS = sorted(folder for folder in (ROOT / "metrics").glob("[a-z]*") if folder.is_dir())
every_metric = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


def run_examples(text, name, **variables):
    # A closing fence would be read as expected output.
    examples = doctest.DocTestParser().get_doctest(text.replace("```", "\n"), variables, name, name, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert attempted
    assert not failed


@every_metric
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_examples_run(folder):
    run_examples((folder / "README.md").read_text(encoding="utf-8"), f"{folder.name}/README.md")
    metric = evaluate.load(metric_path(folder.name))
    assert metric.name == folder.name
    run_examples(metric.inputs_description, f"{folder.name}.py", evaluate=evaluate, longfic=longfic)


def test_the_manuals_example_runs():
    run_examples((ROOT / "docs" / "metrics.md").read_text(encoding="utf-8"), "metrics.md")


@every_metric
def test_a_script_imports_longfic_so_that_it_can_be_exported(folder):
    for node in ast.walk(ast.parse((folder / f"{folder.name}.py").read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            assert not any(alias.name.startswith("longfic") for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("longfic"):
            assert (ROOT / f"{node.module.replace('.', '/')}.py").is_file()


def test_statistics_need_only_numpy():
    program = (
        "import importlib, pkgutil, sys, numpy, longfic.stats as stats; before = set(sys.modules)\n"
        "names = {module.name for module in pkgutil.iter_modules(stats.__path__)} - {'evaluate_metric'}\n"
        "for name in names: importlib.import_module(f'longfic.stats.{name}')\n"
        "print(*{name.partition('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert set(subprocess.check_output([sys.executable, "-c", program], text=True).split()) <= {"longfic", "numpy"}


def test_an_unknown_metric():
    with pytest.raises(LongficError, match=r"no metric 'acuracy'.*level_accuracy"):
        metric_path("acuracy")

"""`longfic harness`."""

import sys
from importlib.util import find_spec
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

from typer import Context

from longfic.errors import missing_extra
from longfic.registry import benchmarks


def harness(context: Context) -> None:
    """Run lm_eval with these arguments, with every benchmark's tasks and the fast model `longfic` registered."""
    if not find_spec("lm_eval"):
        raise missing_extra("harness", "This needs lm-eval")
    from lm_eval.__main__ import cli_evaluate

    import longfic.harness  # noqa: F401

    arguments = context.args
    # lm_eval takes one folder of tasks. The user's own must stay where it is, for its modules and relative paths.
    if arguments and not any(each.startswith("--include_path") for each in arguments):
        with TemporaryDirectory() as folder:
            for benchmark in benchmarks().values():
                if (benchmark.folder / "tasks").is_dir():
                    copytree(benchmark.folder / "tasks", Path(folder, benchmark.name))
            sys.argv = ["longfic harness", *arguments, "--include_path", folder]
            return cli_evaluate()
    sys.argv = ["longfic harness", *arguments]
    cli_evaluate()

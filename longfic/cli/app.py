"""The verbs, longfic's own and each benchmark's."""

from pkgutil import resolve_name

import typer

from longfic.cli.book import book
from longfic.cli.build import build
from longfic.cli.compare import compare
from longfic.cli.concordance import concordance
from longfic.cli.harness import harness
from longfic.cli.listing import list_things
from longfic.cli.report import report
from longfic.cli.run import run
from longfic.cli.score import score
from longfic.cli.standard import standard
from longfic.registry import benchmarks


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Measure how well a model understands long fiction. Start with `longfic run`.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # Its tracebacks can print local variables, and so keys.
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.command()(standard)
    app.command()(run)
    app.command()(score)
    app.command()(compare)
    app.command()(report)
    app.command()(build)
    app.command()(book)
    app.command()(concordance)
    app.command("list")(list_things)
    passed_on = {"allow_extra_args": True, "ignore_unknown_options": True, "help_option_names": []}
    app.command(context_settings=passed_on)(harness)
    for benchmark in benchmarks().values():
        for command in benchmark.commands:
            app.command()(resolve_name(command))
        if benchmark.verbs:
            verbs = resolve_name(benchmark.verbs)
            app.add_typer(
                verbs, name=benchmark.name, help=benchmark.summary, no_args_is_help=True, rich_help_panel="Benchmarks"
            )
    return app

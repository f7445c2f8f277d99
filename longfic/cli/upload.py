"""`python upload.py`."""

from typing import Annotated

import typer

from longfic.cli import flags


def upload(
    namespace: Annotated[str, typer.Option(help="The Hub user or organisation that will own the repos.")],
    only: Annotated[list[str] | None, typer.Option(help="Data sets and metrics, such as gandalf,kappa.")] = None,
    private: Annotated[bool, typer.Option("--private", help="Create private repos.")] = False,
    include_unlicensed: Annotated[
        bool, typer.Option("--include-unlicensed", help="Publish data from sources that state no licence.")
    ] = False,
    books: flags.BooksFlag = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the plan. Needs no network or token.")] = False,
    jobs: flags.JobsFlag = None,
) -> None:
    """Build the data sets and the metrics' Spaces, and publish each in one commit."""
    from longfic.hub.plan import describe, plan
    from longfic.hub.uploading import upload_repos

    chosen, with_unlicensed = flags.read_books(books), private or include_unlicensed
    repos = plan(namespace, only or (), chosen, with_unlicensed=with_unlicensed)
    print("\n".join(line for repo in repos for line in describe(repo, private=private)), flush=True)
    if dry_run:
        return
    for repo, has_changed in upload_repos(repos, chosen, private=private, with_unlicensed=with_unlicensed, jobs=jobs):
        print(f"{repo.id}: {'published' if has_changed else 'unchanged'}, {repo.tag}", flush=True)


def main() -> None:
    from longfic.cli import run_app

    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(upload)
    run_app(app, "upload.py")

"""Building each planned repo and publishing it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from longfic.books.selection import Books
from longfic.hub.export import export, write_manifest
from longfic.hub.plan import Repo
from longfic.hub.publishing import open_hub, prepare_repo, publish
from longfic.hub.spaces import write_space
from longfic.registry import find_benchmark
from longfic.workers import workers


def upload_repos(
    repos: Sequence[Repo], books: Books | None, *, private: bool, with_unlicensed: bool, jobs: int | None
) -> Iterator[tuple[Repo, bool]]:
    """Yield each repo once it is published, and whether it changed. Access to all is checked before any is built."""
    api = open_hub()
    with workers(jobs):
        for repo in repos:
            prepare_repo(api, repo, private=private)
        for repo in repos:
            with TemporaryDirectory() as scratch:
                folder = Path(scratch)
                if repo.kind == "dataset":
                    export(find_benchmark(repo.name), folder, books, with_unlicensed=with_unlicensed, address=repo.id)
                else:
                    write_space(repo.name, repo.id, folder)
                    write_manifest(folder, [path.name for path in folder.iterdir()], {})
                has_changed = publish(api, repo, folder)
            yield repo, has_changed

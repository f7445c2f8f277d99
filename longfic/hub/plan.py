"""The repos that an upload writes. Planning needs no network, token or build."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version

from longfic.books.selection import select
from longfic.data.configs import plan_splits
from longfic.errors import LongficError
from longfic.files.digests import digest
from longfic.metric_paths import metric_names
from longfic.registry import benchmarks, pick


@dataclass(frozen=True)
class Repo:
    id: str
    kind: str  # dataset or space
    tag: str
    splits: Mapping[str, Sequence[str]] = field(default_factory=dict)
    withheld: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.id.partition("/")[2]


def plan(namespace: str, only: Sequence[str], books: Sequence[str] | None, *, with_unlicensed: bool) -> list[Repo]:
    if not re.fullmatch(r"[A-Za-z0-9]+(?:[._-][A-Za-z0-9]+)*", namespace):
        raise LongficError(f"--namespace is a user's or organisation's name on the Hub, not {namespace!r}.")
    known = [*benchmarks(), *metric_names()]
    chosen = {pick("data set or metric", name, known) for typed in only for name in typed.split(",")} or set(known)
    # A selection of books is not the data version, and must not take its tag.
    selection = f"-books-{digest([book.fingerprint() for book in select(books)])[:8]}" if books else ""
    repos = []
    for name in filter(chosen.__contains__, known):
        if benchmark := benchmarks().get(name):
            builder = benchmark.builder_class
            splits = plan_splits(builder, (), has_books=bool(books), with_unlicensed=with_unlicensed)
            repos.append(Repo(f"{namespace}/{name}", "dataset", f"v{builder.VERSION}{selection}", *splits))
        else:
            repos.append(Repo(f"{namespace}/{name}", "space", f"v{version('longfic')}"))
    return repos


def describe(repo: Repo, *, private: bool) -> list[str]:
    lines = [
        f"{repo.id}: {'private' if private else 'public'} {'data set' if repo.splits else 'Space'}, tag {repo.tag}"
    ]
    lines += [f"  {config}: {', '.join(splits)}" for config, splits in repo.splits.items()]
    lines += [f"  left out: {config} ({', '.join(splits)})" for config, splits in repo.withheld.items()]
    if repo.withheld:
        lines.append("  Their sources state no licence. --private or --include-unlicensed takes them in.")
    return lines

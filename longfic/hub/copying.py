"""Copies of our code that run without longfic: modules side by side in one folder, each cut down to what is used."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name

from longfic.errors import LongficError
from longfic.registry import benchmarks
from longfic.runs.task import Scoring

Wanted = tuple[str, str]  # A module, and a name in it.


def flat_name(module: str) -> str:
    return module.replace(".", "_")


def copy_code(wanted: Iterable[Wanted], folder: Path, allowed: Collection[str] | None = None) -> list[str]:
    """Write the named definitions and all of ours that they use, from `allowed` modules. Gives the copies' names."""
    names: dict[str, set[str]] = defaultdict(set)
    waiting = list(wanted)
    while waiting:
        module, name = waiting.pop()
        if allowed is not None and module not in allowed:
            raise LongficError(f"The tasks use {module}.{name}. Add that module to the benchmark's `task_code`.")
        if name not in names[module]:
            names[module].add(name)
            waiting += _cut_down(module, names[module])[1]
    folder.mkdir(parents=True, exist_ok=True)
    for module, kept in names.items():
        (folder / f"{flat_name(module)}.py").write_text(_cut_down(module, kept)[0], "utf-8", newline="\n")
    return sorted(map(flat_name, names))


def with_relative_imports(source: str) -> tuple[str, list[Wanted]]:
    """The source with its imports of our modules turned to their copies, and what it takes from them."""
    lines, wanted = source.split("\n"), []
    ours = {"longfic", *(each.builder.replace(":", ".").partition(".")[0] for each in benchmarks().values())}
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom)]
    for node in sorted(imports, key=lambda node: -node.lineno):
        if node.module and node.module.partition(".")[0] in ours:
            homes = [(_home(node.module, alias.name), alias) for alias in node.names]
            wanted += [(home, alias.name) for home, alias in homes]
            lines[node.lineno - 1 : node.end_lineno] = [
                " " * node.col_offset
                + ast.unparse(ast.ImportFrom(flat_name(home), [a for h, a in homes if h == home], 1))
                for home in dict.fromkeys(home for home, _ in homes)
            ]
    return "\n".join(lines), wanted


def _home(module: str, name: str) -> str:
    """Where a name is defined, which for the public names is not where they are imported from."""
    return resolve_name(f"longfic:{name}").__module__ if module == "longfic" else module


def _cut_down(module: str, names: Collection[str]) -> tuple[str, list[Wanted]]:
    """A module's source without the top-level statements that these names do not need."""
    lines, body = _source(module)
    bound = [set(bound_names(node)) for node in body]
    used, size = set(names), 0
    while size < len(used):
        size = len(used)
        kept = [node for node, own in zip(body, bound, strict=True) if own & used or not own]
        used |= {each.id for node in kept for each in ast.walk(node) if isinstance(each, ast.Name)}
    pieces, start = [], 0
    for node in body:  # A statement goes with the comments and empty lines above it.
        piece, start = lines[start : node.end_lineno], node.end_lineno or 0
        if node in kept and isinstance(node, ast.ImportFrom) and node.module != "__future__":
            aliases = [alias for alias in node.names if (alias.asname or alias.name) in used]
            pieces += [
                *piece[: len(piece) - (start - node.lineno + 1)],
                ast.unparse(ast.ImportFrom(node.module, aliases, 0)),
            ]
        elif node in kept:
            pieces += piece
    return with_relative_imports("\n".join(pieces) + "\n")


def bound_names(node: ast.stmt) -> Iterator[str]:
    """The names that a top-level statement defines."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        yield node.name
    elif not (isinstance(node, ast.ImportFrom) and node.module == "__future__"):
        for each in ast.walk(node):
            if isinstance(each, ast.alias):
                yield (each.asname or each.name).partition(".")[0]
            elif isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store) and not isinstance(node, ast.Expr):
                yield each.id


@cache
def _source(module: str) -> tuple[list[str], list[ast.stmt]]:
    """A module's lines and statements, without the `Scoring` half of any task."""
    # Looking up a submodule would import its package, and the harness needs lm-eval, which an export does not.
    package, *inner = module.split(".")
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(module)
    path = Path(spec.origin).parent.joinpath(*inner) if inner else Path(spec.origin)
    lines = (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_text("utf-8").split("\n")
    for node in reversed(ast.parse("\n".join(lines)).body):
        members = node.body if isinstance(node, ast.ClassDef) else []
        scoring = [each for each in members if isinstance(each, ast.FunctionDef) and each.name in vars(Scoring)]
        if scoring and issubclass(resolve_name(f"{module}:{node.name}"), Scoring):  # type: ignore[attr-defined]
            for member in reversed(scoring):
                place = members.index(member)
                start = members[place - 1].end_lineno if place else node.lineno
                lines[start : member.end_lineno] = [] if place else ["    pass"]
    return lines, ast.parse("\n".join(lines)).body

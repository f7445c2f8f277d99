"""Copies of our modules that run without longfic: side by side in one folder, importing each other relatively."""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from longfic.registry import benchmarks


def flat_name(module: str) -> str:
    return module.replace(".", "_")


def copy_modules(roots: Iterable[str], folder: Path) -> list[str]:
    """Write the modules, and all of ours that they import on loading. Gives the names of the copies.

    An import inside a function is rewritten but not followed: it serves a verb or a baseline that the copy lacks.
    """
    waiting, copied = list(roots), set()
    folder.mkdir(parents=True, exist_ok=True)
    while waiting:
        if (module := waiting.pop()) not in copied:
            copied.add(module)
            source, needed = with_relative_imports(_path(module).read_text("utf-8"))
            (folder / f"{flat_name(module)}.py").write_text(source, "utf-8", newline="\n")
            waiting += needed
    return sorted(map(flat_name, copied))


def with_relative_imports(source: str) -> tuple[str, list[str]]:
    """The source, and the modules of ours that it imports at its top level."""
    tree, lines = ast.parse(source), source.split("\n")
    ours = {"longfic", *(each.task.partition(":")[0].partition(".")[0] for each in benchmarks().values())}
    imports = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] in ours
    ]
    needed = []
    for node in sorted(imports, key=lambda node: -node.lineno):
        statements = list(_relative(node))
        lines[node.lineno - 1 : node.end_lineno] = [" " * node.col_offset + text for _, text in statements]
        needed += [module for module, _ in statements] * (node in tree.body)
    return "\n".join(lines), needed


def _relative(node: ast.ImportFrom) -> Iterator[tuple[str, str]]:
    package, names = node.module or "", []
    for alias in node.names:
        if _path(package).stem == "__init__" and find_spec(module := f"{package}.{alias.name}"):
            yield module, f"from . import {flat_name(module)} as {alias.asname or alias.name}"
        else:
            names.append(ast.unparse(alias))
    if names:
        yield package, f"from .{flat_name(package)} import {', '.join(names)}"


@cache
def _path(module: str) -> Path:
    """A module's file. Its packages are not imported, because `longfic.harness` needs lm-eval."""
    package = module.rpartition(".")[0]
    spec = PathFinder.find_spec(module, [str(_path(package).parent)]) if package else find_spec(module)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(module)
    return Path(spec.origin)

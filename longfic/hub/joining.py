"""Joining copied modules into one, so that an export has a few files and imports each thing once."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection
from graphlib import TopologicalSorter
from pathlib import Path

from longfic.hub.copying import bound_names


def join_modules(folder: Path, modules: Collection[str], joined: str) -> None:
    """Replace those of the modules that are in the folder by one, and have the others there import from it."""
    paths = {path.stem: path for path in sorted(folder.glob("*.py"))}
    sources = {name: path.read_text("utf-8") for name, path in paths.items()}
    needs = {name: re.findall(r"^from \.(\w+)", sources[name], re.MULTILINE) for name in sources if name in modules}
    imports: dict[str, set[str]] = defaultdict(set)
    taken: set[str] = set()
    sections = [_section(name, sources[name], imports, taken) for name in TopologicalSorter(needs).static_order()]
    lines = [f"import {name}" for name in sorted(imports.pop("", ()))]
    lines += [f"from {module} import {', '.join(sorted(names))}" for module, names in sorted(imports.items())]
    opening = "\n".join(['"""What the tasks use of longfic, module by module."""', "", *lines])
    (folder / f"{joined}.py").write_text("\n\n\n".join([opening, *sections]) + "\n", "utf-8", newline="\n")
    for name, path in paths.items():
        if name in needs:
            path.unlink()
        else:
            text = re.sub(rf"from \.(?:{'|'.join(needs)}) import", f"from .{joined} import", sources[name])
            path.write_text(text, "utf-8", newline="\n")


def _section(module: str, source: str, imports: dict[str, set[str]], taken: set[str]) -> str:
    """A module's definitions under its docstring as a comment. Its imports and names are added to the collections."""
    tree = ast.parse(source)
    heading = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    for node in heading:
        if not getattr(node, "level", 0):
            imports[getattr(node, "module", "")] |= set(map(ast.unparse, node.names))
    text = "\n".join(source.split("\n")[[tree.body[0], *heading][-1].end_lineno :]).strip()
    own = {name for node in tree.body if node not in heading for name in bound_names(node)}
    for name in own & taken:
        if not name.startswith("_"):
            raise NameError(f"{module} and another module that exports carry both define {name}.")
        text = re.sub(rf"(?<![\w.]){name}\b", f"_{module.rpartition('_')[2]}{name}", text)
    taken |= own
    about = f"{module}: {ast.get_docstring(tree)}"
    return "\n".join([*(f"# {line}".rstrip() for line in about.split("\n")), text])

"""A metric as a static Space that `evaluate.load` reads without longfic."""

import html
import re
from pathlib import Path

import yaml

from longfic.hub.copying import copy_code, with_relative_imports
from longfic.metric_paths import metric_path

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{title}</title>
<style>body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem; }}
pre {{ overflow-x: auto; }} td, th {{ padding: .2rem .5rem; text-align: left; vertical-align: top; }}</style>
{body}</html>
"""


def write_space(name: str, repo_id: str, folder: Path) -> None:
    from markdown_it import MarkdownIt

    def addressed(text: str) -> str:
        text = re.sub(r'longfic\.metric_path\("(\w+)"\)', rf'"{repo_id.partition("/")[0]}/\1"', text)
        return text.replace("import evaluate, longfic", "import evaluate")

    source = Path(metric_path(name))
    script, needed = with_relative_imports(addressed((source / f"{name}.py").read_text("utf-8")))
    copies = copy_code(needed, folder)
    # evaluate fetches only the files that the script itself imports.
    script += "\n# For evaluate to fetch.\n" + "".join(f"from .{copy} import __name__ as _\n" for copy in copies)
    card = addressed((source / "README.md").read_text("utf-8"))
    header = {"title": name, "sdk": "static", "license": "apache-2.0", "tags": ["evaluate", "metric"]}
    files = {
        f"{name}.py": script,
        "README.md": f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n{card}",
        "index.html": _PAGE.format(title=html.escape(name), body=MarkdownIt("js-default").render(card)),
        "requirements.txt": "evaluate\nnumpy\n" + ("nltk\n" if "longfic_stats_overlap" in copies else ""),
    }
    for file, text in files.items():
        (folder / file).write_text(text, "utf-8", newline="\n")

"""Several files of vectors analysed together, a column each."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from dh_relations import analysis
from dh_relations.kinds import CONFIGS
from dh_relations.systems import VectorSystem
from dh_relations.training.folder import vector_path
from dh_relations.training.recipes import RECIPES
from dh_relations.vectors.answers import answer_rows
from longfic.cli.printing import percent, print_table
from longfic.errors import LongficError
from longfic.runs.questions import Questions
from longfic.runs.results import signature_text

_TOTALS = {"accuracy": "all items", "accuracy_answerable": "answerable items", "coverage": "coverage"}


def analyse_vectors(paths: Sequence[Path], sets: Sequence[Questions], **options: Any) -> list[analysis.Record]:
    """One record a config and file. `options` are those of `VectorSystem`."""
    wanted = [(number, path) for number, questions in enumerate(sets) for path in _files(paths, questions)]
    records = {}
    for path in dict.fromkeys(path for _, path in wanted):  # File by file, so that each is read once.
        system = VectorSystem(path, **options)
        for number in (number for number, each in wanted if each == path):
            rows, items = sets[number].rows, sets[number].items
            signature = sets[number].signature | {"context": "none", **system.signature(items)}
            system.check(items, {})
            predictions = answer_rows(system.vectors, rows, ignore_case=system.ignore_case, cut_off=system.cut_off)
            records[number, path] = {
                "config": signature["config"],
                "vectors": str(path),
                "scores": analysis.score(rows, predictions),
                "tables": analysis.tables(rows, predictions),
                "signature": signature_text(signature),
            }
    return [records[key] for key in dict.fromkeys(wanted)]


def _files(paths: Sequence[Path], questions: Questions) -> list[Path]:
    ngram = CONFIGS[questions.task.config].ngram
    found = []
    for path in paths:
        trained = [file for recipe in RECIPES if (file := vector_path(path, recipe, ngram)).is_file()]
        if path.is_dir() and not trained:
            flag = " --ngram" * ngram
            raise LongficError(f"{path} has no vectors from `longfic dh_relations train{flag}`. Name the files.")
        found += trained or [path]
    return found


def print_analyses(analyses: Sequence[analysis.Record]) -> None:
    for config, group in groupby(analyses, lambda each: each["config"]):
        models = list(group)
        stems = [Path(model["vectors"]).stem for model in models]
        names = stems if len(set(stems)) == len(stems) else [model["vectors"] for model in models]
        totals = [[label, *(percent(model["scores"][key]) for model in models)] for key, label in _TOTALS.items()]
        print_table(f"{config}: accuracy in per cent, {models[0]['scores']['n']:,} items", ["", *names], totals)
        for title in models[0]["tables"]:
            _print_together(title, names, [model["tables"][title] for model in models])
    for each in analyses:
        print(each["signature"])


def _print_together(title: str, names: Sequence[str], tables: Sequence[list[analysis.Record]]) -> None:
    key = next(iter(tables[0][0]))
    columns = [{record[key]: record for record in table} for table in tables]
    labels = list(dict.fromkeys(label for column in columns for label in column))
    lines = {label: [column.get(label) for column in columns] for label in (sorted(labels) if key == "bin" else labels)}
    # Which bin an item falls in depends on the model's choice.
    shared = all(len({record and record["n"] for record in line}) == 1 for line in lines.values())
    rows = [
        [label, *([line[0]["n"]] if shared and line[0] else []), *(_cell(record, not shared) for record in line)]
        for label, line in lines.items()
    ]
    print_table(title, [key, *["n"] * shared, *names], rows)


def _cell(record: analysis.Record | None, with_size: bool) -> str:
    if record is None:
        return "-"
    value = ("-" if record["r"] is None else f"{record['r']:.2f}") if "r" in record else percent(record["accuracy"])
    return f"{value} ({record['n']:,})" if with_size else value

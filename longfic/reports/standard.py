"""The standard evaluation in a report. Each length is a run of its own, and a model's runs make one line."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from longfic.files.digests import digest
from longfic.reports import tables
from longfic.reports.differences import difference_tables, differences
from longfic.reports.mistakes import Mistakes
from longfic.reports.tables import Table
from longfic.runs.asking import label, numbered, told_apart
from longfic.runs.lengths import HEADLINE_LENGTHS, StandardResult, tokens_of
from longfic.runs.results import Result, way_in
from longfic.runs.standard import BENCHMARK, CONFIG

Lines = Mapping[str, StandardResult]  # By label.
_POOLED = "8k to 128k"
_HEADLINE_REMARK = (
    "The headline is the mean over 8k to 128k, and needs all five. The effective length is the longest that keeps 85% "
    "of the 8k score, if that is clearly above chance. It is “at least” where the next length was not run. A dash is a "
    "length not run, or a figure not given."
)


def is_standard(run: Result) -> bool:
    return (run.setup["benchmark"], run.setup["config"]) == (BENCHMARK, CONFIG)


def lines_of(runs: Sequence[Result]) -> Lines:
    """Runs make one line if they differ in nothing but their length."""
    lines: list[tuple[dict[str, str], dict[str, Result]]] = []
    for run in sorted(runs, key=lambda run: (run.setup["model"], tokens_of(run.setup["split"]))):
        shared, length = _shared_setup(run), run.setup["split"]
        line = next((own for setup, own in lines if setup == shared and length not in own), None)
        if line is None:
            lines.append((shared, line := {}))
        line[length] = run
    # A sample is always named, since it is not the whole evaluation.
    samples = [f", sample of {setup['limit']} a length" if "limit" in setup else "" for setup, _ in lines]
    stems = [label(next(iter(own.values()))) + sample for (_, own), sample in zip(lines, samples, strict=True)]
    names = numbered(told_apart(stems, [setup for setup, _ in lines]))
    return {name: StandardResult(own, {}) for name, (_, own) in zip(names, lines, strict=True)}


def _shared_setup(run: Result) -> dict[str, str]:
    setup = {key: value for key, value in run.setup.items() if key not in ("split", "rows")}
    setup["prompt"] = way_in(setup)
    if setup["prompt"] == "unknown":  # The revision of a user's own predictions is their digest.
        del setup["revision"]
    if run.selection.get("books"):
        setup["books"] = digest(run.selection["books"])[:8]
    if run.selection.get("limit"):
        setup["limit"] = str(run.selection["limit"])
    return setup


def named_runs(lines: Lines) -> dict[str, Result]:
    return {f"{name}, {length}": run for name, line in lines.items() for length, run in line.results.items()}


def by_line(lines: Lines, mistakes: Sequence[Mistakes]) -> list[Mistakes]:
    """The errors of `named_runs`, joined into one list a line. An error's id and context name its length."""
    waiting, joined = iter(mistakes), []
    for name, line in lines.items():
        own = list(islice(waiting, len(line.results)))
        remark = " ".join(dict.fromkeys(each.remark for each in own if each.remark))
        joined.append(Mistakes(name, [record for each in own for record in each.records], remark))
    return joined


def headline_table(lines: Lines) -> Table:
    lengths = sorted({length for line in lines.values() for length in line.results}, key=tokens_of)
    records = [
        {
            "run": name,
            "headline": line.scores["accuracy"],
            "ci_low": line.scores["ci_low"],
            "ci_high": line.scores["ci_high"],
            **{length: line.scores.get(f"accuracy_{length}") for length in lengths},
            "effective length": line.effective_length_text,
        }
        for name, line in lines.items()
    ]
    percents, chance = ("headline", "ci_low", "ci_high", *lengths), next(iter(lines.values())).chance
    return Table("Scores", records, percents, "headline", chance=chance, remark=_HEADLINE_REMARK)


def length_table(lines: Lines) -> Table:
    """A record for each line and length, with the levels and the kinds of book."""
    places = [(name, length, run) for name, line in lines.items() for length, run in line.results.items()]
    scores = tables.score_table([run for *_, run in places], [name for name, *_ in places])
    records = [
        {"run": name, "length": length, **record}
        for (name, length, _), record in zip(places, scores.records, strict=True)
    ]
    return replace(scores, title="Scores by length", records=records, folded=True)


def pooled(line: StandardResult, lengths: Sequence[str]) -> Result:
    """The rows of several lengths as one result."""
    runs = [line.results[length] for length in lengths]
    rows = ",".join(run.setup["rows"] for run in runs)
    records = [record for run in runs for record in run.records]
    return replace(runs[0], setup={**runs[0].setup, "rows": rows}, records=records)


def book_table(lines: Lines) -> Table:
    books = tables.book_table([pooled(line, list(line.results)) for line in lines.values()], list(lines))
    return replace(books, remark="Each run is scored over all of its lengths, and n is the most that any run has.")


def paired_tables(lines: Lines) -> list[Table]:
    """Differences over all rows of 8k to 128k, and at each length, between the lines that had the same questions."""
    alike: dict[tuple[str, str], dict[str, Result]] = {}
    for name, line in lines.items():
        runs = dict(line.results)
        if set(HEADLINE_LENGTHS) <= runs.keys():
            runs[_POOLED] = pooled(line, HEADLINE_LENGTHS)
        for length, run in runs.items():
            alike.setdefault((length, run.setup["rows"]), {})[name] = run
    records: list[dict[str, Any]] = []
    for (length, _), runs in alike.items():
        records += [each | {"rows": length} for each in differences(runs) if each["rows"] == "all"]
    whole, by_length = difference_tables(records, list(max(alike.values(), key=len).values()), _POOLED, "length")
    return [replace(whole, title=f"{whole.title}, over {_POOLED}"), replace(by_length, folded=bool(whole.records))]

"""Build all of DialStory, and print the card's tables: its statistics, and the baselines on the test splits."""

from collections.abc import Iterable, Sequence
from statistics import fmean

import longfic
from dialstory.benchmark import BENCHMARK
from dialstory.builder import DialStory
from dialstory.masks import unmasked
from longfic.cli.printing import percent
from longfic.stats.dialogue import tokenise


def print_markdown(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for cells in (columns, ["---"] * len(columns), *rows):
        print(f"| {' | '.join(cells)} |")
    print()


def statistics(config: str, split: str) -> list[str]:
    rows = list(DialStory(config).rows(split))
    means = (
        fmean(len(tokenise(unmasked(row)[0])) for row in rows),
        fmean(row["num_turns"] for row in rows),
        fmean(len(row["turns"]) for row in rows),
        fmean(len(tokenise(turn)) for row in rows for turn in row["turns"]),
        fmean(len(row.get("characters") or row["candidates"]) for row in rows),
    )
    books = len({row["book_id"] for row in rows})
    return [f"`{config}`", split, f"{len(rows):,}", str(books), *(f"{mean:.1f}" for mean in means)]


def baselines(config: str) -> None:
    task = BENCHMARK.open_task(config)
    systems = {f"`{name}`": longfic.run("dialstory", config, model=name) for name in task.baselines}
    if "retrieval" in task.baselines:
        trained = longfic.run("dialstory", config, model="retrieval", model_option={"train": "all"})
        systems["`retrieval`, `train=all`"] = trained
    runs = list(systems.values())
    main, *others = (key for key in task.headline if key in runs[0].scores)
    rows = []
    for name, run in zip(systems, runs, strict=True):
        first, low, high = (percent(run.scores[main + end]) for end in ("", "_ci_low", "_ci_high"))
        rows.append([name, f"{first} ({low}–{high})", *(percent(run.scores[key]) for key in others)])
    print_markdown([f"`{config}`", *(task.headline[key] for key in (main, *others))], rows)


if __name__ == "__main__":
    print_markdown(
        [
            "Config",
            "Split",
            "Stories",
            "Books",
            "Input tokens",
            "Turns",
            "Masked or asked",
            "Tokens a turn",
            "Characters",
        ],
        [statistics(config, split) for config, spec in DialStory.CONFIGS.items() for split in spec.splits],
    )
    for name in DialStory.CONFIGS:
        baselines(name)

"""`longfic standard`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

import longfic
from longfic.cli import flags
from longfic.cli.notes import resumable
from longfic.cli.printing import note_counts, percent, print_dry_runs, print_json, print_table
from longfic.models.specs import ModelSettings
from longfic.progress import note

if TYPE_CHECKING:
    from longfic.runs.lengths import StandardResult


@flags.with_model_settings
def standard(
    model: Annotated[str, Option(help="hf:NAME_OR_PATH, openai:NAME or a baseline.")],
    lengths: Annotated[str | None, Option(help="Some of 8k,16k,32k,64k,128k,256k. Default: all.")] = None,
    limit: Annotated[int | None, Option(help="A random sample of so many questions a length.")] = None,
    books: flags.BooksFlag = None,
    seed: Annotated[int, Option(help="Another seed gives a fresh edition, with other answers.")] = 0,
    context: flags.ContextFlag = None,
    answer_by: flags.AnswerByFlag = None,
    model_option: flags.ModelOptionsFlag = None,
    out: flags.OutFlag = None,
    dry_run: flags.DryRunFlag = False,
    yes: flags.YesFlag = False,
    as_json: flags.JsonFlag = False,
    jobs: flags.JobsFlag = None,
    cluster: flags.ClusterFlag = None,
    *,
    settings: ModelSettings,
) -> None:
    """The standard evaluation: questions that only reading answers, on texts of 8k to 256k tokens."""
    folder = out or flags.RUNS
    with resumable(folder):
        found = longfic.standard(
            model=model,
            lengths=lengths,
            limit=limit,
            books=flags.read_books(books),
            seed=seed,
            context=context,
            answer_by=answer_by,
            model_option=flags.read_pairs(model_option),
            out=folder,
            dry_run=dry_run,
            yes=yes or flags.ask_to_go_on,
            jobs=jobs,
            cluster=cluster,
            **vars(settings),
        )
    if isinstance(found, list):
        return print_dry_runs(found, as_json=as_json)
    print_json(found.to_dict()) if as_json else _print_standard(found)
    note_counts(list(found.results.values()))
    note(f"Predictions are in {folder}.")


def _print_standard(found: "StandardResult") -> None:
    from longfic.runs.asking import label

    scores, first = found.scores, next(iter(found.results.values()))
    rows: list[list[object]] = []
    for length, result in found.results.items():
        main, levels = result.score, (percent(result.scores.get(f"accuracy_level_{level}")) for level in (1, 2))
        rows.append(
            [length, len(result.records), percent(main.value), f"{percent(main.low)}-{percent(main.high)}", *levels]
        )
    rows += [[length, "", "not run", "", "", ""] for length in found.not_run]
    title = f"{label(first)}, data version {first.setup['data']}, in per cent"
    print_table(title, ["length", "n", "accuracy", "95% CI", "level 1", "level 2"], rows)
    print(f"Chance: {percent(found.chance)}")
    if scores["accuracy"] is None:
        print("Headline: none, since it needs every length from 8k to 128k")
    else:
        interval = f"{percent(scores['ci_low'])}-{percent(scores['ci_high'])}"
        print(f"Headline, the mean over 8k to 128k: {percent(scores['accuracy'])} ({interval})")
    if effective := found.effective_length_text:
        print(f"Effective length: {effective}")
    else:
        print("Effective length: none, since it needs a score at 8k that is clearly above chance")
    print(found.signature)

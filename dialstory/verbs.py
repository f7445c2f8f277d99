"""`longfic dialstory VERB`."""

import json
import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from longfic.cli import flags
from longfic.cli.printing import print_json, print_table
from longfic.errors import LongficError
from longfic.progress import note
from longfic.wording import amount

app = typer.Typer()


@app.command()
def turns(
    file: Annotated[str, Argument(help="A text, Markdown, HTML or EPUB file, a cast, a catalog id or `sample`.")],
    confidence: Annotated[
        float | None, Option(help="Name a speaker only if so likely, from 0 to 1.", show_default="0.8")
    ] = None,
    encoding: flags.EncodingFlag = None,
) -> None:
    """Print a text's turns as JSON Lines: start, end, text, speaker (null if unsure) and type."""
    from dialstory.labelling.speakers import CONFIDENCE
    from dialstory.labelling.turns import spoken_turns
    from longfic.books.selection import select

    if confidence is not None and not 0 <= confidence <= 1:
        raise LongficError(f"--confidence must be from 0 to 1, not {confidence}.")
    books = select([file])
    if len(books) > 1:
        raise LongficError(f"{file} holds {len(books)} books. Name one.")
    found = list(spoken_turns(books[0], CONFIDENCE if confidence is None else confidence, encoding))
    for turn in found:
        print(json.dumps(turn, ensure_ascii=False))
    note(f"{amount(len(found), 'turn')}, {sum(turn['speaker'] is not None for turn in found):,} with a speaker.")


@app.command()
def train(
    out: Annotated[Path, Argument(help="The folder for the model. Run the same command again to resume.")],
    config: Annotated[str, Option(help="DialSpk or DialSpk-zh.")] = "DialSpk",
    encoder: Annotated[
        str | None, Option(help="A pretrained encoder, from the Hub or a folder.", show_default="a MiniLM")
    ] = None,
    characters: Annotated[bool, Option(help="Pool each candidate's mentions into a character representation.")] = True,
    books: flags.BooksFlag = None,
    limit: Annotated[int | None, Option(help="Train on a random sample of so many stories.")] = None,
    epochs: Annotated[int, Option(min=1, help="Passes over the training stories, with the encoder left out.")] = 12,
    encoder_stories: Annotated[int, Option(min=0, help="Then fine-tune the encoder too, on so many stories.")] = 320,
    bf16: Annotated[bool, Option("--bf16", help="Compute in bfloat16, which recent GPUs and CPUs do faster.")] = False,
    seed: flags.SeedFlag = 0,
) -> None:
    """Fine-tune a speaker model on `train`, and keep its best checkpoint on `validation`."""
    from dialstory.builder import DialStory
    from dialstory.learned import training
    from dialstory.task import SpeakerTask
    from longfic.registry import pick
    from longfic.runs.task import sample

    config = pick("config with speakers", config, training.ENCODERS)
    if limit is not None and limit < 1:
        raise LongficError(f"`limit=` must be 1 or more, not {limit}.")
    chosen = DialStory(config, flags.read_books(books))
    stories = sample(SpeakerTask(config), list(chosen.rows("train")), limit)
    if not stories:
        raise chosen.no_rows("train")
    validation = list(chosen.rows("validation")) or list(DialStory(config).rows("validation"))
    recipe = training.Recipe(
        config, encoder or training.ENCODERS[config], characters, epochs, encoder_stories, seed, bf16
    )
    best = training.train(out, recipe, stories, validation)
    step = f"step {best['step']:,} of the {'second' if best['in_context'] else 'first'} stage"
    print(f"Saved {step}, with a validation DAC of {100 * best['validation_dac']:.1f}, in {out}.")
    note(f"To score it: longfic run dialstory --config {config} --model {shlex.quote(str(out))}")


@app.command()
def sheet(
    out: Annotated[Path, Argument(help="The CSV file to write. Give each checker a copy.")],
    config: Annotated[str, Option(help="DialSpk or DialSpk-zh.")] = "DialSpk",
    books: flags.BooksFlag = None,
    split: Annotated[str, Option(help="The split to check.")] = "test",
    limit: Annotated[int | None, Option(help="A random sample of so many stories.")] = None,
    seed: flags.SeedFlag = 0,
    option: flags.OptionsFlag = None,
) -> None:
    """Export stories as a sheet on which people name each asked turn's speaker."""
    from dialstory.benchmark import BENCHMARK
    from dialstory.sheet import items_of, write_items
    from longfic.registry import pick
    from longfic.runs.questions import open_questions

    config = pick("config with speakers", config, ("DialSpk", "DialSpk-zh"))
    options = {"seed": seed, **flags.read_pairs(option)}
    rows = open_questions(BENCHMARK, config, split, flags.read_books(books), options, limit).rows
    items = list(items_of(rows))
    write_items(out, items)
    note(f"Wrote {amount(len(items), 'turn')} of {amount(len(rows), 'story', 'stories')} to {out}.")
    note("In `speaker`, checkers give a candidate's letter or name, or `other`. Then: longfic dialstory agree SHEET...")


@app.command()
def agree(
    sheets: Annotated[
        list[str], Argument(help="One for each checker. Join a checker's rounds with commas: ann.csv,ann-2.csv.")
    ],
    again: Annotated[Path | None, Option(help="Write the disputed turns to this sheet, to label again.")] = None,
    out: Annotated[
        Path | None, Option(help="Once all agree, write the speakers to this CSV file, for `longfic score`.")
    ] = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Read checkers' sheets, report kappa, and list the turns that they disagree on."""
    from dialstory import sheet as checking
    from longfic.books.selection import split_names

    items = checking.read_checkers([[Path(name) for name in split_names(rounds) or [rounds]] for rounds in sheets])
    result, disputed = checking.agreement(items), [item for item in items if not item.is_settled]
    if as_json:
        listed = [{"id": item.id, "turn": item.turn, "answers": item.said} for item in disputed]
        print_json({**result.to_dict(), "checkers": sheets, "disagreements": listed})
    else:
        if disputed:
            rows = ([item.id, item.turn[:40], *item.said] for item in disputed)
            print_table("To label again", ["id", "turn", *sheets], rows, text_columns=len(sheets) + 2)
        kappa = "undefined" if result.kappa is None else f"{result.kappa:.3f}"
        interval = "" if result.ci_low is None else f" (95% CI {result.ci_low:.3f} to {result.ci_high:.3f})"
        name = "Cohen's" if len(sheets) == 2 else "Fleiss'"
        agreed = f"{len(items) - len(disputed):,} of {amount(len(items), 'turn')}"
        print(f"{name} kappa {kappa}{interval}. All agree on {agreed}.")
    for warning in result.warnings:
        note(warning)
    if again and disputed:
        checking.write_items(again, disputed)
        note(f"Wrote {amount(len(disputed), 'turn')} to {again}. Give each checker a copy.")
    if out and disputed:
        raise LongficError(
            f"{out} was not written, because the checkers have {amount(len(disputed), 'turn')} still to label again."
        )
    if out:
        checking.write_speakers(out, items)
        note(f"Wrote the agreed speakers to {out}.")

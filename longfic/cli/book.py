"""`longfic book`."""

import json
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from longfic.cli.flags import EncodingFlag
from longfic.errors import LongficError
from longfic.progress import note
from longfic.wording import amount

if TYPE_CHECKING:
    from longfic.books.reading.ownfiles import Reading


def book(
    file: Annotated[str, Argument(help="A text, Markdown, HTML or EPUB file, a catalog id or `sample`.")],
    chapters: Annotated[bool, Option("--chapters", help="List the chapters instead of the text.")] = False,
    left_out: Annotated[bool, Option("--left-out", help="Print the paragraphs that were cut instead.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the facts and the chapters as one JSON object.")] = False,
    keep: Annotated[str | None, Option(help="Keep only these chapters, as in 3-20, 3- or 1,4-9; or all.")] = None,
    language: Annotated[str | None, Option(help="The book's language, such as fr.")] = None,
    encoding: EncodingFlag = None,
    whole: Annotated[bool | None, Option(help="Keep the front and back matter.", show_default=False)] = None,
    save: Annotated[
        bool, Option("--save", help="Write these settings to STEM.book.toml, for every later use of the book.")
    ] = False,
) -> None:
    """Show a book's clean text or its chapters, and what was left out."""
    from longfic.books.reading.opening import file_of, open_book
    from longfic.books.reading.settings import Settings, save_settings

    settings, path = Settings(keep, language, encoding, whole), file_of(file)
    if left_out and (chapters or as_json):
        raise LongficError("--left-out cannot go with --chapters or --json.")
    if save and not (path and settings.given()):
        raise LongficError("--save needs a file of your own, and --keep, --language, --encoding or --whole.")
    reading = open_book(file, settings)
    if path and save:
        note(f"Saved in {save_settings(path, settings)}.")
    _describe(reading)
    if as_json:
        print(json.dumps(_facts(reading), ensure_ascii=False))
    elif left_out:
        for paragraph in reading.cut:
            print(f"[{paragraph.cut}] {paragraph.text}")
    elif chapters or save:
        for each in _chapters(reading):
            print(f"{each['number']:>4}  {each['characters']:>9,} characters  {each['title'] or '(no title)'}")
    else:
        print(reading.book.text)


def _describe(reading: "Reading") -> None:
    read = reading.book
    by = f", by {read.author}" if read.author else ""
    size = f"{amount(len(read.chapters), 'chapter')}, {amount(len(read.text), 'character')}"
    note(f"{read.title}{by} ({read.language}): {size}.")
    for kind, characters in reading.left_out.items():
        note(f"Left out {kind}" + (f" ({amount(characters, 'character')})." if characters else "."))


def _chapters(reading: "Reading") -> list[dict[str, object]]:
    chapters = reading.book.chapters
    return [
        {"number": number, "title": each.title, "start": each.start, "characters": each.end - each.start}
        for number, each in zip(reading.numbers or range(1, len(chapters) + 1), chapters, strict=True)
    ]


def _facts(reading: "Reading") -> dict[str, object]:
    facts = {name: getattr(reading.book, name) for name in ("id", "title", "author", "language")}
    return facts | {"characters": len(reading.book.text), "chapters": _chapters(reading), "left_out": reading.left_out}

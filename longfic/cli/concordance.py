"""`longfic concordance`."""

from typing import Annotated

from typer import Argument, Option

from longfic.cli.flags import EncodingFlag
from longfic.errors import LongficError


def concordance(
    book: Annotated[str, Argument(help="A catalog id, `sample` or a file.")],
    queries: Annotated[list[str], Argument(help="Each is a cue, or several joined by +, as in ferry+flood.")],
    width: Annotated[int, Option(min=0, help="Characters to show on either side.")] = 200,
    most: Annotated[int, Option(min=1, help="Passages to show for each query.")] = 5,
    encoding: EncodingFlag = None,
) -> None:
    """Show the passages where cue words meet, closest first, to confirm a fact against the book."""
    from longfic.books.passages.cues import REACH, explain_miss, meetings
    from longfic.books.reading.opening import read_book

    text = read_book(book, encoding=encoding).text
    for query in queries:
        if not (cues := [cue.strip() for cue in query.split("+") if cue.strip()]):
            raise LongficError(f"The query {query!r} has no cue.")
        # Meetings overlap, so each stretch of the book shows its closest one.
        places = list({span.start // REACH: span for span in reversed(meetings(text, cues))}.values())
        places.sort(key=lambda span: (span.end - span.start, span.start))
        print(f"{query}: {f'{len(places):,} found' if places else explain_miss(text, cues)}")
        for start, end in places[:most]:
            print(f"  [{start / len(text):.1%}] {' '.join(text[max(start - width, 0) : end + width].split())}")

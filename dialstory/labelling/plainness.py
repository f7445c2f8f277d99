"""World of Plainness (Chen et al. 2019): windows of 21 sentences, each around one quotation whose speaker is labelled.

The windows overlap, also across the corpus's own splits, so they are joined into stretches of the novel, and those are
split anew. The novel is in copyright.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dialstory.labelling.corpora import Labelled, Quotation, cast_member, read_corpus_file
from longfic.books.book import Book, Chapter, Span
from longfic.books.characters.casts import Cast
from longfic.files.digests import draw

PLAINNESS = "plainness"
_QUOTATION = 10  # The labelled sentence's place in its window.
_LEAST_OVERLAP = 12  # Characters. A short sentence such as 他说： stands in many places.


class _Window(NamedTuple):
    sentences: tuple[str, ...]
    speaker: str


class _Stretch(NamedTuple):
    sentences: list[str]
    speakers: dict[int, set[str]]  # For each labelled sentence. The corpus gives a few of them two.


def read_plainness() -> Labelled:
    """The stretches as one book's chapters. The corpus has no paragraphs, so one is begun for each speech."""
    files = (read_corpus_file(PLAINNESS, PLAINNESS, f"{name}_unsplit") for name in ("train", "dev", "test"))
    text, chapters, quotations = "", [], []
    for sentences, speakers in _disjoint(_stretches([window for file in files for window in _windows(file)])):
        start = len(text)
        for number, sentence in enumerate(sentences):
            if number and (sentence[0] == "“" or sentence[-1] == "：") and text[-1] not in "：，":
                text += "\n\n"
            if len(speakers.get(number, ())) == 1:
                quotations.append(Quotation((Span(len(text), len(text) + len(sentence)),), *speakers[number]))
            text += sentence
        text += "\n\n"
        chapters.append(Chapter("", start, len(text)))
    book = Book(PLAINNESS, "平凡的世界", text.rstrip(), "路遥", "zh", tuple(chapters))
    return Labelled(book, tuple(quotations), _cast())


def plainness_split(book: Book, offset: int) -> str:
    """A stretch is in one split whole, so no window is in both. Three stretches in five are for testing."""
    start = max(chapter.start for chapter in book.chapters if chapter.start <= offset)
    return "test" if draw(5, PLAINNESS, start) < 3 else "validation"


def _windows(file: str) -> Iterator[_Window]:
    for block in file.strip().split("\n\n"):
        _, *sentences, speaker, _, _ = block.splitlines()
        yield _Window(tuple(sentences), speaker.removeprefix("Speaker: "))


def _stretches(windows: list[_Window]) -> Iterator[_Stretch]:
    """Chains of windows that overlap."""
    speakers: dict[tuple[str, ...], set[str]] = {}
    for labelled in windows:
        speakers.setdefault(labelled.sentences, set()).add(labelled.speaker)
    by_opening = {window[:size]: window for window in speakers for size in range(1, len(window))}
    following = {}
    for window in speakers:
        for step in range(1, len(window)):
            if window[step:] in by_opening and len("".join(window[step:])) >= _LEAST_OVERLAP:
                following[window] = step, by_opening[window[step:]]
                break
    followers = {window for _, window in following.values()}
    for window in (window for window in speakers if window not in followers):
        sentences, labels = list(window), {_QUOTATION: speakers[window]}
        while window in following:
            step, window = following.pop(window)
            sentences += window[-step:]
            labels[len(sentences) - len(window) + _QUOTATION] = speakers[window]
        yield _Stretch(sentences, labels)


def _disjoint(stretches: Iterable[_Stretch]) -> Iterator[_Stretch]:
    """Where the corpus's windows disagree, two chains hold the same passage. The shorter is left out."""
    seen: set[str] = set()
    for stretch in sorted(stretches, key=lambda stretch: -len(stretch.sentences)):
        own = {sentence for sentence in stretch.sentences if len(sentence) >= _LEAST_OVERLAP}
        if seen.isdisjoint(own):
            seen |= own
            yield stretch


def _cast() -> Cast:
    """Each line of the name list is 1 for a man or 0 for a woman, then the name and its aliases."""
    lines = (line.split() for line in read_corpus_file(PLAINNESS, PLAINNESS, "name_list").splitlines())
    members = (cast_member(name, name, aliases, "male" if male == "1" else "female") for male, name, *aliases in lines)
    return Cast(PLAINNESS, "World of Plainness", (), {member.id: member for member in members})

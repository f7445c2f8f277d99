"""Finding the paragraphs of a text file, however its lines were laid out."""

from collections.abc import Iterator
from itertools import pairwise

from longfic.books.reading.headings import is_heading
from longfic.books.reading.paragraphs import blocks, ends_sentence, is_chinese_heading, is_unspaced, unwrap

# No one wraps text wider than this.
_MAX_WRAP_CHARACTERS = 200
# If blocks are longer on average, empty lines part chapters or scenes, not paragraphs.
_MAX_MEAN_BLOCK_LINES = 20


def is_wrapped(text: str) -> bool:
    """Whether most line breaks fall inside sentences. If not, each line is a paragraph."""
    inner = [line.strip() for block in blocks(text) for line in block.rstrip().split("\n")[:-1]]
    broken = sum(len(line) for line in inner if len(line) <= _MAX_WRAP_CHARACTERS and not ends_sentence(line))
    return broken * 2 > sum(map(len, inner))


def plain_paragraphs(text: str) -> list[str]:
    unspaced = is_unspaced(text)
    if not is_wrapped(text):
        return [unwrap(line, unspaced=unspaced) for line in text.split("\n") if line.strip()]
    runs = [[line.expandtabs() for line in block.split("\n") if line.strip()] for block in blocks(text)]
    lengths = sorted(len(line.strip()) for lines in runs for line in lines)
    width = lengths[len(lengths) * 49 // 50]
    indented = any(_indent(lines[0]) > _indent(lines[1]) for lines in runs if len(lines) > 1)
    solid = len(lengths) > _MAX_MEAN_BLOCK_LINES * len(runs) or (len(runs) == 1 and not indented)
    return [unwrap("\n".join(piece), unspaced=unspaced) for lines in runs for piece in _split(lines, width, solid)]


def _split(lines: list[str], width: int, solid: bool) -> Iterator[list[str]]:
    margin = min(map(_indent, lines))
    piece = [lines[0]]
    for before, line in pairwise(lines):
        # Wrapping would have put the next word on the line before, had it belonged there.
        is_short = len(before.rstrip()) + len(line.split()[0][:12]) < width - 1
        opens = _indent(line) > margin or (solid and is_short)
        at_heading = is_heading(line.strip())
        stands_alone = len(piece) == 1 and is_short and (solid or at_heading or is_heading(before.strip()))
        is_chinese_break = is_chinese_heading(line) or is_chinese_heading(before)
        if stands_alone or is_chinese_break or (ends_sentence(before) and (opens or at_heading)):
            yield piece
            piece = []
        piece.append(line)
    yield piece


def _indent(line: str) -> int:
    # One space is more often a slip than an indent.
    lead = line[: len(line) - len(line.lstrip())]
    return 0 if lead == " " else len(lead)

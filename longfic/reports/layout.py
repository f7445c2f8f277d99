"""Fitting a table to the page: long words wrap, and a table with many columns goes on in further blocks."""

from collections.abc import Callable

from longfic.reports.tables import Table

# In characters of the page's tables. page.html.jinja sets the same widths.
_PAGE, _LONG_WORD, _BAR, _PADDING = 124, 14, 20, 2
_SPARE = 8  # For the rows' names, which would otherwise wrap at every word.


def is_long(text: str) -> bool:
    """Whether it has a word that the page may break."""
    return _longest_word(text) > _LONG_WORD


def blocks(table: Table, cell: Callable[[object, bool], str]) -> list[list[str]]:
    """The columns of each block. Every block repeats the first column, which names the rows."""

    def width(column: str) -> int:
        cells = (cell(record.get(column), column in table.percents) for record in table.records)
        return min(max(map(_longest_word, (column, *cells))), _LONG_WORD) + _PADDING

    first, *others = table.columns
    room = _PAGE - width(first) - _SPARE
    found, used = [[first]], 0
    for column in others:
        needed = width(column) + (_BAR if column == table.bar else 0)
        if used + needed > room:
            found.append([first])
            used = 0
        found[-1].append(column)
        used += needed
    return found


def _longest_word(text: str) -> int:
    return max(map(len, text.split()), default=0)

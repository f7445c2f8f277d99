"""Putting new names into a text, and following offsets through the change."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from longfic.books.book import Span
from longfic.books.passages.cues import WORD_END

_ROMAN = re.compile(r"M{0,3}(CM|CD|D?C{0,3})(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})")
_LINE_BREAK = r"(?:-\s+)?"


def plain(text: str) -> str:
    """Without accents."""
    return text if text.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


def plural(name: str) -> str:
    return name + ("es" if name.endswith(("s", "x", "z", "ch", "sh")) else "s")


@dataclass(frozen=True)
class Replaced:
    text: str
    _old: list[Span]
    _new: list[Span]

    def move(self, span: Span) -> Span:
        """Where a span of the old text lies now. A name that it cuts through is taken in whole."""
        return Span(self._offset(span.start, 0), self._offset(span.end, 1))

    def _offset(self, offset: int, side: int) -> int:
        before = bisect_right(self._old, (offset, 0)) - 1
        if before < 0:
            return offset
        old, new = self._old[before], self._new[before]
        return new[side] if offset < old.end else offset + new.end - old.end


class Replacer:
    """Covers possessives, family plurals, CAPITALS, _italics_, dropped accents and names broken over lines.

    `ordinary` has the book's lower-case words, to tell "Does" from the plural of Doe.
    """

    def __init__(self, table: Mapping[str, str], ordinary: Collection[str] = ()) -> None:
        plurals = {
            plural(old): plural(new)
            for old, new in table.items()
            if plural(old).lower() not in ordinary or old.lower() in ordinary
        }
        forms: dict[str, str] = {}
        for old, new in [*table.items(), *plurals.items()]:
            forms.setdefault(old, new)
        for old, new in list(forms.items()):
            for spelling in (old, plain(old), re.sub(r"\bSt\. ", "St ", old)):
                # "de Bourgh" opens a sentence as "De Bourgh", and "De Bracy" may stand as "de Bracy".
                particle = re.sub(r"^(?:D[aeiu]|V[ao]n|L[ae])(?= )|^D(?=['’])", lambda m: m[0].lower(), spelling)
                for form in (spelling, spelling[0].upper() + spelling[1:], particle):
                    forms.setdefault(form, new)
                if not _ROMAN.fullmatch(spelling.upper()):
                    forms.setdefault(spelling.upper(), new.upper())
                    forms.setdefault(re.sub("^(MA?C)", lambda m: m[0].title(), spelling.upper()), new.upper())
        self._forms = {_squeezed(old): new for old, new in reversed(forms.items())}
        # Opening with literals, not a look-behind, lets the engine skip ahead to a capital.
        branches = "|".join(map(_pattern, sorted(forms, key=len, reverse=True))) or "(?!)"
        self._pattern = re.compile(f"(?:{branches}){WORD_END}(?!['’]t{WORD_END})")

    def __call__(self, text: str) -> str:
        return self.replace(text).text

    def replace(self, text: str) -> Replaced:
        pieces: list[str] = []
        old: list[Span] = []
        new: list[Span] = []
        done = shift = 0
        for match in self._pattern.finditer(text):
            start, end = match.span()
            if text[start - 1 : start].isalnum():
                continue
            name = self._forms[_squeezed(match[0])]
            pieces += [text[done:start], name]
            old.append(Span(start, end))
            new.append(Span(start + shift, start + shift + len(name)))
            done, shift = end, shift + len(name) - (end - start)
        return Replaced("".join([*pieces, text[done:]]), old, new)


def _pattern(form: str) -> str:
    letters = (_LINE_BREAK.join("['’]" if c in "'’" else re.escape(c) for c in word) for word in form.split())
    return r"\s+".join(letters).replace(rf"{_LINE_BREAK}\-{_LINE_BREAK}", r"-\s*")


def _squeezed(form: str) -> str:
    return re.sub(r"[\s-]+", "", form).replace("’", "'")

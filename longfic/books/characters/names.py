"""Where a text in a script with capitals has proper names, and what the words around them show."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from longfic.books.book import Span
from longfic.books.characters.lexicon import (
    NAME_GENDERS,
    NOUN_GENDERS,
    PRONOUN_GENDERS,
    SPEECH_VERBS,
    TITLE_GENDERS,
    USUAL_TITLES,
    any_of,
    words,
)
from longfic.books.characters.speech import Turn

_STOP, _PARTICLES, _HUMAN_VERBS = words("words", "stop"), words("words", "particles"), words("verbs", "human")
_VERBS = SPEECH_VERBS | _HUMAN_VERBS
_BREAKS = _STOP | {"Esq", "Esquire"}
_DOING = words("verbs", "doing")
# These open a name, whatever stands before them.
_OPENING_TITLES = frozenset("Mr Mrs Miss Sir Lady Dr Rev Captain Colonel Detective Inspector Uncle Aunt".split())
_INTRODUCED = re.compile(r"(?:\bname(?: is| was|['’]s|d)|\bI(?: am|['’]m)|\bsigned),? [\"“‘']?$")
_DEAD = re.compile(r",? (?:late of|deceased|who (?:had )?died)")
_VESSELS = frozenset({"ship", "schooner", "brig", "barque", "sloop", "yacht", "steamer", "frigate", "aboard"})
_ABOARD = ("the _", "The _", "board the ")  # A ship's name is in italics, as a newspaper's is.
_PLACE_PREPOSITIONS = frozenset({"in", "at", "into", "near", "through", "across"})
_ABBREVIATIONS = frozenset({"Mr", "Mrs", "Ms", "Dr", "St", "Mme", "Mlle", "Capt", "Col", "Rev", "Prof"})
_GAP = r"(?:[ \u00a0]+|[ ]*\n[ ]*)"
_WORD = (
    rf"(?:{any_of(_ABBREVIATIONS)}\.|[A-HJ-Z]\.(?= [A-Z])"
    r"|(?:[dOD]['’](?=[A-Z]))?[A-ZÀ-ÞĀ-Ž][^\W\d_]*(?:-(?:the-)?[A-Z][^\W\d_]+)*)"
)
_RUN = re.compile(rf"(?<![^\W_]){_WORD}(?:{_GAP}(?:{any_of(_PARTICLES)}{_GAP}){{0,2}}{_WORD}){{0,6}}")
_BEFORE = re.compile(r"([^\W\d_]*)([\W_]*)$")
_AFTER = re.compile(r"(['’]\w+)?_?\s*(?:\w+ly\s+)?(\w*)")
_NEXT_PRONOUN = re.compile(rf"\b(?:(?i:{any_of(frozenset(PRONOUN_GENDERS))})\b|(?<=[a-z,] )[A-Z][a-z])|[“\"\n]")


class Form(NamedTuple):
    """One way to name somebody, whatever its spelling: Mr. + (John, Knightley)."""

    title: str
    words: tuple[str, ...]


@dataclass
class Usage:
    spans: list[Span] = field(default_factory=list)
    tags: list[int] = field(default_factory=list)  # Where it stands in a speech tag.
    # How many mentions show each sign. `_record` says what the signs are.
    signs: Counter[str] = field(default_factory=Counter)


def find_names(text: str, turns: Sequence[Turn]) -> dict[Form, Usage]:
    runs = [(list(_words(text, match)), _is_mid_sentence(text, match.start())) for match in _RUN.finditer(text)]
    lower = Counter(re.findall(r"\b[a-zß-ÿ]+", text))
    capital = Counter(word for run, mid in runs for word, _ in run[0 if mid else 1 :])
    seen = {word for run, _ in runs for word, _ in run}
    starts = [turn.start for turn in turns]
    names: dict[Form, Usage] = {}
    for run, mid in runs:
        # Capitals throughout are a heading or a shout, unless the book has the word as a name.
        run = [(word.title() if word.isupper() and word.title() in seen else word, span) for word, span in run]
        opener = run[0][0]
        if not mid and not (opener in TITLE_GENDERS and len(run) > 1):
            common = lower[opener.lower()]
            if len(run) > 1:
                plain = not common and (capital[run[1][0]] < 8 or opener in NAME_GENDERS)
            else:
                plain = not common and _word_after(text, run[0][1].end) in _VERBS
            if not plain and capital[opener] * (8 if len(run) == 1 else 2) <= common:
                run = run[1:]
        for form, span in _forms(run):
            if (
                form.words
                and form.words[0] not in _ABBREVIATIONS - {"St"}
                and text[span.end : span.end + 2] not in ("'t", "’t")
            ):
                at = bisect_right(starts, span.start) - 1
                _record(names.setdefault(form, Usage()), text, span, at >= 0 and span.start < turns[at].end)
    for form, usage in names.items():  # Ice, or Surely Clutch.
        is_ordinary = not form.title and lower[form.words[0].lower()] > capital[form.words[0]]
        usage.signs["ordinary"] = len(usage.spans) if is_ordinary else 0
        usage.signs["lower case"] = lower[form.words[0].lower()]
    return names


def _words(text: str, run: re.Match[str]) -> Iterator[tuple[str, Span]]:
    offset = run.start()
    for word in re.finditer(r"\S+", run[0]):
        yield word[0].rstrip("."), Span(offset + word.start(), offset + word.end())


def _is_mid_sentence(text: str, start: int) -> bool:
    before = text[max(start - 4, 0) : start].rstrip("_")
    return before[-1:].isspace() and "\n\n" not in before and (before.rstrip()[-1:].isalpha() or before[-2:-1] in ",;")


def _word_after(text: str, end: int) -> str:
    match = _AFTER.match(text, end)
    return match[2] if match and not match[1] else ""


def _forms(run: list[tuple[str, Span]]) -> Iterator[tuple[Form, Span]]:
    """A run of capitalised words may hold several names: "Then Emma", "told Harriet Mr. Elton had gone"."""
    part: list[tuple[str, Span]] = []
    for word, span in [*run, ("I", Span(0, 0))]:
        named = any(earlier not in TITLE_GENDERS for earlier, _ in part)
        breaks = word in _BREAKS or (word.isupper() and len(word) > 1) or (not part and word in ("V", "X"))
        if breaks or (named and word in _OPENING_TITLES):
            while part and (part[-1][0] in _PARTICLES or len(part[-1][0]) == 1):
                part.pop()
            if part:
                yield _form([word for word, _ in part]), Span(part[0][1].start, part[-1][1].end)
            part = []
        if not breaks and (part or word not in _PARTICLES):
            part.append((word, span))


def _form(parts: list[str]) -> Form:
    title = ""
    while len(parts) > 1 and parts[0] in TITLE_GENDERS:
        title, parts = title or USUAL_TITLES.get(parts[0], parts[0]), parts[1:]
    return Form(title, tuple(part for part in parts if len(part) > 1 and part not in _PARTICLES))


def _record(usage: Usage, text: str, span: Span, in_speech: bool) -> None:
    """Count what the words around one mention show."""
    usage.spans.append(span)
    lead = _BEFORE.search(text[max(span.start - 14, 0) : span.start])
    before, gap = (lead[1].lower(), lead[2].strip()) if lead else ("", "")
    after = _word_after(text, span.end)
    signs = usage.signs
    if not gap and before in ("the", "a", "an"):
        signs["article"] += 1
        verb = text[max(span.start - 24, 0) : span.start].split()[-2:-1]
        before = verb[0] if verb else ""
        signs["within"] += before in _PLACE_PREPOSITIONS or before in ("on", "to")  # In the Neverland.
    elif not gap and before in _PLACE_PREPOSITIONS and text[span.end : span.end + 1] not in "'’":
        signs["place"] += 1
    elif not gap and before in ("to", "from", "of") and text[span.end : span.end + 1] not in "'’":
        signs["direction"] += 1
    signs["vessel"] += before in _VESSELS or text.endswith(_ABOARD, 0, span.start)
    signs["child"] += before in ("young", "little", "son", "daughter") and gap in ("", ",")
    signs["narrated"] += not in_speech
    signs["owns"] += text[span.end : span.end + 2] in ("'s", "’s")
    signs["does"] += after in _DOING or after.endswith("ed") or text.startswith(", who", span.end)
    # "The late Henry Garnet" and "as Adam Smith says" are not in the scene.
    signs["absent"] += (not gap and before in ("late", "as")) or _DEAD.match(text, span.end) is not None
    if before in ("is", "was", "s", "named", "am", "m", "signed"):
        signs["introduced"] += _INTRODUCED.search(text[max(span.start - 14, 0) : span.start]) is not None
    if not gap and before in NOUN_GENDERS:  # His wife Lavinia.
        signs[NOUN_GENDERS[before]] += 3
    if in_speech:
        signs["addressed"] += gap == "," and text[span.end : span.end + 1] in ".,?!"
    if not in_speech and (after in SPEECH_VERBS or (not gap and before in SPEECH_VERBS and before != "called")):
        signs["speaks"] += 1
        usage.tags.append(span.start)
    elif after in _VERBS:
        signs["acts"] += 1
    elif gap in ("", ",") and before not in ("and", "but", "when", "that", "as", "while"):
        return  # After an object, a pronoun is more often somebody else.
    pronoun = _NEXT_PRONOUN.search(text, span.end, span.end + 120)
    if pronoun and pronoun[0].lower() in PRONOUN_GENDERS and pronoun[0] != "him":
        signs[PRONOUN_GENDERS[pronoun[0].lower()]] += 1

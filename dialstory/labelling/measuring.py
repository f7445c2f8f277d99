"""The turn finder, the character finder and the labeller, counted against people's labels."""

import re
from collections import Counter
from collections.abc import Sequence

from dialstory.labelling.corpora import Labelled, matching_turn
from dialstory.labelling.speakers import CONFIDENCE, attribute
from longfic.books.book import Span
from longfic.books.characters.entities import Entity
from longfic.books.characters.speech import find_turns

# A turn matches a labelled span if they share this much of all that either covers.
_OVERLAP = 0.8


def count_turns(labelled: Labelled) -> Counter[str]:
    """Labelled spans, turns found, and matches between them. A span over several paragraphs counts in each."""
    text, turns = labelled.book.text, find_turns(labelled.book)
    spans = {
        _bare(text, start + part.start(), start + part.end())
        for quotation in labelled.quotations
        for start, end in quotation.spans
        for part in re.finditer(r"[^\n]*\w[^\n]*", text[start:end])
    }
    matched = set()
    for span in spans:
        if (at := matching_turn(turns, span)) is not None:
            turn = _bare(text, turns[at].start, turns[at].end)
            shared = min(span.end, turn.end) - max(span.start, turn.start)
            if shared >= _OVERLAP * (max(span.end, turn.end) - min(span.start, turn.start)):
                matched.add(at)
    return Counter(labelled=len(spans), found=len(turns), matched=len(matched))


def _bare(text: str, start: int, end: int) -> Span:
    """From the first letter to the last, since PDNC is not consistent about the marks."""
    letters = re.compile(r"[^\W_](?:.*[^\W_])?").search(text, start, end)
    return Span(*letters.span()) if letters else Span(start, end)


def identify(labelled: Labelled, characters: Sequence[Entity]) -> list[str | None]:
    """Whom in the corpus's cast each found character is: the owner of most of its mentions, by name alone."""
    members = labelled.cast.characters.values() if labelled.cast else ()
    owners = {_plain(alias): one.id for one in members for alias in one.aliases}
    owners |= {_plain(one.name): one.id for one in members}
    identities = []
    for character in characters:
        names = (_plain(labelled.book.text[start:end]) for start, end in character.mentions)
        votes = Counter(owners[name] for name in names if name in owners)
        identities.append(votes.most_common(1)[0][0] if votes else None)
    return identities


def _plain(name: str) -> str:
    return " ".join(name.casefold().replace(".", " ").split()).removeprefix("the ")


def count_characters(labelled: Labelled) -> Counter[str]:
    """How many leading characters are found as a character of their own, and with the right gender."""
    characters = labelled.found
    found = dict(reversed(list(zip(identify(labelled, characters), characters, strict=True))))
    counts = Counter(leading=len(labelled.leading))
    for member in labelled.cast.characters.values() if labelled.cast else ():
        if member.id in labelled.leading and member.id in found:
            counts["found"] += 1
            counts["gendered"] += member.gender != "unknown"
            counts["right gender"] += member.gender != "unknown" and member.gender == found[member.id].gender
    return counts


def count_speakers(labelled: Labelled, confidence: float = CONFIDENCE) -> Counter[tuple[str, str]]:
    """From bare text: quotations, those labelled and those labelled rightly, for `all` and for each kind."""
    turns, characters = find_turns(labelled.book), labelled.found
    attributions = attribute(labelled.book, characters, confidence=confidence)
    identities = identify(labelled, characters)
    counts: Counter[tuple[str, str]] = Counter()
    for quotation in labelled.quotations:
        at = matching_turn(turns, quotation.spans[0])
        speaker = None if at is None else attributions[at].speaker
        right = speaker is not None and (
            identities[speaker] == quotation.speaker
            if labelled.cast
            else _bears(characters[speaker], quotation.speaker)
        )
        for kind in {"all", quotation.kind} - {""}:
            counts.update({(kind, "quotations"): 1, (kind, "labelled"): speaker is not None, (kind, "right"): right})
    return counts


def _bears(character: Entity, name: str) -> bool:
    """Whether a corpus's name for a speaker is one of the character's."""
    return _plain(name) in {_plain(form) for form in (character.name, *character.aliases)}

"""Who may have spoken each utterance, and the evidence for each as numbers.

Every array has a row an utterance and a column a candidate. Column 0 is "somebody else", who is never a label.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dialstory.labelling.tags import NOBODY, Narration, Tag
from dialstory.labelling.utterances import Utterance, find_utterances
from longfic.books.book import Book
from longfic.books.characters.entities import Entity, is_chinese
from longfic.books.characters.speech import find_turns

CANDIDATES = 14
_EMPTY = -2
_GENDERS = {"unknown": 0, "female": 1, "male": -1}
# Characters of narration between two utterances that still leave them one conversation.
_PAUSE = 1500
Features = dict[str, np.ndarray]


@dataclass(frozen=True)
class Evidence:
    utterances: list[Utterance]
    candidates: np.ndarray
    features: Features
    links: dict[str, np.ndarray]  # For each kind of neighbour, its row, or -1.
    present: np.ndarray  # False where a row has fewer candidates than columns.

    def with_neighbours(self, beliefs: np.ndarray) -> Features:
        """The features, and how likely each candidate is to have spoken each neighbour: the evidence of turn-taking."""
        features = dict(self.features)
        cells = np.append(beliefs, 0)
        for name, places in self._places.items():
            belief = cells[places]
            features[f"spoke {name}"] = belief
            features[f"surely spoke {name}"] = belief * belief * belief
        return features

    @cached_property
    def _places(self) -> dict[str, np.ndarray]:
        """For each kind of neighbour, the flat index of the same candidate in the neighbour's row, or -1."""
        places = {}
        for name, rows in self.links.items():
            own = np.flatnonzero(rows >= 0)
            row, ours, theirs = np.nonzero(self.candidates[own, :, None] == self.candidates[rows[own], None, :])
            places[name] = np.full(self.candidates.shape, -1)
            places[name][own[row], ours] = rows[own[row]] * CANDIDATES + theirs
        return places


def gather(book: Book, characters: Sequence[Entity], narrator: int | None = None) -> Evidence:
    turns = find_turns(book)
    narration = Narration(book.text, characters)
    utterances = find_utterances(book, turns, narration)
    spoken = np.zeros(len(book.text) + 1, bool)
    for turn in turns:
        spoken[turn.start : turn.end] = True
    narrated = [(span.start, who) for span, who in narration.mentions if not spoken[span.start]]
    links = _links(book, utterances)
    narrator = _narrator(utterances, narrated, characters) if narrator is None else narrator
    for one in utterances:
        one.tag, one.before, one.after, one.above = (
            tag._replace(kind="name", speaker=narrator) if tag.kind == "self" and narrator != NOBODY else tag
            for tag in (one.tag, one.before, one.after, one.above)
        )
    candidates = np.array(list(_candidates(utterances, narrated)), int).reshape(-1, CANDIDATES)
    genders = np.array([*(_GENDERS[one.gender] for one in characters), 0, 0])[candidates]
    features = _from_tags(utterances, candidates, genders)
    features |= _from_address(utterances, candidates, links)
    features |= _from_presence(book.text, utterances, candidates, genders, narrated)
    features["narrator"] = (candidates == narrator) & (candidates >= 0)
    return Evidence(utterances, candidates, features, links, candidates != _EMPTY)


def _narrator(utterances: list[Utterance], narrated: list[tuple[int, int]], characters: Sequence[Entity]) -> int:
    """Who says "I": the one whom others address around "I said", and whom the narration hardly names."""
    own = [row for row, one in enumerate(utterances) if one.tag.kind == "self"]
    if len(own) < max(3, len(utterances) / 100):
        return NOBODY
    told = Counter(who for _, who in narrated)
    around = (utterances[near] for row in own for near in (row - 1, row + 1) if 0 <= near < len(utterances))
    called = Counter(who for one in around for who in one.addressed if told[who] < len(characters[who].mentions) / 4)
    return next((who for who, count in called.most_common(1) if count > 1), NOBODY)


def _links(book: Book, utterances: list[Utterance]) -> dict[str, np.ndarray]:
    """Speakers alternate by paragraph, so neighbours are counted in those. A chapter's start ends a conversation."""
    count = len(utterances)
    rows = np.arange(count)
    paragraph = np.array([one.paragraph for one in utterances], int)
    start, end = (np.array([getattr(one, edge) for one in utterances], int) for edge in ("start", "end"))
    chapter = np.searchsorted([chapter.start for chapter in book.chapters], start, "right")
    continued = np.array([one.continued for one in utterances], bool)
    direct = np.array([one.tag.direct for one in utterances], bool)
    joined = (paragraph == np.roll(paragraph, 1)) & (rows > 0)
    if is_chinese(book.text):  # A whole conversation may stand in one paragraph, with a tag before each turn.
        joined &= np.array([one.tag == Tag() for one in utterances], bool)
    opens = ~(joined | continued) | (rows == 0)
    move = np.cumsum(opens) - 1
    first = np.flatnonzero(opens)
    last = np.append(first[1:], count)[: len(first)] - 1
    broken = np.cumsum(opens & ((chapter != np.roll(chapter, 1)) | (start - np.roll(end, 1) > _PAUSE)))
    paused = np.cumsum(opens & (paragraph - np.roll(paragraph, 1) > 1))
    links = {
        "earlier in the paragraph": np.where(joined & ~direct, rows - 1, -1),
        "earlier in the paragraph, though tagged": np.where(joined & direct, rows - 1, -1),
        "later in the paragraph": np.where(np.roll(joined, -1), rows + 1, -1),
        "what this continues": np.where(continued, rows - 1, -1),
        "what continues this": np.where(np.roll(continued, -1) & (rows < count - 1), rows + 1, -1),
    }
    for step in (-4, -3, -2, -1, 1, 2, 3, 4):
        inside = (move + step >= 0) & (move + step < len(first))
        other = (last if step < 0 else first)[np.clip(move + step, 0, max(len(first) - 1, 0))]
        linked = inside & (broken[other] == broken)
        links[f"{step:+}"] = np.where(linked & (paused[other] == paused), other, -1)
        links[f"{step:+} past narration"] = np.where(linked & (paused[other] != paused), other, -1)
    return links


def _recent(events: Iterable[tuple[int, int]], limits: Iterable[int], size: int) -> Iterator[list[int]]:
    """At each limit, the last few different characters of the events before it."""
    latest: list[int] = []
    pending = iter(events)
    event = next(pending, None)
    for limit in limits:
        while event and event[0] < limit:
            latest = [event[1], *(who for who in latest if who != event[1])][:size]
            event = next(pending, None)
        yield latest


def _candidates(utterances: list[Utterance], narrated: list[tuple[int, int]]) -> Iterator[list[int]]:
    tagged = [(row, one.tag.speaker) for row, one in enumerate(utterances) if one.tag.kind == "name"]
    rows = range(len(utterances))
    told = _recent(narrated, (one.start for one in utterances), 8)
    spoke = _recent(tagged, rows, 4)
    will_speak = list(_recent([(-row, who) for row, who in reversed(tagged)], (-row for row in reversed(rows)), 3))
    for row, one, named, earlier, later in zip(rows, utterances, told, spoke, reversed(will_speak), strict=True):
        own = (tag.speaker for tag in (one.tag, one.before, one.after, one.above))
        called = (who for near in utterances[max(row - 3, 0) : row + 4] for who in near.addressed)
        chosen = list(dict.fromkeys([NOBODY, *own, *named[:3], *earlier, *later, *called, *named]))[:CANDIDATES]
        yield chosen + [_EMPTY] * (CANDIDATES - len(chosen))


def _column(values: Iterable[object]) -> np.ndarray:
    return np.array(list(values)).reshape(-1, 1)


def _from_tags(utterances: list[Utterance], candidates: np.ndarray, genders: np.ndarray) -> Features:
    other = candidates == NOBODY
    features = {"somebody else": other}
    places: dict[str, list[Tag]] = {
        "tag": [one.tag if one.tag.direct else Tag() for one in utterances],
        "loose tag": [Tag() if one.tag.direct else one.tag for one in utterances],
        "sentence before": [one.before for one in utterances],
        "sentence after": [one.after for one in utterances],
        "paragraph above": [one.above for one in utterances],
    }
    for place, tags in places.items():
        agreement = genders * _column(_GENDERS[tag.gender] for tag in tags)
        features[f"{place}: named"] = (candidates == _column(tag.speaker for tag in tags)) & ~other
        features[f"{place}: same gender"] = agreement > 0
        features[f"{place}: other gender"] = agreement < 0
        if place.endswith("tag"):
            for kind in ("noun", "relative", "self"):
                tagged = _column(tag.kind == kind for tag in tags).astype(bool)
                features[f"{place}: {kind}, somebody else"] = other & tagged
            trades = _column(tag.kind == "noun" and tag.gender == "unknown" for tag in tags).astype(bool)
            features[f"{place}: noun without gender, somebody else"] = other & trades
    return features


def _from_address(utterances: list[Utterance], candidates: np.ndarray, links: dict[str, np.ndarray]) -> Features:
    def among(lists: list[list[int]]) -> np.ndarray:
        return np.array([[*dict.fromkeys(whos), -3, -3, -3][:3] for whos in lists], int).reshape(-1, 3)

    addressed, named = among([one.addressed for one in utterances]), among([one.named for one in utterances])
    features = {
        "addressed in it": (candidates[:, :, None] == addressed[:, None, :]).any(2),
        "named in it": (candidates[:, :, None] == named[:, None, :]).any(2),
    }
    for step in ("-3", "-2", "-1", "+1", "+2", "+3"):
        rows = np.maximum(links[step], links[f"{step} past narration"])
        for verb, whos in (("addressed", addressed), ("named", named)):
            found = (candidates[:, :, None] == whos[rows][:, None, :]).any(2)
            features[f"{verb} in {step}"] = found & (rows >= 0)[:, None]
    return features


def _from_presence(
    text: str, utterances: list[Utterance], candidates: np.ndarray, genders: np.ndarray, narrated: list[tuple[int, int]]
) -> Features:
    """Who is on the scene: how near and how often the narration names each candidate, or tags them as a speaker."""
    stride = 4 * len(text) + 100_000
    start = _column(one.start for one in utterances).astype(int)
    here = candidates * stride + start
    # A name that opens a sentence or a clause is its subject, and so a likely antecedent.
    subjects = [(at, who) for at, who in narrated if not text[max(at - 2, 0) : at].rstrip()[-1:].isalpha()]
    events = {
        "narrated": narrated,
        "subject": subjects,
        "tagged": [(one.start, one.tag.speaker) for one in utterances if one.tag.kind == "name"],
        "addressed": [(one.start, who) for one in utterances for who in one.addressed],
    }
    pronoun = _column(_GENDERS[one.tag.gender] * (one.tag.kind == "pronoun") for one in utterances)
    fits = (candidates >= 0) & (genders * pronoun >= 0)
    features = {}
    for name, found in events.items():
        keys = np.array(sorted([-4 * stride, *(who * stride + at for at, who in found), 2**62]))
        at = np.searchsorted(keys, here)
        back, ahead = here - keys[at - 1], keys[np.searchsorted(keys, here, "right")] - here
        for side, distance in (("before", back), ("after", ahead)):
            nearness = np.where(candidates >= 0, np.log(20_000 / np.minimum(distance + 50, 20_000)) / 6, 0)
            features[f"{name} {side}"] = nearness
            features[f"{name} {side}, for a pronoun"] = nearness * fits * (pronoun != 0)
        last = fits & (back == np.where(fits, back, 2**62).min(1, keepdims=True)) & (back < 20_000)
        features[f"last {name}"] = last
        features[f"last {name}, for a pronoun"] = last & (pronoun != 0)
        for reach in (1500, 8000):
            count = np.searchsorted(keys, here + reach) - np.searchsorted(keys, here - reach)
            features[f"{name} within {reach}"] = np.log1p(count) / 2
    return features

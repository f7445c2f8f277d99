"""A scene as tables of numbers: its utterances, the pairs of them, and the events from which a character is followed.

An event is a place that may bear on who speaks: a turn's start or end, a paragraph, a sentence of narration, a name,
or a word such as "she" or "the girl". In every table candidate 0 is "somebody else".
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dialstory.labelling.speakers import believe
from dialstory.labelling.tags import NO_TAG, NOBODY
from dialstory.labelling.utterances import Utterance
from dialstory.learned.ranker import Passes
from dialstory.learned.scenes import Scene
from longfic.books.characters.lexicon import NOUN_GENDERS, PRONOUN_GENDERS

Tables = dict[str, np.ndarray]

_SIGNS = {"unknown": 0, "female": 1, "male": -1}
_TAGS = ("none", "name", "pronoun", "self", "relative", "noun")
_EVENTS = ("opening", "closing", "paragraph", "sentence", "name", "pronoun", "self", "noun")
_CALLS = {"sir": "male", "madam": "female", "madame": "female", "ma'am": "female", "ma’am": "female", "miss": "female"}
_CALLS |= {"papa": "male", "mamma": "female", "monsieur": "male", "mademoiselle": "female"}
_WORDS = (
    {word: ("noun", gender) for word, gender in (NOUN_GENDERS | _CALLS).items()}
    | {word: ("pronoun", gender) for word, gender in (PRONOUN_GENDERS | {"他": "male", "她": "female"}).items()}
    | dict.fromkeys(("i", "me", "my", "我"), ("self", "unknown"))
)
_WORD = re.compile("[A-Za-z]+(?:['’]am)?|[他她我](?![們们])")
_SENTENCE = re.compile(r"(?<=[.!?] )[A-Z]|(?<=[。．！？])\w")
_TAG_WORDS = re.compile(r"\b(?:the|his|her|my|their) (?:(?:old|young|little) )?[\w-]+", re.IGNORECASE)
_TAG_REACH = 45
_LEAST_BELIEF = 1e-3


class _Event(NamedTuple):
    at: int
    kind: str
    gender: str = "unknown"
    who: int = NOBODY


def tables(scene: Scene, passes: Passes) -> Tables:
    return {
        "evidence": _evidence(scene, passes),
        "utterances": _utterances(scene),
        "pairs": _pairs(scene),
        **_events(scene),
    }


def event_count(scene: Scene) -> int:
    return 2 * len(scene.evidence.utterances) + len(_narrated_events(scene))


def _evidence(scene: Scene, passes: Passes) -> np.ndarray:
    """Utterance, candidate, feature. The first feature is the ranker's log-probability."""
    evidence = scene.evidence
    beliefs = believe(evidence, passes)
    found = np.stack([beliefs, beliefs, *evidence.features.values()], 2, dtype=np.float32)
    table = np.zeros((len(found), len(scene.aliases) + 1, found.shape[2]), np.float32)
    rows, columns = np.nonzero(evidence.candidates >= NOBODY)
    table[rows, evidence.candidates[rows, columns] + 1] = found[rows, columns]
    table[..., 0] = np.log(table[..., 0] + _LEAST_BELIEF)
    people = np.array([[0] * 6, *_people(scene)], np.float32)
    return np.concatenate([table, np.broadcast_to(people, (len(table), *people.shape))], 2)


def _people(scene: Scene) -> Iterator[list[float]]:
    """Each candidate's gender, and how often they are narrated, spoken of, addressed and tagged."""
    utterances, spoken = scene.evidence.utterances, scene.spoken
    for who, (spans, gender) in enumerate(zip(scene.mentions, scene.genders, strict=True)):
        counts = (
            sum(not spoken[span.start] for span in spans),
            sum(who in one.named for one in utterances),
            sum(who in one.addressed for one in utterances),
            sum(who == one.tag.speaker for one in utterances),
        )
        yield [gender == "female", gender == "male", *np.log1p(counts)]


def _utterances(scene: Scene) -> np.ndarray:
    utterances = scene.evidence.utterances
    told = np.log1p(sum(one.tag.kind == "self" for one in utterances))
    return np.array(
        [
            [
                *(one.tag.kind == kind for kind in _TAGS),
                *(tag.kind == kind for tag in (one.before, one.after, one.above) for kind in _TAGS[1:4]),
                one.tag.direct,
                *(_SIGNS[tag.gender] for tag in (one.tag, one.before, one.after, one.above)),
                one.continued,
                bool(one.addressed),
                scene.text[one.end - 1] in "?？",
                np.log(one.end - one.start) / 4,
                told,
            ]
            for one in utterances
        ],
        np.float32,
    )


def _pairs(scene: Scene) -> np.ndarray:
    """For each two utterances: how they are neighbours, how far apart they are, and whether their tags agree."""
    utterances = scene.evidence.utterances
    rows = np.arange(len(utterances))
    nouns = [_tag_noun(scene, one) for one in utterances]
    noun = np.array([nouns.index(words) if words else -1 for words in nouns])
    tags = [next((tag for tag in (one.tag, one.before, one.after) if tag != NO_TAG), NO_TAG) for one in utterances]
    sign = np.array([_SIGNS[tag.gender if tag.speaker == NOBODY else scene.genders[tag.speaker]] for tag in tags])
    own = np.array([tag.kind == "self" for tag in tags])
    apart = np.array([one.paragraph for one in utterances])
    apart = apart - apart[:, None]
    return np.stack(
        [
            *(rows == linked[:, None] for linked in scene.evidence.links.values()),
            (noun == noun[:, None]) & (noun >= 0),
            sign * sign[:, None] > 0,
            sign * sign[:, None] < 0,
            own & own[:, None],
            own != own[:, None],
            apart % 2,
            apart > 0,
            np.log1p(abs(apart)) / 2,
        ],
        2,
        dtype=np.float32,
    )


def _tag_noun(scene: Scene, one: Utterance) -> str:
    """What a tag such as "said the doctor" calls the speaker."""
    end = scene.turns[one.turns[0]].end
    found = one.tag.kind in ("noun", "relative") and _TAG_WORDS.search(scene.text, end, end + _TAG_REACH)
    return found[0].lower() if found else ""


def _narrated_events(scene: Scene) -> list[_Event]:
    """The events other than the ends of turns."""
    text, spoken, events = scene.text, scene.spoken, []
    named = np.zeros(len(text), bool)
    for who, spans in enumerate(scene.mentions):
        for start, end in spans:
            events.append(_Event(start, "name", scene.genders[who], who))
            named[start:end] = True
    for word in _WORD.finditer(text):
        kind, gender = _WORDS.get(word[0].lower(), ("", ""))
        if kind and not named[word.start()] and (kind == "noun" or not spoken[word.start()]):
            events.append(_Event(word.start(), kind, gender))
    taken = {event.at for event in events}
    starts = (match.start() for match in _SENTENCE.finditer(text))
    events += [_Event(at, "sentence") for at in starts if not (spoken[at] or named[at] or at in taken)]
    return events + [_Event(start, "paragraph") for start, _ in scene.book.paragraphs]


def _events(scene: Scene) -> Tables:
    spoken, turns = scene.spoken, scene.turns
    edges = [
        (_Event(one.start, "opening"), _Event(turns[one.turns[0]].end, "closing")) for one in scene.evidence.utterances
    ]
    events = [*(event for pair in edges for event in pair), *_narrated_events(scene)]
    events.sort(key=lambda event: (event.at, event.kind != "paragraph", event.kind != "opening"))
    at, who = np.array([event.at for event in events]), np.array([event.who for event in events])
    sign, kind = np.array([(_SIGNS[event.gender], _EVENTS.index(event.kind)) for event in events]).T
    plain = [spoken[at], sign > 0, sign < 0, np.log1p(np.diff(at, prepend=0)) / 4]
    owners = (who == np.arange(NOBODY, len(scene.aliases))[:, None]) & (who != NOBODY)
    signs = np.array([0, *(_SIGNS[gender] for gender in scene.genders)])[:, None]
    unknown = (signs == 0) * sign  # What the event would say of a candidate whose gender is not known.
    roles = [owners, owners & spoken[at], sign * signs > 0, sign * signs < 0, unknown > 0, unknown < 0]
    return {
        "event_offsets": at,
        "events": np.column_stack([np.eye(len(_EVENTS))[kind], *plain]).astype(np.float32),
        "roles": np.stack(roles, 2, dtype=np.float32),
        "edges": np.array([[events.index(event) for event in pair] for pair in edges]),
    }

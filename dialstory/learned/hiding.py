"""Hard examples with sure labels: a training story with some of its speech tags hidden.

The automatic labels are those that tags and turn-taking make plain. With the name gone from a tag, its turn and the
turns around it keep their labels, and must be worked out from the rest of the story.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random

from dialstory.labelling.tags import NOBODY
from dialstory.labelling.utterances import Utterance
from dialstory.learned.scenes import Scene
from longfic.books.book import Span
from longfic.books.characters.entities import is_chinese
from longfic.books.renaming.replacing import Edit, apply_edits
from longfic.runs.task import Row

# An offset in or just before a turn, to its speaker: an index into the candidates, or NOBODY for somebody else.
Labels = Mapping[int, int]

_MOST_HIDDEN = 0.8  # A story hides a random share of its tags, up to this.
_DELETED = 0.55  # The share of hidden tags that are deleted.
_PRONOUN = 0.8  # The share of the others that get a pronoun, and not a noun.
_SUBJECTS = 0.6  # A name that opens a sentence is hidden less often than a tag, by this factor.
_NARRATED = 0.15  # The share of stories in which a speaker becomes the narrator.
_ASKED = 0.6  # The share of labelled turns that are marked as asked.
_BEFORE_VERB = re.compile(r" (?!and )[a-z]|[^\x00-\u2fff的和、]")
_BEFORE_OBJECT = re.compile(r"\b(?:to|at|with|for|of|on|upon|by|from|towards?) $")
_STOP = re.compile(r"(?<!\b[A-Z])(?<!\bMr)(?<!\bMrs)(?<!\bDr)(?<!\bSt)[.!?。．！？]")
_EPITHETS = re.compile(r"(?:\b(?i:the|poor|old|little|young|good|his|her|my|their|friend|aunt|uncle|cousin) )*$")
_PRONOUNS = {"female": ("she", "她"), "male": ("he", "他")}
_NOUNS = {
    "female": ("the lady", "the girl", "the woman", "the old lady", "the young lady", "the other", "his companion"),
    "male": ("the man", "the young man", "the gentleman", "the old man", "the doctor", "the other", "her companion"),
    "unknown": ("the other", "the stranger", "the visitor", "his friend"),
}


@dataclass(frozen=True)
class Lesson:
    """A training story, with the speakers of its asked turns and of all that a tag names."""

    scene: Scene
    labels: Labels
    genders: Sequence[str]  # As its book's training stories tell them, which is more than the scene does.


def lessons(rows: Iterable[Row]) -> list[Lesson]:
    read = [(row["book_id"], scene := Scene.of(row), _labels(scene, row["speakers"])) for row in rows]
    votes: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for book, scene, labels in read:
        for one in scene.evidence.utterances:
            if one.start in labels and one.tag.kind == "pronoun" and one.tag.direct:
                for name in scene.aliases[labels[one.start]]:
                    votes[book, name][one.tag.gender] += 1

    def gender(book: str, names: Sequence[str], own: str) -> str:
        told = sum((votes[book, name] for name in names), Counter[str]())
        return told.most_common(1)[0][0] if told and own == "unknown" else own

    return [
        Lesson(scene, labels, list(map(partial(gender, book), scene.aliases, scene.genders)))
        for book, scene, labels in read
        if labels
    ]


def _labels(scene: Scene, speakers: Sequence[int]) -> Labels:
    utterances = scene.evidence.utterances
    labels = {one.start: one.tag.speaker for one in utterances if one.tag.direct and one.tag.kind == "name"}
    for mark, speaker in zip(scene.asked, speakers, strict=True):
        if (at := scene.utterance_at(mark)) is not None:
            labels[utterances[at].start] = speaker
    return labels


def harder(lesson: Lesson, chance: Random) -> tuple[Scene, Labels]:
    """The lesson's scene with some of its names hidden, and its labels moved to match."""
    scene, labels, edits = lesson.scene, lesson.labels, [Edit(0, 0, "")]
    for edit in sorted(_edits(lesson, chance), key=lambda edit: edit.start):
        if edit.start >= edits[-1].end:
            edits.append(edit)
    text = apply_edits(scene.text, edits).text
    # Candidates are people whom the story names, so one whose last mention is gone becomes somebody else.
    kept = [who for who, spans in enumerate(Scene(text, scene.aliases, (), ()).mentions) if spans]
    if not kept:
        text, edits, kept = scene.text, [], list(range(len(scene.aliases)))
    moved = {
        at + sum(len(new) - (end - start) for start, end, new in edits if end <= at): (
            kept.index(who) if who in kept else NOBODY
        )
        for at, who in labels.items()
    }
    asked = [at for at, who in moved.items() if who != NOBODY and chance.random() < _ASKED]
    return Scene(text, [scene.aliases[who] for who in kept], [scene.genders[who] for who in kept], asked), moved


def _edits(lesson: Lesson, chance: Random) -> Iterator[Edit]:
    """Changes that may overlap. Of two that start together, the earlier is meant."""
    scene, share = lesson.scene, chance.uniform(0, _MOST_HIDDEN)
    narrator = _narrator(lesson, chance) if chance.random() < _NARRATED else NOBODY
    for one in scene.evidence.utterances:
        if one.tag.direct and one.tag.kind == "name" and chance.random() < share:
            yield from _hidden(lesson, one, one.tag.speaker == narrator or chance.random() < _DELETED, chance)
    for who, spans in enumerate(scene.mentions):
        told = [span for span in spans if not scene.spoken[span.start]]
        if who == narrator:
            yield from (_as_narrator(scene.text, span) for span in told)
        elif lesson.genders[who] != "unknown":
            for span in told[1:]:
                is_subject = _opens(scene.text, span.start) and _BEFORE_VERB.match(scene.text, span.end)
                if is_subject and chance.random() < share * _SUBJECTS:
                    yield from _reworded(scene.text, span, lesson.genders[who], True, chance)


def _narrator(lesson: Lesson, chance: Random) -> int:
    """A speaker whose name can become "I", because nobody is "I" yet and no tag of theirs has a pronoun."""
    utterances = lesson.scene.evidence.utterances
    if any(one.tag.kind == "self" for one in utterances):
        return NOBODY
    renamed = {lesson.labels.get(one.start) for one in utterances if one.tag.kind not in ("name", "none")}
    speakers = sorted(set(lesson.labels.values()) - renamed)
    addressed = [who for who in speakers if any(who in one.addressed for one in utterances)]
    return chance.choice(addressed or speakers or [NOBODY])


def _as_narrator(text: str, name: Span) -> Edit:
    if is_chinese(text):
        return Edit(*name, "我")
    if text.startswith(("'s", "’s"), name.end):
        return Edit(name.start, name.end + 2, "my")
    return Edit(*name, "me" if _BEFORE_OBJECT.search(text, max(name.start - 9, 0), name.start) else "I")


def _opens(text: str, at: int) -> bool:
    return text[:at].rstrip(" ")[-1:] in ".\n。"


def _hidden(lesson: Lesson, one: Utterance, delete: bool, chance: Random) -> list[Edit]:
    """The change that hides an utterance's tag, if the tag's name is in the narration beside its turn."""
    scene = lesson.scene
    turns, paragraph = scene.turns, scene.book.paragraphs[one.paragraph]
    turn = turns[one.turns[0]]
    before = Span(max([paragraph.start, *(it.end + 1 for it in turns if it.end < turn.start)]), turn.start - 1)
    after = Span(turn.end + 1, min([paragraph.end, *(it.start - 1 for it in turns if it.start > turn.end)]))
    text, chinese = scene.text, is_chinese(scene.text)
    lead = Span(max([before.start, *(stop.end() for stop in _STOP.finditer(text, *before))]), before.end)
    stop = _STOP.search(text, *after)
    tail = Span(after.start, stop.end() if stop else after.end)
    names = [
        (place, span)
        for place in ((lead, tail) if chinese else (tail, lead))
        for span in scene.mentions[one.tag.speaker]
        if place.start <= span.start < place.end
    ]
    if not names:
        return []
    place, name = names[0]
    if not delete:
        return _reworded(text, name, lesson.genders[one.tag.speaker], chance.random() < _PRONOUN, chance)
    if place is lead:  # Chinese runs a conversation together while it has tags, and gives untagged turns a line each.
        return [Edit(*lead, "" if lead.start == paragraph.start else "\n\n" if chinese else " ")]
    splits = after.end < paragraph.end and not text[tail.end : after.end].strip()
    last = text[turn.end - 1]
    last = {",": ".", "，": "。"}.get(last, last) if stop or not splits else last
    if splits:  # The halves of the speech are joined.
        return [Edit(turn.end - 1, after.end + 1, last if chinese else f"{last} ")]
    return [Edit(turn.end - 1, tail.end, last + text[turn.end : tail.start])]


def _reworded(text: str, name: Span, gender: str, as_pronoun: bool, chance: Random) -> list[Edit]:
    if as_pronoun and gender == "unknown":
        return []
    if is_chinese(text):
        return [Edit(*name, _PRONOUNS[gender][1] if gender != "unknown" else "那人")]
    epithets = _EPITHETS.search(text, max(name.start - 30, 0), name.start)
    start = epithets.start() if epithets else name.start
    words = _PRONOUNS[gender][0] if as_pronoun else chance.choice(_NOUNS[gender])
    return [Edit(start, name.end, words.capitalize() if _opens(text, start) else words)]

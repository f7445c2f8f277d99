"""Descriptions drafted by a model, each from one passage, and kept only if they pass the check."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from gandalf.check import wording_problems
from gandalf.descriptions import describe, names_in
from longfic.books.book import Span
from longfic.books.characters.casts import Cast, Character, Fact
from longfic.books.passages.cues import WORD_END, WORD_START, find_passage, phrase_pattern
from longfic.books.passages.retrieval import passages, words
from longfic.files.cache import cache_dir
from longfic.files.digests import digest
from longfic.files.journal import open_journal
from longfic.models.protocols import GenerationRequest, Generator
from longfic.progress import progress

_TRIES = 3  # Passages asked about, for each character and level.
_REPLY_TOKENS = 40
_CUES = 3
_LEVEL_1 = (
    "In one phrase, say something from this passage that tells {name} apart from every other character. "
    'Start with "the" and use no name, as in: the ferryman who loses his boat in the flood\n{name} is'
)
_LEVEL_2 = (
    "In one phrase, say from this passage what {name} is or does to {other}. "
    'Start with "the", end with "{other}" and use no other name, as in: the cousin who lends a horse to {other}\n'
    "{name} is"
)


@dataclass(frozen=True)
class _Ask:
    subject: Character
    other: Character | None
    passage: Span


def add_descriptions(cast: Cast, text: str, model: Generator) -> tuple[Cast, Counter[str]]:
    """The cast with what the model wrote, and how many of its replies met each fate."""
    mentions = {key: cast.mentions(each, text) for key, each in cast.characters.items()}
    asks = list(_asks(cast, text, mentions))
    requests = [_request(ask, text) for ask in asks]
    frequencies = Counter(words(text))
    fates: Counter[str] = Counter()
    cast = replace(cast, label_source="model-labelled")
    for ask, reply in zip(asks, _replies(model, requests), strict=True):
        subject = cast.characters[ask.subject.id]
        if len(subject.level_2) >= 2 if ask.other else subject.level_1:
            fates["not needed"] += 1
            continue
        fact = Fact(_phrase(reply, ask), _cues(text, ask.passage, frequencies))
        subject = replace(subject, level_2=(*subject.level_2, fact)) if ask.other else replace(subject, level_1=(fact,))
        trial = replace(cast, characters=cast.characters | {subject.id: subject})
        found = find_passage(text, fact.cues, mentions[subject.id]) if len(fact.cues) > 1 else None
        fault = _fault(trial, subject, fact) or ("" if found and _overlap(found, ask.passage) else "no evidence")
        fates[fault or "kept"] += 1
        cast = cast if fault else trial
    return cast, fates


def _asks(cast: Cast, text: str, mentions: Mapping[str, Sequence[Span]]) -> Iterator[_Ask]:
    spans = passages(text)
    starts = [span.start for span in spans]
    named = {key: Counter(bisect_right(starts, each.start) - 1 for each in found) for key, found in mentions.items()}
    for key, subject in cast.characters.items():
        # A character is most often described on entering, and after that where most often named.
        ranked = list(dict.fromkeys([*sorted(named[key])[:1], *(place for place, _ in named[key].most_common())]))
        yield from (_Ask(subject, None, spans[place]) for place in ranked[:_TRIES])
        shared = {other: named[key] & counts for other, counts in named.items() if other != key}
        for other in sorted(filter(shared.get, shared), key=lambda other: -shared[other].total())[:_TRIES]:
            yield _Ask(subject, cast.characters[other], spans[shared[other].most_common(1)[0][0]])


def _request(ask: _Ask, text: str) -> GenerationRequest:
    question = (_LEVEL_2 if ask.other else _LEVEL_1).format(name=ask.subject.name, other=ask.other and ask.other.name)
    return GenerationRequest(f"{text[ask.passage.start : ask.passage.end]}\n\n", question, _REPLY_TOKENS)


def _replies(model: Generator, requests: Sequence[GenerationRequest]) -> list[str]:
    """Kept in the cache as they come, so that a stopped draft resumes. A refusal is an empty reply."""
    signature = {**model.identity, "requests": digest([repr(request) for request in requests])}
    header = {"format": "longfic-draft", "version": 1, "signature": signature}
    with open_journal(cache_dir("drafts", f"{digest(signature)}.jsonl"), header) as journal:
        left = [index for index in range(len(requests)) if str(index) not in journal.records]
        with progress("Drafting descriptions", len(requests), done=len(journal.records)) as advance:
            for place, reply in model.generate([requests[index] for index in left]):
                # A reply that ran out of tokens is good as far as its last full stop.
                whole = reply.text if reply.status == "ok" else "".join(reply.text.rpartition(".")[:2])
                journal.add({"id": str(left[place]), "text": "" if reply.status == "refused" else whole})
                advance(1)
        return [journal.records[str(index)]["text"] for index in range(len(requests))]


def _phrase(reply: str, ask: _Ask) -> str:
    line = " ".join(reply.strip().partition("\n")[0].split()).strip('"“”*` ')
    line = re.sub(f"^{_any_name(ask.subject)} (?:is|was) ", "", line)
    if ask.other:
        line = re.sub(_any_name(ask.other), f"{{{ask.other.id}}}", line)
    line = re.split(r"[.!?](?:[\s\"”]|$)", line)[0].strip('"“” ')
    return line[:1].lower() + line[1:]


def _any_name(character: Character) -> str:
    forms = sorted({character.name, character.short, *character.aliases}, key=len, reverse=True)
    return f"{WORD_START}(?:{'|'.join(map(phrase_pattern, forms))}){WORD_END}"


def _cues(text: str, passage: Span, frequencies: Counter[str]) -> tuple[str, ...]:
    own = dict.fromkeys(words(text[passage.start : passage.end]))
    return tuple(sorted(own, key=frequencies.__getitem__)[:_CUES])


def _fault(cast: Cast, subject: Character, fact: Fact) -> str:
    if len(fact.text.split()) < 3 or not set(fact.slots) <= cast.characters.keys():
        return "malformed"
    if not any(term in subject.name for term in subject.terms):
        return "name cannot be replaced"
    if "ferryman who loses" in fact.text or "cousin who lends a horse" in fact.text:
        return "copies the example"
    descriptions = describe(cast)
    if any(names_in(each.text, subject) for each in descriptions if each.subject.id == subject.id):
        return "names its subject"
    if any(wording_problems(cast, subject, fact)):
        return "malformed"
    return "repeats another" if len({each.text.lower() for each in descriptions}) < len(descriptions) else ""


def _overlap(one: Span, other: Span) -> bool:
    return one.start < other.end and other.start < one.end

"""Descriptions drafted by a model, each from one passage, and kept only if they pass the check."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from gandalf.check import wording_problems
from gandalf.descriptions import names_in, stated
from longfic.books.book import Span
from longfic.books.characters.casts import Cast, Character, Fact
from longfic.books.passages.cues import WORD_END, WORD_START, find_passage, phrase_pattern
from longfic.books.passages.retrieval import passages, words
from longfic.files.cache import cache_dir
from longfic.files.digests import digest
from longfic.files.journal import open_journal
from longfic.runs import loop
from longfic.runs.language import LanguageSystem
from longfic.runs.prompts import Prompt
from longfic.runs.systems import Item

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


def add_descriptions(cast: Cast, text: str, model: LanguageSystem) -> tuple[Cast, Counter[str]]:
    """The cast with what the model wrote, and how many of its replies were kept, or dropped for each reason."""
    mentions = {key: cast.mentions(each, text) for key, each in cast.characters.items()}
    asks = list(_asks(cast, text, mentions))
    items = [_item(ask, text) for ask in asks]
    frequencies = Counter(words(text))
    outcomes: Counter[str] = Counter()
    cast = replace(cast, label_source="model-labelled")
    for ask, reply in zip(asks, _replies(model, items), strict=True):
        subject = cast.characters[ask.subject.id]
        if len(subject.level_2) >= 2 if ask.other else subject.level_1:
            outcomes["not needed"] += 1
            continue
        fact = Fact(_phrase(reply, ask), _cues(text, ask.passage, frequencies))
        subject = replace(subject, level_2=(*subject.level_2, fact)) if ask.other else replace(subject, level_1=(fact,))
        trial = replace(cast, characters=cast.characters | {subject.id: subject})
        found = find_passage(text, fact.cues, mentions[subject.id]) if len(fact.cues) > 1 else None
        fault = _fault(trial, subject, fact) or ("" if found and _overlap(found, ask.passage) else "no evidence")
        outcomes[fault or "kept"] += 1
        cast = cast if fault else trial
    return cast, outcomes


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


def _item(ask: _Ask, text: str) -> Item:
    question = (_LEVEL_2 if ask.other else _LEVEL_1).format(name=ask.subject.name, other=ask.other and ask.other.name)
    prompt = Prompt(f"{text[ask.passage.start : ask.passage.end]}\n\n{question}", cue="", max_tokens=_REPLY_TOKENS)
    return Item(digest(prompt.text), "", [prompt], name=ask.subject.name)


def _replies(model: LanguageSystem, items: Sequence[Item]) -> list[str]:
    """The model's replies, which are kept in the cache as they come, so that a stopped draft resumes."""
    header = {"format": "longfic-draft", "version": 1, "signature": model.signature(items)}
    with open_journal(cache_dir("drafts", f"{digest(header)}.jsonl"), header) as journal:
        records = loop.ask(model, items, {}, journal, "Drafting descriptions", loop.reply_record)
    # A reply that ran out of tokens is good as far as its last full stop. One that is no answer is empty.
    return [
        each["answer"] if each["status"] == "ok" else "".join(each["answer"].rpartition(".")[:2]) for each in records
    ]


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
    descriptions = stated(cast)
    if any(names_in(each.text, subject) for each in descriptions if each.subject.id == subject.id):
        return "names its subject"
    if any(wording_problems(cast, subject, fact)):
        return "malformed"
    return "repeats another" if len({each.text.lower() for each in descriptions}) < len(descriptions) else ""


def _overlap(one: Span, other: Span) -> bool:
    return one.start < other.end and other.start < one.end

"""What the narration around a turn says of its speaker: "said Emma", "she cried", 宝玉笑道."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from longfic.books.book import Span
from longfic.books.characters.chinese_names import MANNER, SPEECH_VERB
from longfic.books.characters.entities import Entity
from longfic.books.characters.lexicon import NOUN_GENDERS, SPEECH_VERBS, any_of, words

NOBODY = -1
# In a masked passage each name is one private character, which stands for its owner's index.
_BASE = 0xF0000
_NAME = "[\U000f0000-\U0010fffd]"
_VERB = rf"(?:{any_of(SPEECH_VERBS)}|went on|put in|broke (?:in|out)|burst out)\b"
_ANY_VERB = rf"(?:{_VERB}|[a-z]+ed\b|[a-zà-ÿ]{{3,}}(?:a|it)(?=-t-|-il|-elle| {_NAME}))"
_ADVERBS = r"(?:(?:\w+ly|had|would|then|now|again|at last|at length|out|in|only|still|soon|was|kept|often|once) ){0,3}"
_EPITHETS = r"(?:(?i:the|poor|old|little|young|good|his|her|my|their|friend|aunt|uncle|cousin|sister|brother) ){0,3}"
_SUBJECT = (
    rf"(?:{_EPITHETS}(?P<name>{_NAME})(?!['’]s| and {_NAME})|\b(?P<pronoun>[Hh]e|[Ss]he|I|il|elle|er|sie)\b"
    r"|\b(?P<noun>(?i:the|a|an|his|her|my|their|this|that|one|another|some|they|we)\b(?: [\w’'-]+){0,3}%s))"
)
_LEAD = r"[\s,_)—–-]*"
# "said the less courteous Edmund", but not "said the man to Edmund".
_ADJECTIVES = rf"(?:(?:(?!(?:to|at|of|with|for|as|and|in|on|when|from|by|while) )[a-z-]+ ){{1,3}}(?={_NAME}))?"
_CLITIC = r"(?:(?:lui|leur|me|nous|se|le) |[sm]['’])?"  # lui demanda Odon
_VERB_FIRST = re.compile(rf"{_LEAD}{_ADVERBS}{_CLITIC}{_ANY_VERB}(?:-t)?[ -]{_ADVERBS}{_ADJECTIVES}{_SUBJECT % ''}")
_REPLY = re.compile(
    rf"{_LEAD}was (?:(?P<name>{_NAME})['’]s|(?P<pronoun>his|her|my)|(?P<noun>the)) (?:\w+ )?(?:answer|reply)"
)
_SUBJECT_FIRST = re.compile(rf"{_LEAD}{_SUBJECT % '?'} {_ADVERBS}(?P<verb>{_VERB})")
_OPENING = re.compile(rf"{_LEAD}(?:(?i:but|and|then|so|here|now|presently|at last|\w+ly),? )?{_SUBJECT % ''}")
_CLAUSE = re.compile(rf"(?:^|[,;] |\b(?:and|but|when|till|until|while|then|that|which|as) ){_SUBJECT % ''}(?=,| [a-z])")
_SAYS = re.compile(rf"{_SUBJECT % '?'} {_ADVERBS}{_VERB}")
_SPEAKING = re.compile(rf"\b(?:{_VERB}|{any_of(words('verbs', 'participles'))})")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z])")
_PRONOUNS = {"he": "male", "il": "male", "er": "male", "she": "female", "elle": "female", "sie": "female"}
_PRONOUNS |= {"his": "male", "her": "female"}

_CHINESE_CLAUSES = re.compile(r"[^\w\U000f0000-\U0010fffd、]+")
_CHINESE_SUBJECT = re.compile(
    f"(?:只[見见聽听]得?|忽[見见聽听]|[當当]下|[這这][裏裡里時时]|[於于]是|那|[卻却][說说])?"
    f"(?:(?P<name>{_NAME})(?![的等之、和與与]|{_NAME})|(?P<pronoun>[他她我])(?![們们的]))"
)
# A clause that opens so has the subject of the one before.
_CHINESE_SEQUEL = re.compile(
    f"{MANNER}{SPEECH_VERB}|[便又因忙即遂乃才只也就卻却還还再向對对謂谓把將将拉指見见聽听看想走出來来回不笑哭心口連连先方遂忽亦]|一[面邊边]"
)
_CHINESE_VERB = re.compile(f"(?<![聽听知]){SPEECH_VERB}[著着]?$")


class Tag(NamedTuple):
    kind: str = "none"  # name, pronoun, self ("I"), relative ("her mother"), noun or none
    speaker: int = NOBODY
    gender: str = "unknown"
    direct: bool = False  # Its subject stands next to the verb of speech.


NO_TAG = Tag()


class Narration:
    """A book's text with its characters' names marked."""

    def __init__(self, text: str, characters: Sequence[Entity]) -> None:
        self.text = text
        self.mentions = sorted((span, number) for number, one in enumerate(characters) for span in one.mentions)
        self._starts = [span.start for span, _ in self.mentions]

    def masked(self, start: int, end: int) -> str:
        pieces = []
        for span, number in self.within(start, end):
            pieces += [self.text[start : span.start], chr(_BASE + number)]
            start = span.end
        return "".join([*pieces, self.text[start:end]])

    def within(self, start: int, end: int) -> list[tuple[Span, int]]:
        return self.mentions[bisect_left(self._starts, start) : bisect_left(self._starts, end)]


def sentences(masked: str) -> list[str]:
    return _SENTENCE_END.split(masked.strip(" \n\"“”‘’'«»"))


def tag_after(said: str, masked: str) -> Tag:
    """The tag that follows a turn. A turn that ends in "?" or "!" has one as often as a turn that ends in a comma."""
    if match := _SUBJECT_FIRST.match(masked) or _VERB_FIRST.match(masked) or _REPLY.match(masked):
        # After a full stop, "He turned and said:" belongs to what comes next.
        if not said.endswith(".") or masked[:1].islower() or not masked.rstrip().endswith((":", ",")):
            return _tag(match, direct=not said.endswith(".") or masked[:1].islower())
    elif (said.endswith(",") or masked[:1].islower()) and (match := _OPENING.match(masked)):
        return _tag(match, direct=said.endswith(","))
    return NO_TAG


def tag_before(masked: str) -> Tag:
    """The tag in a sentence that leads into a turn."""
    if not masked or (masked[-1] in ".!?" and not _SPEAKING.search(masked[-40:])):
        return NO_TAG
    if match := _VERB_FIRST.match(masked[:1].lower() + masked[1:]):
        return _tag(match, direct=True)
    said = list(_SAYS.finditer(masked[-80:]))
    if said and not said[-1]["noun"]:
        return _tag(said[-1], direct=masked[-1] not in ".!?")
    clauses = [match for match in _CLAUSE.finditer(masked[-300:]) if not match["noun"]]
    return _tag(clauses[-1], direct=False) if clauses else subject(masked)


def subject(sentence: str) -> Tag:
    """Whom a sentence opens with."""
    match = _OPENING.match(sentence) or re.match(f"(?P<name>{_NAME})(?P<pronoun>)(?P<noun>)", sentence)
    return _tag(match, direct=False) if match else NO_TAG


def _tag(match: re.Match[str], direct: bool) -> Tag:
    if match["name"]:
        return Tag("name", ord(match["name"]) - _BASE, direct=direct)
    if match["pronoun"]:
        pronoun = match["pronoun"].lower()
        return (
            Tag("self", direct=direct) if pronoun in ("i", "my") else Tag("pronoun", NOBODY, _PRONOUNS[pronoun], direct)
        )
    genders = (NOUN_GENDERS[word] for word in match["noun"].lower().split() if word in NOUN_GENDERS)
    kind = "relative" if match["noun"].lower().startswith(("his ", "her ", "my ", "their ")) else "noun"
    return Tag(kind, NOBODY, next(genders, "unknown"), direct)


def chinese_tag_before(masked: str) -> Tag:
    """Back from the verb of speech, clause by clause, to the first that has a subject."""
    if not masked.endswith((*"：:﹕", *"道曰")) and not _CHINESE_VERB.search(masked.rstrip("，﹐,")):
        return NO_TAG
    clauses = [clause for clause in _CHINESE_CLAUSES.split(masked[-60:]) if clause]
    for back, clause in enumerate(reversed(clauses[-4:])):
        if match := _CHINESE_SUBJECT.match(clause):
            return _chinese_tag(match, direct=back < 2)
        if not _CHINESE_SEQUEL.match(clause):
            return Tag("noun", direct=True)
    return NO_TAG


def chinese_tag_after(masked: str) -> Tag:
    sentence, stop = re.findall("^([^。．！？：:﹕]*)(.?)", masked)[0]
    match = _CHINESE_SUBJECT.match(sentence)
    if match and stop not in ("：", ":", "﹕") and _CHINESE_VERB.search(_CHINESE_CLAUSES.split(sentence)[0]):
        return _chinese_tag(match, direct=True)
    return NO_TAG


def _chinese_tag(match: re.Match[str], direct: bool) -> Tag:
    if match["name"]:
        return Tag("name", ord(match["name"]) - _BASE, direct=direct)
    if match["pronoun"] == "我":
        return Tag("self", direct=direct)
    return Tag("pronoun", NOBODY, "female" if match["pronoun"] == "她" else "unknown", direct)

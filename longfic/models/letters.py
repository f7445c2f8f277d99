"""Multiple choice for models that only generate: ask for a letter, and read it from the reply."""

import re
import unicodedata
from collections.abc import Sequence
from string import ascii_uppercase

from longfic.errors import LongficError

__all__ = ["letter_question", "parse_letter", "strip_lead_in"]

_BOXED = re.compile(r"\\boxed ?\{(?:\\[a-z]{1,10}\{)?([^{}]{0,200})\}\}?")
_EMPHASISED = re.compile(r"\*\*([A-Z])[.):]?\*\*")
_MARKUP = re.compile(r"</?answer>|\\[()\[\]]|[*_`$#]", re.IGNORECASE)
_DECLARATION = re.compile(
    r"(?P<final>final |最终)?(?:\b(?:answer|(?:correct|best) (?:choice|option|letter))"
    r"(?: (?:is|would be|must be)\b ?:?|[\" ]?[:=])|答案[是为]? ?:?)\s?",
    re.IGNORECASE,
)
# A letter on its own: not in a word, a contraction, "J.K." or "e.g.".
_LETTER = re.compile(r"(?<![A-Za-z0-9À-ɏ])(?<![A-Za-z]['’.-])[A-Za-z](?![A-Za-z0-9À-ɏ]|['’.-][A-Za-z])")
_LEAD_IN = re.compile(r"(?:(?:option|choice|letter) )?[(\[\"'“‘ ]{0,3}", re.IGNORECASE)
_NAMED = re.compile(r"\b(?:option|choice|letter) $", re.IGNORECASE)
_CLOSED = re.compile(r"[)\]\"'”’]?(?:[.:,;!。、]|\n|$| [-–—(])|[)\]]")
_ALTERNATIVE = re.compile(
    r"[)\]\"'”’.]? ?(?:[,/&、或]|,? ?(?:or|and)(?: maybe| perhaps| possibly)? ) ?(?:option )?[(\[\"'“‘]?"
)
_DOUBT = re.compile(
    r"\b(?:not|cannot|neither|nor|never|except|wrong|incorrect|rules? out|ruled out)\b|n['’]t\b|不", re.I
)
_SENTENCE_END = re.compile(r"\n|(?<=\w\w)[.!?。]")
_WRITTEN_LEAD_IN = re.compile(r"\W*(?:the )?answer(?: is\b|:)[:*\s]*", re.I)
# How far around a letter its sentence is read. Keeps the time linear.
_REACH = 300


def letter_question(question: str, choices: Sequence[str]) -> str:
    """The question, its choices lettered from A, and an instruction that ends in "Answer:"."""
    if not 1 <= len(choices) <= len(ascii_uppercase):
        raise LongficError(f"A question answered by letter needs 1 to 26 choices, not {len(choices)}.")
    lines = [f"{letter}. {' '.join(choice.split())}" for letter, choice in zip(ascii_uppercase, choices, strict=False)]
    return "\n".join([question.rstrip(), *lines, "Reply with only the letter of the correct choice.", "Answer:"])


def parse_letter(reply: str, choices: Sequence[str], *, cut_off: bool = False) -> int | None:
    """The index of the choice that a reply gives, or None if it gives none, several, or contradicts itself.

    A declared answer ("The answer is B") outranks letters that are merely discussed, and a final one outranks others.
    A reply that was `cut_off` counts only if it opens with its answer.
    """
    if cut_off and parse_letter(reply.strip().partition("\n")[0][:20], choices) is None:
        return None
    text = _plain(_BOXED.sub(r"\nFinal answer: \1\n", reply))
    names = [_words(_plain(choice)) for choice in choices]
    if (whole := _whole(text, names)) is not None:
        return whole
    declarations = list(_DECLARATION.finditer(text))
    for tier in ([found for found in declarations if found["final"]], declarations):
        declared = set().union(*(_declared(text[found.end() : found.end() + _REACH], names) for found in tier))
        if declared:
            return _only(declared, names)
    return _only(_mentioned(text, names), names)


def strip_lead_in(answer: str) -> str:
    """A short written answer without an opening such as "The answer is". What is left is an ending of the text."""
    lead_in = _WRITTEN_LEAD_IN.match(answer)
    return answer[lead_in.end() :] if lead_in else answer


def _plain(text: str) -> str:
    text = _MARKUP.sub("", _EMPHASISED.sub(r"(\1)", unicodedata.normalize("NFKC", text)))
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _index(letter: str) -> int:
    return ascii_uppercase.index(letter.upper())


def _only(found: set[int | None], names: list[str]) -> int | None:
    index = found.pop() if len(found) == 1 else None
    return index if index is not None and index < len(names) else None


def _whole(text: str, names: list[str]) -> int | None:
    """The choice, if the text is its letter or its words and no more."""
    words = _words(text)
    if _LETTER.fullmatch(words) and _index(words) < len(names):
        return _index(words)
    return names.index(words) if words and names.count(words) == 1 else None


def _declared(text: str, names: list[str]) -> set[int | None]:
    """What follows "The answer is". None in the set stands for an answer that can't be trusted."""
    line, _, rest = text.partition("\n")
    if (whole := _whole(line, names)) is not None:
        return {whole}
    lead_in = _LEAD_IN.match(text)
    letter = _LETTER.match(text, lead_in.end() if lead_in else 0)
    if not letter:
        return set()
    is_word = letter[0] in "AI" or letter[0].islower()
    if is_word and not (_is_marked(letter, names) or re.match(r" (?:because|since|as|or|and)\b", _after(letter))):
        return set()
    # "Answer:" and then the list of choices again, or "B. Jane or C. Tom", declares nothing.
    listed = re.match(rf"[(\[]?{chr(ord(letter[0]) + 1)}[.)\]]", rest) if letter[0] not in "Zz" else None
    if listed or re.search(r" or [(\[]?[A-Z](?:[.)\]]|$)", line):
        return {None}
    return {_checked(letter, names)}


def _mentioned(text: str, names: list[str]) -> set[int | None]:
    """The letters in a reply that declares no answer."""
    found: set[int | None] = set()
    marked = False
    for letter in _LETTER.finditer(text):
        if _index(letter[0]) >= len(names):
            continue
        if _is_marked(letter, names):
            marked = True
            doubted = _DOUBT.search(_sentence(letter, names[_index(letter[0])]))
            found.add(None if doubted else _checked(letter, names))
        elif letter[0].isupper() and letter[0] not in "AI" and not _after(letter).startswith("."):
            found.add(_index(letter[0]))  # Too weak to be the answer, but enough to rival it.
    return found if marked else set()


def _before(letter: re.Match[str]) -> str:
    return letter.string[max(0, letter.start() - _REACH) : letter.start()]


def _after(letter: re.Match[str]) -> str:
    return letter.string[letter.end() : letter.end() + _REACH]


def _sentence(letter: re.Match[str], name: str) -> str:
    """The sentence around a letter, short of the choice's own words, which may well hold a "not"."""
    after = _SENTENCE_END.split(_after(letter))[0]
    if after[:1] in ".:" or name.startswith(_words(after)) or _words(after).startswith(name):
        after = ""
    return f"{_SENTENCE_END.split(_before(letter))[-1]} {after}"


def _is_marked(letter: re.Match[str], names: list[str]) -> bool:
    """Whether a letter is set off as a label, and so is no article, pronoun or initial."""
    before, after = _before(letter), _after(letter)
    if before.endswith(("(", "[")) and after.startswith((")", "]")):
        return not before[-2:-1].isalpha()  # "friend(s)"
    starts_line = not before.rpartition("\n")[2].strip("-•\"'“‘ ")
    if letter[0].islower():
        return starts_line and bool(_CLOSED.match(after))
    if _NAMED.search(before) and (letter[0] != "I" or _CLOSED.match(after)):
        return True
    index = _index(letter[0])
    if _CLOSED.match(after):
        if letter[0] == "I" and after.startswith(","):
            return False
        if starts_line or (index < len(names) and _words(after.partition("\n")[0]).startswith(names[index])):
            return True
    ends_line = after.partition("\n")[0] in ("", ".")
    return (
        ends_line and letter[0] != "I" and before.endswith((" is ", "'s ", "’s ", " be ", " choose ", " pick ", ": "))
    )


def _checked(letter: re.Match[str], names: list[str]) -> int | None:
    """A letter's index, unless another letter ("B or C") or another choice's words ("B. <choice C>") follow."""
    after, index = _after(letter), _index(letter[0])
    link = _ALTERNATIVE.match(after)
    rival = link and _LETTER.match(after, link.end())
    if rival and (rival[0] not in "aAI" or _CLOSED.match(after, rival.end())):
        return None
    for rest in (after.partition("\n")[0], _SENTENCE_END.split(after)[0]):
        if (words := _words(rest)) and words in names:
            return index if index < len(names) and names[index] == words else None
    return index

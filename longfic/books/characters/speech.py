"""Direct speech in every quotation style. Each paragraph is read afresh, so a stray mark spoils one at most."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from longfic.books.book import Book
from longfic.books.characters.lexicon import SPEECH_VERBS, any_of, words
from longfic.books.characters.unspoken import is_announced_as_name, is_unspoken, looks_like_name

__all__ = ["Turn", "find_turns"]

HAN = "\u3400-\u9fff\uf900-\ufaff"
_HAN = re.compile(f"[{HAN}]")
_VERB = any_of(SPEECH_VERBS)
_INTRODUCERS = SPEECH_VERBS - {"called", "told", "spoke", "thought"} | words("verbs", "participles")
_MARKS = {"double": re.compile('[“”"„「」«»]'), "single": re.compile("[‘’'`]")}
_DASH_LED = re.compile(r"\s*(?:[—―–]|--?)\s*(?=[^\s—―–-])(?![IVXLC\d]+[-—–]+$)")
# A past tense before its subject: hurla Odon, gémit-elle, wheezed Odo.
_UNLISTED_VERB = r"[a-zà-ÿ]{3,}(?:(?:a-t|[iu]t)-(?:il|elle)(?![^.,]*\?)|(?:ed|a|it)(?= [A-Z][^?!]*?(?:[.,]|$)))"
_DASH_TAG = re.compile(
    rf"(?:(?<=[,?!…])\s+|(?<=\.\.\.)\s+|\s*(?:—|--)\s*)"
    rf"(?P<tag>(?:(?:[A-Z][\w’']*\.? ){{1,3}}|(?:he|she|they|le|lui|leur|me|nous|se|the \w+(?: \w+)?) |[sm]['’])?"
    rf"(?:{_VERB}|(?<=[—-])[a-z]+(?:ó|[oó](?:le|se)|aba|ía)|{_UNLISTED_VERB})\b"
    r"(?:\b(?:Mrs?|Dr|M|D)\.|, (?=\w+(?:ing|ant|ndo)\b)|[^.,:;—-]|-(?!-))*(?:—|--)?[.,:;]?(?:—|--)?)\s*"
)
_FRENCH_TAG = re.compile(rf"\b{any_of(words('verbs', 'foreign'))}\b|-(?:il|elle)\b")
_CLOSING_GUILLEMET = re.compile(r"\s*»\s*$")
# Russian sets its tag off with dashes, after the speech's own punctuation.
_RUSSIAN_TAG = re.compile(r"(?<=[,?!….])\s+[—–-]\s+[а-яё].*?(?:[.,:;]\s+[—–-]\s+|$)")
_ELISION = re.compile(r"(?i:t(?:is|was|were|will|would|ain|wasn|isn)|em|im|er|un|cause|bout|ee|ere|ave|n)\b|\d\d")
_STOPS = ".,;:!?—–-…。，．！？；：﹐﹗﹖"
_BEFORE_OPENING = " \t\n([—–-_:"
_LAST_WORD = re.compile(r"([^\W\d_]+)[\s_]*$")
_TAG_AHEAD = re.compile(rf"[\s,]*(?:[\w.’']+\s+){{0,3}}{_VERB}\b")
_INNER_STOP = re.compile(rf"(?<!Mr)(?<!Mrs)[.!?] +\w|[{HAN}]")
_CHINESE_LEAD = "：﹕:道說说曰云問问答叫喊"
# What leads into speech without a colon: 叫一聲「不好」, 笑道﹔「是」.
_CHINESE_CRY = re.compile(
    "(?:(?:[叫喝喊說说道問问罵骂]|答[應应])了?一?[聲声]，?|(?<![知難难])道[﹔；]?|答[應应][著着])$"
)


class Turn(NamedTuple):
    """What stands between two quotation marks, without them. Speech over several paragraphs has a turn in each."""

    start: int
    end: int
    paragraph: int  # An index into the book's paragraphs.
    continued: bool  # The paragraph before left this speech open.


@lru_cache(maxsize=2)
def find_turns(book: Book) -> tuple[Turn, ...]:
    """The book's direct speech, in order. Quoted names, titles, phrases, thoughts and letters are left out."""
    paragraphs = [book.text[start:end] for start, end in book.paragraphs]
    single, dashes, inward = _styles(paragraphs)
    turns: list[Turn] = []
    left_open = unspoken = False
    for number, (text, (offset, _)) in enumerate(zip(paragraphs, book.paragraphs, strict=True)):
        was_open, left_open = left_open, False
        if dashes and (lead := _DASH_LED.match(text)):
            spans = list(_after_dash(text, lead.end(), len(_without_closing_guillemet(text))))
        else:
            quoted = _quoted(text, single, inward, was_open)
            spans = list(_spoken(text, quoted))
            left_open = bool(spans) and spans[-1][1] == len(text)
            if "«" in text and not inward:
                spans = [part for span in spans for part in _without_inner_tag(text, *span)]
        aloud, unspoken = _aloud(text, spans, paragraphs[number - 1] if number else "", unspoken and was_open)
        for start, end in aloud:
            continued = was_open and not text[: max(start - 1, 0)].strip(" _")
            said = text[start:end]
            if any(map(str.isalnum, said)):
                start, end = start + len(said) - len(said.lstrip()), start + len(said.rstrip())
                turns.append(Turn(offset + start, offset + end, number, continued))
    return tuple(turns)


def _aloud(text: str, spans: list[tuple[int, int]], above: str, unspoken: bool) -> tuple[list[tuple[int, int]], bool]:
    """A paragraph's quotations without its thoughts and letters, and whether the last was one.

    With `unspoken`, the paragraph above left one open. A thought that its tag splits is left out whole.
    """
    aloud, previous = [], 0
    for number, (start, end) in enumerate(spans):
        following = spans[number + 1][0] if number + 1 < len(spans) else len(text)
        before = text[max(previous, start - 80) : max(start - 1, 0)]
        after = text[end + 1 : min(following, end + 60)]
        goes_on = unspoken and (len(before) < 40 and not _INNER_STOP.search(before) if number else not before.strip())
        lead = before if number or before.strip(" _—–") else above[-80:]
        unspoken = is_unspoken(text[start:end].strip(" _"), lead, after) or (goes_on and not _TAG_AHEAD.match(after))
        if not unspoken:
            aloud.append((start, end))
        previous = end
    return aloud, unspoken


def _styles(paragraphs: list[str]) -> tuple[bool, bool, bool]:
    """Whether single marks are the outer ones, whether dashes lead speech, and whether guillemets point inward."""
    firsts = [mark[1] for text in paragraphs if (mark := re.search(r"""(?:^|\s)([“"„「«»‘'`])\S""", text))]
    singles = sum(mark in "‘'`" for mark in firsts)
    dashes = sum(bool(_DASH_LED.match(paragraph)) for paragraph in paragraphs)
    guillemets = [mark[0] for text in paragraphs if (mark := re.search("[«»]", text))]
    inward = guillemets.count("»") > len(guillemets) / 2
    return singles > len(firsts) / 2, dashes > len(firsts) / 4, inward


def _quoted(text: str, single: bool, inward: bool, was_open: bool) -> list[tuple[int, int]]:
    """A collection may change its style, so a paragraph that opens with the other kind of mark is read by that."""
    head = text.lstrip(" _")
    if single and _MARKS["double"].match(head):
        return list(_double_quoted(text, inward, was_open))
    if single or (_MARKS["single"].match(head) and not _MARKS["double"].search(text) and not was_open):
        spans = list(_single_quoted(text))
        return spans if single else [span for span in spans if span[1] < len(text)]
    return list(_double_quoted(text, inward, was_open))


def _double_quoted(text: str, inward: bool, was_open: bool) -> Iterator[tuple[int, int]]:
    start, opener, depth, first = None, "", 0, True
    for match in _MARKS["double"].finditer(text):
        at, mark = match.start(), match[0]
        if start is not None and _family(mark) != _family(opener) and not _HAN.search(text, start, start + 20):
            continue
        opens = _opens(text, at, opener if start is not None else "", inward)
        if start is None:
            if opens:
                start, opener, depth = at + 1, mark, 0
            elif first and at and (was_open or text[at - 1] in _STOPS):  # Its opening mark is lost, or further up.
                yield 0, at
        elif not opens:
            if depth:
                depth -= 1
            else:
                yield start, at
                start = None
        elif _is_inner(text, at, inward):
            depth += 1
        else:  # The closing mark is lost: stop at the last sentence's end, before what introduces the new speech.
            stop = max(text.rfind(sign, start, at) for sign in ".!?。．！？")
            yield start, stop + 1 if stop > 0 else at
            start, opener, depth = at + 1, mark, 0
        first = False
    if start is not None:
        yield start, len(text)


def _family(mark: str) -> int:
    return (mark in "「」") + 2 * (mark in "«»")


def _opens(text: str, at: int, opener: str, inward: bool) -> bool:
    mark, before, after = text[at], text[at - 1] if at else " ", text[at + 1 : at + 2] or " "
    if mark in "«»":
        return (mark == "»") == inward
    if mark == "“":
        return opener != "„"
    if mark != '"':
        return mark in "„「"
    if _HAN.search(text, max(at - 3, 0), at + 3):  # No spaces to go by.
        return before in "：:" or not opener or (opener != '"' and before not in _STOPS and after not in _STOPS + " ")
    if before.isspace() != after.isspace():
        return before.isspace() or (not opener and not text[:at].strip(" _"))
    return not opener and (before in _BEFORE_OPENING or after.isalpha())


def _is_inner(text: str, at: int, inward: bool) -> bool:
    """Whether a mark that opens inside speech starts a quotation within it: two closing marks come next."""
    ahead = _MARKS["double"].finditer(text, at + 1)
    closing = [not _opens(text, match.start(), text[at], inward) for _, match in zip(range(2), ahead, strict=False)]
    return closing == [True, True] or (closing[:1] == [True] and text[at - 1].isalpha())


def _single_quoted(text: str) -> Iterator[tuple[int, int]]:
    start = doubtful = None  # `doubtful` follows a letter, so it may be an apostrophe: the dogs' dinner, goin'.
    for match in _MARKS["single"].finditer(text):
        at, mark = match.start(), match[0]
        before, after = text[at - 1] if at else " ", text[at + 1 : at + 2] or " "
        if before in _BEFORE_OPENING and mark != "’" and not after.isspace() and after not in ",;)":
            if mark == "'" and _ELISION.match(text, at + 1) and (start is not None or not _closes(text, at)):
                continue
            if start is not None and doubtful is not None:
                yield start, doubtful
                start = None
            if start is None:
                start, doubtful = at + 1, None
        elif start is not None and not after.isalnum():
            if before.isalnum():
                doubtful = doubtful or at
            else:
                yield start, at
                start = doubtful = None
    if start is not None:
        short = doubtful is not None and (text[:start].strip("‘'` _") or doubtful - start < 30)
        yield start, doubtful if doubtful and short else len(text)


def _closes(text: str, at: int) -> bool:
    """Whether the next mark that is no apostrophe is a closing one."""
    match = re.compile(r"[.,;!?—-]'(?!\w)|\s'[A-Z]").search(text, at + 1, at + 2000)
    return bool(match and not match[0][0].isspace())


def _spoken(text: str, quoted: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    unfinished = False
    for start, end in quoted:
        said, before = text[start:end].strip(" _\n"), text[max(start - 40, 0) : max(start - 1, 0)]
        if said and _is_speech(said, before, text[end + 1 : end + 60], unfinished):
            unfinished = said[-1] in ",;—-"
            yield start, end


def _is_speech(said: str, before: str, after: str, unfinished: bool) -> bool:
    punctuated = said.rstrip("’'\"”』_) ")[-1:] in _STOPS
    lead = before.rstrip(" _\n")
    if is_announced_as_name(before) and (looks_like_name(said) or said[0].islower() or _HAN.search(said)):
        return False
    if _HAN.search(said):
        if _CHINESE_CRY.search(lead):
            return True
        return not lead or lead[-1] in _CHINESE_LEAD[:3] or (punctuated and lead[-1] in _STOPS + _CHINESE_LEAD + "”」")
    length = len(said.split())
    if word := _LAST_WORD.search(before):  # In mid-sentence.
        if word[1] in _INTRODUCERS:
            return punctuated or length > 3
        if looks_like_name(said):
            return False
        if unfinished:
            return punctuated or length > 3
        return said[0].isupper() and (said[-1] in "!?" or (punctuated and length > 5))
    if punctuated:
        return length > 3 or not said[0].islower() or unfinished or not lead or lead[-1] != ","
    return length > 5 or not after.strip(" .") or after[0] in "—-" or bool(_TAG_AHEAD.match(after))


def _after_dash(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Only its opening is marked, so the speech runs to the end, less one speech tag."""
    if tag := _DASH_TAG.search(text, start, end) or _RUSSIAN_TAG.search(text, start, end):
        yield start, tag.start()
        start = tag.end()
    yield start, end


def _without_closing_guillemet(text: str) -> str:
    """French opens a conversation with «, leads its later turns with dashes, and closes the last with »."""
    return _CLOSING_GUILLEMET.sub("", text) if text.count("»") > text.count("«") else text


def _without_inner_tag(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """French leaves a tag inside the guillemets: « Viens, dit-elle, il est tard. »"""
    tag = _DASH_TAG.search(text, start, end)
    if tag and text[start - 1 : start] == "«" and (end == len(text) or _FRENCH_TAG.search(tag["tag"])):
        yield from _after_dash(text, start, end)
    else:
        yield start, end

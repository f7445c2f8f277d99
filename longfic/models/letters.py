"""Multiple choice for models that only generate: ask for a letter, and read it from the reply.

A reply is first reduced to a sketch, in which <B> stands for the letter B, <b> for that choice's words, and <?> for
a mention that fits several choices. The patterns that find the answer read the sketch.
"""

import re
import unicodedata
from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase

from longfic.errors import LongficError

__all__ = ["letter_question", "parse_letter", "strip_lead_in"]

_REACH = 200  # How far around a mention its sentence is read. Keeps the time linear.
_CHOICE = r"<(?P<choice>[A-Za-z?])>\)?"
_END = r"(?=[.,:;!。、\n]|$| ?[-–—(]| (?:because|since|as|given|based)\b|因为|说的)"  # Of a clause.
_ADVERB = r"(?:(?:most |almost )?(?:likely|probably|clearly|certainly|definitely|therefore|thus|indeed) )?"
_IS = rf",?(?: is|'s| was| would be| must be| should be| has to be| (?:seems|appears)(?: to be)?)\b ?{_ADVERB}"
_NOUN = r"(?:answer|choice|option|letter|match|fit|one|candidate|response)"

_BOXED = re.compile(r"\\boxed ?\{(?:\\[a-z]{1,10}\{)?([^{}]{0,200})\}\}?")
_MARKUP = re.compile(r"<\|\w+\|>|</?[A-Za-z_]{2,20}>|</?[bs]>|\\[()\[\]]|[*_`$#<>{}\"“”「」]|^[ \t]*[-•] ", re.M)
_SMALL_LETTER = re.compile(r"(?:^|(?<!\w)\(|(?i:answer|option)(?: is|:)? )[a-z](?=\)|\.?$|\. )", re.M)
# A letter on its own: not in a word, a contraction, "J.K.", or used as the article or the pronoun.
_LETTER = re.compile(
    r"(?i:\b(?:option|choice|letter) |(?<!final )(?<!correct )\banswer (?=[^I])|选项 ?|回答 ?)?[(\[【']?"
    r"(?<![A-Za-z0-9À-ɏ<])(?<![A-Za-z]['.-])(?P<letter>[A-Z])(?![A-Za-z0-9À-ɏ]|['.-][A-Za-z])(?P<closed>[)\]】]|')?"
)
_IS_WORD = re.compile(r" (?!(?:is|because|since|as|or|and|fits|matches|seems|best (?:fits|matches))\b)[A-Za-z]")
# "B. Jane"
_LABELLED = re.compile(rf"(<[A-Z]>)\)?[ .:,、–—-]{{0,3}}\(?(<[a-z?]>)\)?(?:{_END}|(?= <| or | and ))")
_OR = r"\)?[.,]? ?\(?(?:[/&、和或]|或者|还是|(?i:or|and)(?: maybe| perhaps| possibly)? ) ?"
_RIVALS = re.compile(  # "B or C", "B, C", or a choice on each line
    rf"(<[A-Za-z?]>)(?:(?:{_OR}|\)?,? ?(?=<[A-Z]>))<[A-Za-z?]>(?! is\b)|\)?\.?\n<[A-Z]>\)?(?=\.?$))+", re.M
)
# A reply that goes through the choices in turn.
_LIST = re.compile(r"<A>(?:(?!:\n).){0,2000}?(?:\n|[.;。] ?)<B>(?:[.:)\n]| [-–—]|$)", re.S)
_OPENING = re.compile(rf"(?:(?i:sure|okay|好的)[,.!。]\s?)?{_CHOICE}(?:{_END}|(?<=\)) ?(?:[A-Z<]|an? |the ))")
_DECLARED = re.compile(  # "The answer is B", "I choose B"
    rf"(?i)(?P<final>final |最终)?(?:\b(?:answer|verdict|claim|statement|(?:correct|best|right|better|likely|my) "
    rf"{_NOUN})(?: here| to (?:the|this|your) question)?(?:{_IS}:?| ?[:=–-])|(?:^|\n)(?:choice|option|letter):"
    rf"|\bI(?:'d|'ll| would| will)? (?:choose|pick|select|go with|say|guess|prefer)|\bI'm going with"
    rf"|\b(?:so|therefore|thus|hence),?(?: it{_IS})?(?= ?(?-i:<[A-Z]>)\)?\.?$)|(?:答案|正确的?选项|结论)"
    rf"(?:应该|应当|应|就)?(?:[是为选] ?:?|:)?|(?:我|故|应该?|所以|因此,?|^)选择?:?)\s*{_CHOICE}"
)
_PRAISED = re.compile(  # "B is the correct answer"
    rf"(?i){_CHOICE}(?:{_IS}(?:the|my) (?:(?:only )?(?:correct|right|best|closest|most likely|final) {_NOUN}|answer)"
    rf"| (?:fits|matches)(?: the \w+)? best| best (?:fits|matches|describes)|项? ?(?:是正确的?(?:答案|选项)|最符合))"
)
_HINTED = re.compile(  # "It is B", "so B", or B on a line of its own
    rf"(?i)(?:{_IS}:?|\b(?:matches|fits|describes|refers to|points to|leaves|so|thus|therefore|hence|probably),? "
    rf"|(?:described as|spoken by|said by) |[是为]|(?:[,:.。] ?|\n)(?=(?-i:<[B-Z?]>))|: "
    rf"|(?:[,.。] ?(?=(?-i:<A>))|\n)(?=<.>\)?\.?(?:\n|$))){_CHOICE}{_END}"
)
_FITS = re.compile(  # "B is correct", which a judge may go on to say of A too
    rf"{_CHOICE}(?:{_IS}(?:correct|right|the (?:odd )?one)\b| fits| does not belong|项?是?(?:正确|对的))"
)
_SUPPOSING = r"\b(?:if|whether|unless|suppose|assum\w+|at first|initially)\b|如果|假如"
_DOUBT = (
    r"\b(?:not|no|cannot|neither|nor|never|except|unlike|than|wrong|incorrect|unlikely|rule[sd]? out|might|could|may"
    r"|tempting|too)\b|n't\b|[不没错]|排除"
)
_RELATIVE = re.compile(r"\b(?:who|that|which) (?:\w+ )?(?:not|never|\w+n't)\b")  # "The one who never left is B"
_TAKEN_BACK = re.compile(  # What follows in "B?", "B: wrong" and "Jane's aunt"
    r"(?i)\?|[^.\n]{0,20}\?|\W{0,3}(?:is |was )?(?:no|wrong|incorrect|unlikely|not (?:correct|right)|错误)"
    r"(?:[.,;。)\n]|$)|'s\b| only if\b"
)
_RETRACTED = re.compile(  # "B. Wait, it is C"
    rf"(?i)[.!?。,\n] ?(?:wait|actually|on second thought|correction|sorry|等等|不对)[^\n<]{{0,60}}{_CHOICE}{_END}"
)
_CLAUSE_START = re.compile(r"[.!?;。\n]|\b(?:but|so|therefore|thus|which leaves)\b|所以|因此|但", re.I)
_SENTENCE_END = re.compile(r"\n|(?<!>)[.!?。]")

_BETTER = (
    r"(?: is (?:\w+ly |much )?(?:the )?(?:better|superior|stronger|more (?:accurate|complete))| wins|更(?:好|准确))"
)
# Other ways to state the verdicts that judges choose from, by the choice's words.
_VERDICTS = {
    "yes": r"(?:^|(?:it|answer|this)(?: is|'s) (?:fully |clearly |well.|correct and )?)supported|^(?:是的?|支持)(?!\w)",
    "no": r"(?:is not|isn't|'s not|^not) (?:\w+ly )?supported|(?:^|is )unsupported|^(?:否|不是|不支持)(?!\w)",
    "true": r"(?:claim|statement) is (?:correct|accurate)(?! in| about)|(?:^|说法是?)(?:正确|真|对|属实)的?(?!\w)",
    "false": r"(?:^|claim is |statement is )(?:not true|untrue|incorrect)|(?:^|说法是?)(?:错误?|假|不正确)的?(?!\w)",
    "answer a is better": rf"(?:(?:answer |回答)?(?<![a-z])a|the first(?: answer| one)?){_BETTER}",
    "answer b is better": rf"(?:(?:answer |回答)?(?<![a-z])b|the second(?: answer| one)?){_BETTER}",
    "they are equally good": rf"(?<!not )equally (?:good|accurate|correct|valid)|(?:^|\ba |: )tie{_END}|一样好",
    "both are wrong": rf"both(?: answers| of them| A and B)? are (?:wrong|incorrect)|^(?:neither|none){_END}|都不对"
    r"|neither(?: answer| one| A nor B)? is (?:correct|right|accurate)|都是?错",
}
_LEAD_IN = re.compile(
    r"(?i)[\s*]*(?:(?:sure|okay|so|well)[,!.] )?(?:I (?:think|believe) (?:that )?)?(?:(?:here(?: is|'s) )?(?:the |my )?"
    r"(?:final |correct |missing |best )?(?:answer|word|name|term)(?: or name)?(?: that completes the analogy)?"
    r"(?: (?:is|would be)\b|\**:)|it(?: is|['’]s| would be)\b|(?:正确|最终)?答案(?:[是为]|[:：]))[:：*\s]*"
)


def letter_question(question: str, choices: Sequence[str]) -> str:
    """The question, its choices lettered from A, and an instruction that ends in "Answer:"."""
    if not 1 <= len(choices) <= len(ascii_uppercase):
        raise LongficError(f"A question answered by letter needs 1 to 26 choices, not {len(choices)}.")
    lines = [f"{letter}. {' '.join(choice.split())}" for letter, choice in zip(ascii_uppercase, choices, strict=False)]
    return "\n".join([question.rstrip(), *lines, "Reply with only the letter of the correct choice.", "Answer:"])


def parse_letter(reply: str, choices: Sequence[str], *, cut_off: bool = False) -> int | None:
    """The index of the choice that a reply gives, or None if it gives none, several, or contradicts itself.

    A final answer outranks an opening or declared one ("The answer is B"), which outranks a hint ("so it is B").
    A reply that was `cut_off` counts only if it opens with its answer.
    """
    names = [_words(_plain(choice)) for choice in choices]
    text = _plain(_BOXED.sub(r"\nFinal answer: \1\n", reply))
    whole = _words(text)
    if len(whole) == 1 and "?" not in text and whole in ascii_lowercase[: len(names)]:
        return ascii_lowercase.index(whole)
    if whole and names.count(whole) == 1 and not cut_off:
        return names.index(whole)
    sketch = _sketch(f"{text} etc" if cut_off else text, choices)  # What was cut off may go on in any way.
    finals = {_letter(found) for found in _DECLARED.finditer(sketch) if found["final"] and _is_asserted(found)}
    given = finals or _stated(sketch, names) or _hinted(sketch, names)
    if cut_off:
        may_be_list = re.match(r"<A>(?![.)]?\n|,? because)", sketch)
        if may_be_list or _stated(_SENTENCE_END.split(sketch)[0], names) != given:
            return None
    index = ascii_uppercase.find(given.pop()) if len(given) == 1 else -1
    return index if 0 <= index < len(names) else None


def strip_lead_in(answer: str) -> str:
    """A short written answer without an opening such as "The answer is". What is left is an ending of the text."""
    lead_in = _LEAD_IN.match(answer)
    return answer[lead_in.end() :] if lead_in else answer


def _plain(text: str) -> str:
    text = re.sub(r"\*\*([A-Z])\*\*", r"(\1)", unicodedata.normalize("NFKC", text).replace("’", "'"))
    return "\n".join(filter(None, (" ".join(line.split()) for line in _MARKUP.sub("", text).splitlines())))


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


def _sketch(text: str, choices: Sequence[str]) -> str:
    text = _SMALL_LETTER.sub(lambda found: found[0][:-1] + found[0][-1].upper(), text)
    letters: dict[str, str] = {}
    for letter, choice in zip(ascii_lowercase, map(_plain, choices), strict=False):
        name = _words(choice)
        if name in _VERDICTS:
            text = re.sub(rf"(?i)(?:{_VERDICTS[name]})(?![^.\n]{{0,200}}\bbut\b)", f" verdict: <{letter}>;", text)
        parts = name.split() if choice.istitle() else []  # "Cora" may stand for "Cora Venn".
        for form in {name, *(part for part in parts if len(part) > 3)} - {"", *ascii_lowercase}:
            letters[form] = "?" if form in letters else letter
    forms = sorted(letters, key=len, reverse=True)
    patterns = "|".join(f"({form})" for form in forms).replace(" ", r"[^\w<>]{1,3}")
    if forms:
        mention = re.compile(rf"'?(?<![A-Za-z])(?:{patterns})(?![A-Za-z])(?:'(?!s))?", re.I)
        text = mention.sub(lambda found: f"<{letters[forms[(found.lastindex or 1) - 1]]}>", text)
    text = _LETTER.sub(_marked, text)
    return _RIVALS.sub(_joined, _LABELLED.sub(_joined, text)).strip()


def _marked(found: re.Match[str]) -> str:
    may_be_word = found[0].endswith("I") or found[0] == "A"
    if may_be_word and (_IS_WORD.match(found.string, found.end()) or found.string.startswith("I, for", found.start())):
        return found[0]
    return f"<{found['letter']}>" + (")" if found["closed"] else "")


def _joined(found: re.Match[str]) -> str:
    """Mentions side by side as one: "B. Jane" is B if those are its words, and "B or C" is neither."""
    letters = {letter.upper() for letter in re.findall(r"<(.)>", found[0])}
    return found[1] if len(letters) == 1 or (found.re is _LABELLED and found[2] == "<?>") else "<?>"


def _letter(found: re.Match[str]) -> str:
    return found["choice"].upper()


def _is_asserted(found: re.Match[str]) -> bool:
    """Whether a mention is neither denied, supposed nor questioned, and words are not just the start of a phrase."""
    start, end = found.span("choice")
    before, after = found.string[max(0, start - _REACH) : start], found.string[end + 1 : end + _REACH]
    runs_on = found["choice"].islower() and found.re is _DECLARED and not re.match(rf"\)?{_END}", after)
    doubted = re.search(rf"(?i){_SUPPOSING}|(?:{_DOUBT})[^,]*$", _RELATIVE.sub("", _CLAUSE_START.split(before)[-1]))
    return not (runs_on or doubted or _TAKEN_BACK.match(after))


def _stated(sketch: str, names: list[str]) -> set[str]:
    """The letters that a reply opens with or declares, and any that it then turns to."""
    found = [*_DECLARED.finditer(sketch), *_PRAISED.finditer(sketch)]
    opening = _OPENING.match(sketch)
    # "No, she stayed" opens with its answer, but "Anna, his wife, was away" need not.
    in_passing = re.match(r"<[a-z]>,(?! (?:because|since|as)\b|因为)", sketch) and names[0] not in _VERDICTS
    if opening and opening["choice"] != "?" and not in_passing:
        found.append(opening)
    found = [each for each in found if not _LIST.match(sketch, each.start("choice") - 1)]
    stated = set(map(_letter, filter(_is_asserted, found)))
    return stated and stated | set(map(_letter, _RETRACTED.finditer(sketch)))


def _hinted(sketch: str, names: list[str]) -> set[str]:
    """The letters that a reply leans to, with every other that it names and doesn't dismiss."""
    hints = {_letter(each) for each in [*_HINTED.finditer(sketch), *_FITS.finditer(sketch)] if _is_asserted(each)}
    undoubted = " ".join(each for each in _SENTENCE_END.split(sketch) if not re.search(_DOUBT, each, re.I))
    named = re.findall("<([A-Z])>", undoubted.upper() if names[0] in _VERDICTS else undoubted)
    return hints and hints | (set(named) & set(ascii_uppercase[: len(names)]))

"""Names in Chinese, which has no capitals or spaces: a name is what often opens a clause that introduces speech."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from longfic.books.book import Span
from longfic.books.characters.lexicon import any_of, words
from longfic.books.characters.speech import HAN, Turn

_LETTER = f"[{HAN}A-ZＡ-Ｚ]"
_CLAUSE = re.compile(f"{_LETTER}+")
_SURNAMES = frozenset("".join(words("chinese", "surnames"))) | words("chinese", "long_surnames")
_FUNCTION = frozenset("".join(words("chinese", "function")))
_ENDINGS = {gender: tuple(words("chinese", gender)) for gender in ("female", "male")}
SPEECH_VERB = "[道曰說说問问答叫喊罵骂嚷云]"
# What may stand between a speaker's name and the verb.
MANNER = (
    "(?:[便又因忙即遂乃才只也就卻却都正還还急大笑哭怒喜驚惊嘆叹歎喝啐勸劝回告稟禀奏謝谢應应諫谏叱泣]"
    "|冷笑|陪笑|含笑|連忙|连忙|慌忙|點頭|点头|搖頭|摇头|高[聲声]?|[低厲厉大][聲声]|悄悄|[聽听見见][了說说罷罢]|[聞闻]言|[著着的地])*"
)
_TAG = re.compile(f"({_LETTER}{{1,4}}?){MANNER}{SPEECH_VERB}{{1,2}}")
_COURTESY_NAME = re.compile(
    f"(?:姓({_LETTER}{{1,2}})[，,]?名({_LETTER}{{1,2}})|({_LETTER}{{2,3}}))[，,]字({_LETTER}{{2}})"
)
_TITLED = re.compile(
    f"(?<!{_LETTER}){any_of(_SURNAMES)}[一二三四五六七八九大小老]?{any_of(words('chinese', 'titles'))}"
)
_NOT_NAMES = words("chinese", "not_names")
_LATELY = 3000  # Characters.
_DIMINUTIVE = re.compile("[兒儿]$")


def find_chinese_names(text: str, turns: Sequence[Turn]) -> list[dict[str, list[Span]]]:
    """For each character, the forms of their name and where each stands."""
    subjects = Counter(_subjects(text, turns))
    # Once is enough in a short story; in a novel, it would let in too many slips.
    least = 1 if len(turns) < 300 else 2
    names = {name for name, count in subjects.items() if count >= least and _is_name(name)}
    names = {name for name in names if not _is_overlong(name, subjects, text)}
    names |= {name for name, count in Counter(_TITLED.findall(text)).items() if count > least and _is_name(name)}
    owner = {name: _full_name(name, text) for name in sorted(names)}
    owner = {name: full for name, full in owner.items() if len(full) > 1}
    owner |= {full: full for full in owner.values() if full not in owner}
    for match in _COURTESY_NAME.finditer(text):
        full = match[1] + match[2] if match[1] else match[3] if match[3] in owner else match[3][-2:]
        if match[4] in owner and (match[1] or full in owner):
            merged = owner[match[4]]
            owner = {name: full if other == merged else other for name, other in owner.items()} | {full: full}
    for name in owner:
        if (short := _DIMINUTIVE.sub("", name)) != name and len(short) > 1 and short in owner:
            owner[name] = owner[short]
    people: defaultdict[str, dict[str, list[Span]]] = defaultdict(dict)
    for name, span in find_forms(text, frozenset(owner)):
        if len(name) > 1 or _stands_for(owner[name], span, text, turns):
            people[owner[name]].setdefault(name, []).append(span)
    return list(people.values())


def _stands_for(full: str, span: Span, text: str, turns: Sequence[Turn]) -> bool:
    """One character, such as 休 ("don't"), is a name only in narration that has lately given the full name, 曹休."""
    before = bisect_right(turns, span.start, key=lambda turn: turn.start)
    in_speech = before > 0 and span.start < turns[before - 1].end
    return not in_speech and full in text[max(span.start - _LATELY, 0) : span.start]


def find_forms(text: str, forms: frozenset[str]) -> Iterator[tuple[str, Span]]:
    """A name of one character is an ordinary word too, so it counts only where it opens a clause."""
    patterns = [any_of(frozenset(re.escape(form) for form in forms if len(form) > 1))]
    if singles := "".join(sorted(re.escape(form) for form in forms if len(form) == 1)):
        patterns.append(f"(?<!{_LETTER})[{singles}](?={MANNER}{SPEECH_VERB}|[{''.join(sorted(_FUNCTION))}])")
    for match in re.finditer("|".join(pattern for pattern in patterns if pattern != "(?:)") or "(?!)", text):
        yield match[0], Span(*match.span())


def name_gender(names: Collection[str]) -> str:
    """The gender that an ending such as 夫人 shows."""
    for gender, endings in _ENDINGS.items():
        if any(len(name) > 1 and name.endswith(endings) for name in names):
            return gender
    return "unknown"


def chinese_gender(forms: dict[str, list[Span]], text: str) -> str:
    gender = name_gender(forms)
    if gender != "unknown" or "她" not in text:  # Before the 1920s one pronoun served both.
        return gender
    after = (re.search("[他她](?![們们])", text[end : end + 30]) for spans in forms.values() for _, end in spans)
    votes = Counter(match[0] for match in after if match)
    return "female" if votes["她"] > 1.5 * votes["他"] else "male" if votes["他"] > 1.5 * votes["她"] else "unknown"


def _subjects(text: str, turns: Sequence[Turn]) -> Iterator[str]:
    for turn in turns:
        before = _CLAUSE.findall(text[max(turn.start - 16, 0) : turn.start].rpartition("\n")[2])[-1:]
        after = _CLAUSE.match(text, turn.end + 1, turn.end + 16)
        introduces = after and text[after.end() : after.end() + 1] in "：:﹕"
        for clause in before + ([after[0]] if after and not introduces else []):
            if tag := _TAG.fullmatch(clause):
                yield tag[1] + "的" * clause.startswith(f"{tag[1][:-1]}家的")  # 周瑞家的 is 周瑞's wife.


def _is_name(name: str) -> bool:
    if name in _NOT_NAMES or name[0] in "那這这":
        return False
    if name.endswith(("家的", "夫人")) or name in ("襲人", "袭人", "行者"):
        return True
    if len(name) > 1 and name[0] in _SURNAMES:
        return not _FUNCTION & set(name[2:]) and name[1] not in "的了是不也又便"
    return not _FUNCTION & set(name) and not {"人", "者"} & set(name)


def _is_overlong(name: str, subjects: Counter[str], text: str) -> bool:
    """A commoner name with a verb or an object stuck to it."""
    if name.endswith(("家的", "兒", "儿", *_ENDINGS["female"])):
        return False
    rare = text.count(name) < 4 * subjects[name]
    return any(subjects[name[:size]] > 3 * subjects[name] and (size > 1 or rare) for size in range(1, len(name)))


def _full_name(name: str, text: str) -> str:
    """The name with the surname that the text puts before it, if there is one."""
    if len(name) > 2 or name in ("夫人", "太太", "先生") or (len(name) == 2 and name[0] in _SURNAMES):
        return name
    leads = Counter(text[max(match.start() - 2, 0) : match.start()] for match in re.finditer(re.escape(name), text))
    surnames: Counter[str] = Counter()
    for lead, count in leads.items():
        if surname := next((part for part in (lead, lead[-1:]) if part in _SURNAMES), None):
            surnames[surname] += count
    for surname, count in surnames.most_common(1):
        if count >= max(2, leads.total() / (8 if len(name) == 1 else 50)):
            return surname + name
    return name


def split_name(name: str) -> tuple[str, str]:
    """The given name and the surname. Either may be empty."""
    surname = next((part for part in (name[:2], name[:1]) if part in _SURNAMES and part != name), "")
    given = name.removeprefix(surname)
    return "" if given.endswith(_ENDINGS["female"] + _ENDINGS["male"]) else given, surname

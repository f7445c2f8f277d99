"""Which Chinese names are surely a person's, and when two are surely two people's.

No rule can tell that 行者, 悟空 and 大聖 are one, so chinese_people.tsv lists the people of the catalog's novels, each
with their names. Rules proposed the names, and a model struck out, added and joined them.
"""

import csv
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from dialstory.candidates.rules import Kinship, Named, genders_differ
from longfic.books.book import Span
from longfic.books.characters.chinese_names import MANNER, SPEECH_VERB, find_forms, name_gender, split_name
from longfic.books.characters.entities import Entity

PEOPLE = Path(__file__).with_name("chinese_people.tsv")
_SPEAKS = re.compile(f"(?:[對对向與与和謂谓][^\\W]{{1,5}}?)?{MANNER}{SPEECH_VERB}")
# A surname with a title or a place among brothers, which many may bear: 王老爺, 李氏, 張三.
_TITLED = re.compile(
    ".[老大小二三四五六七]?(?:[爺爷公氏生老母婆兄哥嫂姐娘媽妈二三四五六七]|先生|大人|公子|夫人|太太|奶奶|娘子|知[縣县府]|太[守尉師师]|員外|御史|书记|主任)"
)
_HONORIFIC = re.compile(".(?:[老大少]?爺|兄弟?|大哥|賢[弟姪侄]|大人|相公|公子|先生)")
_MARRIED = ("夫人", "太太", "奶奶", "母", "家的", "媳婦")
# Not the person, but their wife, house or the like: 周瑞家的.
_BELONGS = re.compile("家的|媳[婦妇]|(?<!氏)(?:娘子|夫人)|[府莊庄村寨廟庙庵院]")
# The start of a longer name, or of a family's: 張老 in 張老爺, 王氏 in 王氏弟兄.
_UNFINISHED = re.compile(
    "(?<=[老大小二三四五六七八九])(?:[爺爷爹太哥姐嫂娘媽妈婆奶叔兄官公]|先生)|(?<=公)[子主公館]|(?<=[德文])公|妃"
    "|(?<=氏)(?:[兄弟]{2}|[二三]雄|昆仲|姊妹|父子|一門|族)"
)
_ACTS = re.compile("[、走聽听見见便也又忙只就等同與与和把將将已卻却因]|連忙|在旁|一笑|含淚|進來")
# What only a name follows: 吩咐綠雲, 侍妾蘭香.
_INTRODUCES = re.compile("(?:[命喚]|喚了|吩咐|[且不]說|遞給|扶了|道號|家人|小廝|丫[頭鬟]|侍妾|車夫)$")
# What may stand before a name that is no part of another word.
_LEAD = re.compile(r"(?:^|[\W對对向與与和同叫見见請请把了著着那是])$")
# Roles and epithets. The labeller must know that they speak, but they are nobody's name.
_ROLES = frozenset(
    "店小二 酒保 茶博士 堂倌 跑堂 船家 艄公 梢公 樵夫 牧童 地保 更夫 中軍 店家 門子 禁子 門公 差撥 漁翁 驛丞 "
    "國王 女王 龍王 土地 妖邪 怪物 妖王 魔王 老怪 老妖 老魔 妖精 那怪 菩薩 "
    "獃子 賢臣 都頭 教頭 道士 沙彌 國太 國老 太郡 大妗子 外星人 令公".split()
)
# Names that are words too, or that neighbouring words often spell.
_WORDS = frozenset(PEOPLE.with_name("chinese_words.txt").read_text("utf-8").split())
_NEAR = 20_000  # Characters.


@cache
def _lists() -> dict[str, str]:
    with PEOPLE.open(encoding="utf-8", newline="") as file:
        return {row["book_id"]: row["people"] for row in csv.DictReader(file, delimiter="\t")}


def listed_people(book_id: str, text: str) -> list[Entity]:
    """The people of a Chinese novel of the catalog, and then the roles. Other books have none."""
    if book_id not in _lists():
        return []
    roles = sorted(_ROLES.difference(_lists()[book_id].replace("/", " ").split()))
    people = [*(person.split("/") for person in _lists()[book_id].split()), *([role] for role in roles)]
    return [replace(one, cast_id=None) if one.name in _ROLES else one for one in with_mentions(people, text)]


def with_mentions(people: Sequence[Sequence[str]], text: str) -> list[Entity]:
    """An entity for each list of one person's names. The first name is their id."""
    owners = {name: number for number, names in enumerate(people) for name in names}
    mentions: list[list[Span]] = [[] for _ in people]
    for name, span in find_forms(text, frozenset(owners)) if owners else ():
        mentions[owners[name]].append(span)
    return [
        Entity(names[0], tuple(names[1:]), name_gender(names), (), (), tuple(spans), cast_id=names[0])
        for names, spans in zip(people, mentions, strict=True)
    ]


class ChineseRules:
    def __init__(self, text: str, spoken: bytearray) -> None:
        self._text, self._spoken = text, spoken

    def sure_mentions(self, entity: Entity) -> list[Span]:
        """One character is never enough, nor is a role. Outside the lists, a name's bearer must speak nearby."""
        text = self._text
        spans = [
            span
            for span in entity.mentions
            if span.end - span.start > 1
            and text[span.start : span.end] not in _ROLES
            and not _BELONGS.match(text, span.end)
            and not _UNFINISHED.match(text, span.end)
        ]
        if entity.cast_id:
            return spans
        tags = [span.start for span in spans if self._speaks(span)]
        return [span for span in spans if bisect_left(tags, span.start - _NEAR) < bisect_left(tags, span.start + _NEAR)]

    def used_as_person(self, entity: Entity, spans: Sequence[Span]) -> list[Span]:
        """The mentions that can't be ordinary words. A story lists nobody without one.

        A name that is a word too, as 明月 and 向前 are, must act, be introduced or be in a list, in narration.
        """
        return [span for span in spans if self._text[span.start : span.end] not in _WORDS or self._acts(span)]

    def _speaks(self, span: Span) -> bool:
        return not self._spoken[span.start] and bool(_SPEAKS.match(self._text, span.end))

    def _acts(self, span: Span) -> bool:
        before = self._text[max(span.start - 2, 0) : span.start]
        if self._spoken[span.start]:
            return False
        acts = before.endswith("、") or self._speaks(span) or _ACTS.match(self._text, span.end)
        return bool(_INTRODUCES.search(before) or (_LEAD.search(before) and acts))

    def kinship(self, one: Named, other: Named, meet: bool) -> Kinship:
        """`meet` says that the narration sets the two side by side."""
        ours, theirs = _surnames(one.entity), _surnames(other.entity)
        if genders_differ(one.entity.gender, other.entity.gender):
            return Kinship.DISTINCT
        if ours & theirs and any(_is_only_honorific(each) for each in (one, other)):
            return Kinship.UNKNOWN
        if meet or _is_wife_of_another(one, other) or _is_wife_of_another(other, one):
            return Kinship.DISTINCT
        if any(ours in theirs or theirs in ours for ours in one.forms for theirs in other.forms):
            return Kinship.ALIKE
        if ours & theirs and any(all(map(_TITLED.fullmatch, _names(each.entity))) for each in (one, other)):
            return Kinship.UNKNOWN
        in_cast = one.entity.cast_id and other.entity.cast_id
        return Kinship.DISTINCT if in_cast or (ours and theirs and not ours & theirs) else Kinship.UNKNOWN


def _is_wife_of_another(one: Named, other: Named) -> bool:
    """Whether the list has both, and the one goes by her husband's name: 李夫人 beside 李榮春, 周瑞家的 beside 周瑞."""
    is_listed = one.entity.cast_id and other.entity.cast_id
    return bool(is_listed) and other.entity.gender != "female" and one.entity.name.endswith(_MARRIED)


def _is_only_honorific(one: Named) -> bool:
    """Whether the story has only 李爺 for someone with a name. Other men called 李 bear it too."""
    return all(map(_HONORIFIC.fullmatch, one.forms)) and not all(map(_TITLED.fullmatch, _names(one.entity)))


def _names(entity: Entity) -> tuple[str, ...]:
    return entity.name, *entity.aliases


def _surnames(entity: Entity) -> set[str]:
    """With a title, or in a name of three characters, the first is a surname even if it is a rare one."""
    names = _names(entity)
    return {split_name(name)[1] or (name[0] if len(name) > 2 or _TITLED.fullmatch(name) else "") for name in names} - {
        ""
    }

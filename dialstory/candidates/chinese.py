"""Which Chinese names are surely a person's, and when two are surely two people's.

No rule can tell that 行者, 悟空 and 大聖 are one, so chinese_people.tsv lists the people of the catalog's novels, each
with their names. Rules proposed the names, and a model struck out and joined them.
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
    ".{1,2}(?:[爺爷公氏生老母婆兄哥嫂姐娘媽妈二三四五六七]|大人|公子|夫人|太太|奶奶|娘子|知[縣县府]|太[守尉師师]|員外|御史|书记|主任)"
)
# Not the person, but their wife, house or the like: 周瑞家的.
_BELONGS = re.compile("家的|媳[婦妇]|娘子|夫人|[府莊庄村寨]")
# People who are known by their role. The first kind never has a name besides; the second may.
_NAMELESS = (
    "店小二",
    "酒保",
    "茶博士",
    "堂倌",
    "跑堂",
    "船家",
    "艄公",
    "梢公",
    "樵夫",
    "牧童",
    "地保",
    "更夫",
    "中軍",
    "店家",
    "門子",
    "禁子",
    "門公",
    "差撥",
    "漁翁",
    "驛丞",
)
_ROLES = (
    *_NAMELESS,
    "國王",
    "女王",
    "龍王",
    "土地",
    "妖邪",
    "怪物",
    "妖王",
    "魔王",
    "老怪",
    "老妖",
    "老魔",
    "妖精",
    "那怪",
    "菩薩",
)
_CLAUSE_START = re.compile(r"(?:^|\W)那?$")
# Names with a surname that are words too.
_WORDS = frozenset(
    "高升 高昇 金花 金鳳 金鈴 花年 花榮 王朝 王法 施安 計全 馬德 林家 方公 李五 王二 王三 張三 張老 龍王 牛王".split()
)
_NEAR = 20_000  # Characters.


@cache
def _lists() -> dict[str, str]:
    with PEOPLE.open(encoding="utf-8", newline="") as file:
        return {row["book_id"]: row["people"] for row in csv.DictReader(file, delimiter="\t")}


def listed_people(book_id: str, text: str) -> list[Entity]:
    """The people of a Chinese novel of the catalog, and then the roles. Other books have none."""
    if book_id not in _lists():
        return []
    people = [*(person.split("/") for person in _lists()[book_id].split()), *([role] for role in _ROLES)]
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
        """One character is never enough. Two may be a word, as 明月 and 高升 are, so their bearer must speak nearby.

        A role counts only where it speaks.
        """
        text = self._text
        spans = [span for span in entity.mentions if span.end - span.start > 1 and not _BELONGS.match(text, span.end)]
        tags = [span.start for span in spans if not self._spoken[span.start] and _SPEAKS.match(text, span.end)]
        if entity.name in _ROLES:
            opening = [span for span in spans if _CLAUSE_START.search(text[max(span.start - 2, 0) : span.start])]
            return [span for span in opening if span.start in tags]

        def is_sure(span: Span) -> bool:
            name = text[span.start : span.end]
            speaks_nearby = bisect_left(tags, span.start - _NEAR) < bisect_left(tags, span.start + _NEAR)
            return speaks_nearby or bool(
                entity.cast_id and (len(name) > 2 or (split_name(name)[1] and name not in _WORDS))
            )

        return list(filter(is_sure, spans))

    def kinship(self, one: Named, other: Named, meet: bool) -> Kinship:
        """`meet` says that the narration sets the two side by side."""
        person, role = sorted((one.entity, other.entity), key=lambda entity: entity.name in _ROLES)
        if role.name in _ROLES:
            # 菩薩 may be 觀音, but is nobody whom the book names more often than all its 菩薩 together.
            apart = role.name in _NAMELESS or len(person.mentions) > len(role.mentions)
            return Kinship.DISTINCT if apart and person.name not in _ROLES else Kinship.UNKNOWN
        if meet or genders_differ(one.entity.gender, other.entity.gender):
            return Kinship.DISTINCT
        if any(ours in theirs or theirs in ours for ours in one.forms for theirs in other.forms):
            return Kinship.ALIKE
        ours, theirs = _surnames(one.entity), _surnames(other.entity)
        if ours & theirs and any(all(map(_TITLED.fullmatch, _names(each.entity))) for each in (one, other)):
            return Kinship.UNKNOWN
        in_cast = one.entity.cast_id and other.entity.cast_id
        return Kinship.DISTINCT if in_cast or (ours and theirs and not ours & theirs) else Kinship.UNKNOWN


def _names(entity: Entity) -> tuple[str, ...]:
    return entity.name, *entity.aliases


def _surnames(entity: Entity) -> set[str]:
    """With a title, or in a name of three characters, the first is a surname even if it is a rare one."""
    names = _names(entity)
    return {split_name(name)[1] or (name[0] if len(name) > 2 or _TITLED.fullmatch(name) else "") for name in names} - {
        ""
    }

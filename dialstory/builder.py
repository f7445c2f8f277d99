"""DialStory's `datasets` builder."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import ClassVar

from datasets import Features, List, Value

from dialstory.labelling.corpora import RED_CHAMBER, pdnc_splits
from dialstory.rows import book_tables, pdnc_tables, plainness_tables, red_chamber_tables
from dialstory.stories import Limits
from longfic.books.catalog import catalog
from longfic.books.selection import Chosen, select
from longfic.data.builder import Builder, Config
from longfic.data.parts import Part
from longfic.errors import LongficError

_TEXT, _NUMBER = Value("string"), Value("int64")
_STORY = Features(
    id=_TEXT, book_id=_TEXT, start=_NUMBER, end=_NUMBER, story=_TEXT, turns=List(_TEXT), num_turns=_NUMBER
)
_GENERATION = Features(**_STORY, characters=List(_TEXT))
_SPEAKERS = Features(
    **_STORY,
    candidates=List(_TEXT),
    aliases=List(List(_TEXT)),
    speakers=List(_NUMBER),
    quote_types=List(_TEXT),
    label_source=_TEXT,
)
_SPLITS = ("train", "validation", "test")
_LIMITS = asdict(Limits())
_MASKING = {name: value for name, value in _LIMITS.items() if name != "asked_turns"}
_ASKING = {name: value for name, value in _LIMITS.items() if name not in ("mask_share", "keep_first", "keep_last")}
# The paper asks five characters of DialGen only, and few labelled Chinese stories have them.
_ASKING_ZH = _ASKING | {"min_characters": 3}
# Books that share characters share a split: 水滸傳 with its sequels here, and 西遊記 with its sequel and 施公案 with
# 彭公案 in train.
_CHINESE_SPLITS = {
    **dict.fromkeys(("23863", "25217", "25350", "25187", "25327", "26739"), "validation"),
    **dict.fromkeys((RED_CHAMBER, "23850", "24032", "24224", "25128", "25602"), "test"),
}
_generation = partial(Config, _SPLITS, _GENERATION, options=_MASKING, task="dialstory.task:GenerationTask")
_speakers = partial(Config, _SPLITS, _SPEAKERS, unlicensed=_SPLITS[1:], task="dialstory.task:SpeakerTask")


class DialStory(Builder):
    NAME = "dialstory"
    VERSION = "2.0.0"
    CONFIGS: ClassVar[Mapping[str, Config]] = {
        "DialGen": _generation("Write a story's masked turns.", in_demo=True),
        "DialSpk": _speakers("Choose each turn's speaker.", options=_ASKING, in_demo=True),
        "DialGen-zh": _generation("DialGen in Chinese."),
        "DialSpk-zh": _speakers("DialSpk in Chinese.", options=_ASKING_ZH),
    }

    def parts(self) -> Sequence[Part]:
        language = "zh" if self.config_name.endswith("-zh") else "en"
        for entry in (catalog()[book.id] for book in self.books or () if _in_catalog(book)):
            if entry.language not in ("en", "zh"):
                raise LongficError(f"DialStory is in English and Chinese, and book {entry.id} is in {entry.language}.")
        limits = asdict(Limits(**{name: value for name, value in self.options.items() if name != "seed"}))
        books = self.books or select(entry.id for entry in catalog().values() if entry.language == language)
        books = [book for book in books if not _in_catalog(book) or catalog()[book.id].language == language]
        settings = (limits, self.options["seed"])
        parts = [part for book in books if (part := self._part(book, settings))]
        if self.config_name == "DialSpk-zh" and self.books is None:
            parts.append(Part(plainness_tables, settings, splits=_SPLITS[1:]))
        return parts

    def _part(self, book: Chosen, settings: tuple[object, ...]) -> Part | None:
        split = split_of(book)
        # A catalog book's speakers are asked outside the training split only where people have labelled them.
        automatic = split == "train" or not _in_catalog(book)
        if automatic or self.config_name.startswith("DialGen"):
            return Part(book_tables, (book, split, automatic, *settings), book.id, (split,))
        if book.id in pdnc_splits():
            return Part(pdnc_tables, (book.id, split, *settings), book.id, (split,))
        return Part(red_chamber_tables, settings, splits=_SPLITS[1:]) if book.id == RED_CHAMBER else None


def split_of(book: Chosen) -> str:
    """A novel has one split in every config and edition, so that no task trains on another's test stories."""
    if not _in_catalog(book):
        return "test"
    return (pdnc_splits() | _CHINESE_SPLITS).get(book.id, "train")


def _in_catalog(book: Chosen) -> bool:
    return book.file is None and book.id in catalog()

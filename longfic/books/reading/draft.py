"""A book's paragraphs and headings, before they are joined into a `Book`."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

# The level of a line that belongs to the heading above it.
SUBTITLE = 7

Opening = Literal["", "part", "chapter", "prologue or epilogue"]


@dataclass(slots=True)
class Paragraph:
    text: str
    level: int = 0  # 1 to 6, or SUBTITLE, if the format marks it as a heading
    opens: Opening = ""
    label: str = ""  # the title that an EPUB's navigation gives to what starts here
    matter: str = ""  # the front or back matter that starts here, such as "the preface"
    starts_file: bool = False  # within an EPUB
    cut: str = ""  # what it is, if it is not story


@dataclass
class Draft:
    paragraphs: list[Paragraph] = field(default_factory=list)
    title: str = ""
    author: str = ""
    language: str = ""
    anchors: dict[str, int] = field(default_factory=dict)  # the paragraph at each HTML id
    # What was left out that is no paragraph, with its number of characters.
    removed: Counter[str] = field(default_factory=Counter)

    def story(self) -> list[Paragraph]:
        return [paragraph for paragraph in self.paragraphs if not paragraph.cut]

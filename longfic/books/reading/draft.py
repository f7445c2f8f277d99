"""What a reader of one file format hands on."""

from dataclasses import dataclass, field


@dataclass
class Draft:
    paragraphs: list[str] = field(default_factory=list)
    headings: dict[str, int] = field(default_factory=dict)  # text and level of each that the format marks
    title: str = ""
    author: str = ""
    language: str = ""
    left_out: list[str] = field(default_factory=list)  # in words, for the user

"""Turning lines as they were typed into paragraphs of one line each."""

import re

# Han characters, kana, and their punctuation: scripts written without spaces.
_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\ufe30-\ufe6f\uff00-\uffef\U00020000-\U0003ffff"
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
_STRAY_SPACES = re.compile(f" (?:(?<=[{_UNSPACED}“”‘’…—─] )|(?=[{_UNSPACED}“”‘’…—─]))")
_SPACES = re.compile(r"\s+")
_BLANK_LINES = re.compile(r"\n\s*\n")
# A line broken at the hyphen of a compound, but not at the hanging one of "two- and threefold".
_BROKEN_COMPOUND = re.compile(r"-(?<=[^\W\d_]-)[ \t]*\n\s*(?=[^\W\d_])(?!(?:and|or|und|oder)\s)")
CHINESE_HEADING = r"(?:楔子|第[\d〇○零一二三四五六七八九十百千]+[回章])(?:[\s：:]|$)"
_CHINESE_HEADING = re.compile(CHINESE_HEADING)


def blocks(text: str) -> list[str]:
    """The runs of lines between empty lines."""
    return [block.strip("\n") for block in _BLANK_LINES.split(text) if block.strip()]


def is_unspaced(text: str) -> bool:
    """Whether the text is mostly in Chinese or Japanese."""
    sample = "".join(text[:: len(text) // 2000 + 1].split())
    return len(_UNSPACED_CHARACTER.findall(sample)) * 2 > len(sample)


def ends_sentence(line: str) -> bool:
    return line.rstrip().rstrip("_*").endswith((*".!?:…\"'”’»«)]—。．！？：」』）", "--"))


def is_chinese_heading(text: str) -> bool:
    return bool(_CHINESE_HEADING.match(text.lstrip()))


def unwrap(block: str, *, unspaced: bool = False) -> str:
    """The lines of one paragraph as one line, with single spaces."""
    if unspaced and not is_chinese_heading(block):
        # A full-width space parts verses or the items of a list. Any other between such characters is a slip.
        joined = " ".join(line.strip() for line in block.strip().split("\n"))
        return _STRAY_SPACES.sub("", _SPACES.sub(lambda run: "\u3000" if "\u3000" in run[0] else " ", joined))
    return " ".join(_BROKEN_COMPOUND.sub("-", block).split())


def split_at_indents(block: str) -> list[str]:
    """Where paragraphs have no empty line between them, each opens with an indent. A heading may lack one."""
    paragraphs: list[list[str]] = []
    after_heading = True
    for line in block.split("\n"):
        heading = is_chinese_heading(line)
        if heading or after_heading or line.startswith(("\t", "\u3000", "  ")):
            paragraphs.append([])
        paragraphs[-1].append(line)
        after_heading = heading
    return ["\n".join(lines) for lines in paragraphs]

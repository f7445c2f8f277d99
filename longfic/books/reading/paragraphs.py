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
_CHINESE_NUMBER = r" ?[\d〇○零一二两兩三四五六七八九十百千万萬]+ ?"
_THEN_SPACE = r"(?=[\s：:]|$)"
# Web novels often put no space before a title. A sentence that starts "In chapter four" is longer, or has a stop.
_THEN_TITLE = rf"(?:{_THEN_SPACE}|(?!合)(?=[^。；“”「」\n]{{1,25}}(?<![，：])$))"
CHINESE_PART = rf"(?:第{_CHINESE_NUMBER}卷{_THEN_TITLE}|(?:第{_CHINESE_NUMBER}[部集]|卷{_CHINESE_NUMBER}){_THEN_SPACE})"
CHINESE_CHAPTER = (
    rf"【?(?:正文\s*|第{_CHINESE_NUMBER}卷[^。\n]{{0,20}}\s)?"
    rf"(?:楔子{_THEN_SPACE}|第{_CHINESE_NUMBER}(?:[回节節话話]{_THEN_SPACE}|(?:章|回(?!.*，)){_THEN_TITLE}))"
)
CHINESE_EXTRA = rf"(?:番外{_THEN_TITLE}|(?:序章|序幕|引子|尾[声聲]|[终終]章|大[结結]局){_THEN_SPACE})"
_CHINESE_HEADING = re.compile(f"{CHINESE_CHAPTER}|{CHINESE_PART}|{CHINESE_EXTRA}")
# Soft hyphens, word joiners, zero-width spaces, direction marks and control codes. A hair space beside punctuation is
# only typesetting. Zero-width joiners stay, since some scripts and emoji need them.
_INVISIBLE = re.compile(
    r"\xad[ \t]*\n[ \t]*(?=\w)|\x1b\[[\d;]*m"
    r"|[\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\x01-\x08\x0e-\x1b\x7f]"
    r"|\u200a(?:(?<!\w\u200a)|(?!\w))"
)
_MIN_UNFINISHED_PROSE_WORDS = 12


def blocks(text: str) -> list[str]:
    """The runs of lines between empty lines."""
    return [block.strip("\n") for block in _BLANK_LINES.split(text) if block.strip()]


def is_unspaced(text: str) -> bool:
    """Whether the text is mostly in Chinese or Japanese."""
    sample = "".join(text[:: len(text) // 2000 + 1].split())
    return len(_UNSPACED_CHARACTER.findall(sample)) * 2 > len(sample)


def ends_sentence(line: str) -> bool:
    return line.rstrip().rstrip("_*").endswith((*".!?:…\"'”’»«)]—。．！？：」』）", "--"))


def is_prose(paragraph: str) -> bool:
    """Whether it reads as sentences, and not as a title, a name or an entry in a list."""
    start = paragraph[:500]
    if _UNSPACED_CHARACTER.search(start):
        return any(stop in start for stop in "。！？") or len(paragraph) > 100
    words = re.findall(r"[^\W\d_][\w'’-]*", start)
    is_running = len(words) > 1 and sum(not word[0].isupper() for word in words) * 2 >= len(words)
    return is_running and (ends_sentence(paragraph) or len(words) >= _MIN_UNFINISHED_PROSE_WORDS)


def without_invisible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def is_chinese_heading(text: str) -> bool:
    return bool(_CHINESE_HEADING.match(text.lstrip()))


def unwrap(block: str, *, unspaced: bool = False) -> str:
    """The lines of one paragraph as one line, with single spaces."""
    if unspaced and not is_chinese_heading(block):
        # A full-width space parts verses or the items of a list. Any other between such characters is a slip.
        joined = " ".join(line.strip() for line in block.strip().split("\n"))
        return _STRAY_SPACES.sub("", _SPACES.sub(lambda run: "\u3000" if "\u3000" in run[0] else " ", joined))
    line = _BROKEN_COMPOUND.sub("-", block).replace("\n", " ").strip()
    # Most paragraphs are right by now, and need not be cut into words. No other white space is printable.
    return line if "  " not in line and line.isprintable() else " ".join(line.split())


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

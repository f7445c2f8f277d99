"""What a language model is asked, in the story's language, and how its turns are read from a reply."""

import re

from dialstory.masks import numbered
from longfic.runs.prompts import Prompt
from longfic.runs.task import Example, Row

_WHO = {
    False: "{story}\n\nQuestion: In the story above, who speaks the words that follow [{number}] ({turn})?",
    True: "{story}\n\n问题：在上面的故事里，[{number}]后面的那句话（{turn}）是谁说的？",
}
_WRITE = {
    False: (
        "{story}\n\nIn the story above, each number in square brackets stands for something that a character says. "
        "Write the missing words, {count} in all, as a numbered list with one line each and nothing else."
    ),
    True: (
        "{story}\n\n上面的故事里，每个方括号中的数字代表人物说的一句话。"
        "请写出缺少的这{count}句话，按编号每句一行，不要写别的内容。"
    ),
}
_CUE = {False: "\nAnswer:", True: "\n答案："}
# `numbered`, as a card shows it.
_NUMBERING = (
    "import re",
    r"""story = re.sub(r"\[(\d+)\]", r"(\1)", row["story"])  # A footnote's mark would look like a mask's number.""",
    'for number in range(1, len(row["turns"]) + 1):',
    '    story = story.replace("[MASK]", f"[{number}]", 1)',
)
_TOKENS_A_TURN = 96
_QUOTED_CHARACTERS = 60
_MAX_SKIP = 5
_NUMBERED = re.compile(r"[\s*>#-]*(?:\[(\d{1,3})\][.:：]?|[(（]?(\d{1,3})[.):、．：）](?!\d))\**\s*(.*)")
_IN_MARKS = re.compile(r"""“([^“”]*)”|"([^"]*)"|「([^「」]*)」|[‘'](.*)[’']""")


def speaker_prompts(row: Row, chinese: bool) -> list[Prompt]:
    story, candidates = numbered(row), tuple(row["candidates"])
    starts = (turn if len(turn) <= _QUOTED_CHARACTERS else f"{turn[:_QUOTED_CHARACTERS]}…" for turn in row["turns"])
    return [
        Prompt(_WHO[chinese].format(story=story, number=number, turn=f"“{start}”"), candidates, _CUE[chinese])
        for number, start in enumerate(starts, 1)
    ]


def generation_prompt(row: Row, chinese: bool) -> Prompt:
    count = len(row["turns"])
    text = _WRITE[chinese].format(story=numbered(row), count=count)
    return Prompt(text, cue=_CUE[chinese] + "\n", max_tokens=_TOKENS_A_TURN * count)


def speaker_example(chinese: bool) -> Example:
    """The first of `speaker_prompts`, for a card."""
    lines = [
        *_NUMBERING,
        'turn = row["turns"][0]  # Each turn is asked on its own. This is the first.',
        f'turn = turn if len(turn) <= {_QUOTED_CHARACTERS} else turn[:{_QUOTED_CHARACTERS}] + "…"',
        f"template = {_WHO[chinese]!r}",
        'question = template.format(story=story, number=1, turn=f"“{turn}”")',
    ]
    return Example("\n".join(lines), 'row["speakers"][0]', 'row["candidates"]')


def generation_example(chinese: bool) -> Example:
    """`generation_prompt`, for a card."""
    template = _WRITE[chinese] + _CUE[chinese] + "\n"
    lines = [
        *_NUMBERING,
        f"template = {template!r}",
        'question = template.format(story=story, count=len(row["turns"]))',
    ]
    return Example("\n".join(lines), 'row["turns"]')


def read_turns(reply: str) -> list[str]:
    """Numbered lines go to their masks, and lines between them are remarks. Without numbers, each line is a turn."""
    lines = [line.strip() for line in reply.splitlines() if line.strip()]
    matches = [match for match in map(_NUMBERED.fullmatch, lines) if match]
    if not matches:
        return [_unquoted(line) for line in lines]
    turns: list[str] = []
    for match in matches:
        number = int(match[1] or match[2])
        # A skipped number leaves its mask empty, but a wild one adds a single turn.
        turns += [""] * (number - len(turns)) if number <= len(turns) + _MAX_SKIP else []
        # A line may repeat its number: "1. [1] Yes."
        said = _unquoted(match[3].removeprefix(f"[{number}]").strip())
        if 0 < number <= len(turns) and not turns[number - 1]:
            turns[number - 1] = said
        else:
            turns.append(said)
    return turns


def _unquoted(line: str) -> str:
    match = _IN_MARKS.fullmatch(line)
    return match[match.lastindex or 0].strip() if match else line

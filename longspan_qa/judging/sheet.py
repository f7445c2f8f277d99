"""A blind sheet for human raters, and the key that says whose answers each of its rows holds."""

import json
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

from longfic.errors import LongficError
from longfic.files.digests import digest, draw
from longfic.files.sheets import write_sheet
from longfic.files.writing import refuse_overwriting, write_text

if TYPE_CHECKING:  # `rank` reads sheets, and need not load datasets for that.
    from longspan_qa.judging.answers import Answered

SHEET_VERSION = 1
KEY_FORMAT = "longfic-sheet-key"
KEY_VERSION = 1
KEY_ENDING = ".key.jsonl"
VERDICT_COLUMN = "verdict (A, B, tie or none)"


def write_blind_sheet(questions: Sequence["Answered"], path: Path, seed: int, *, reference: bool) -> tuple[int, Path]:
    """One row for each pair of answers, with pairs and sides in random order. Returns their number and the key."""
    if path.suffix.lower() != ".csv":
        raise LongficError(f"The sheet is a CSV file, so {path} must end in .csv.")
    key_path = path.with_name(path.stem + KEY_ENDING)
    refuse_overwriting(path)
    rows, keys = [], []
    for question in questions:
        row, alike = question.row, {}
        for pair in combinations(sorted(question.answers), 2):
            # The answers are in the digest, so that no other sheet's key fits. The letters keep Excel from a number.
            item = "item-" + digest(seed, row["id"], row["question"], pair, [question.answers[s] for s in pair])[:12]
            alike[item] = pair[::-1] if draw(2, "side", item) else pair
        # A question's rows stay together, because a rater has to recall the book for each question.
        for item in sorted(alike):
            answers = [question.answers[system] for system in alike[item]]
            references = ["\n\n".join(row["answers"])] if reference else []
            rows.append([item, row["title"] or row["book_id"], row["question"], *references, *answers, "", ""])
            lengths = [len(answer) for answer in answers]
            keys.append({"id": item, "question_id": row["id"], "systems": alike[item], "lengths": lengths})
    if not rows:
        raise LongficError("No question has two systems' answers, so there is no pair to rate.")
    shown = ["book", "question", "reference"] if reference else ["book", "question"]
    header = {"format": KEY_FORMAT, "version": KEY_VERSION, "signature": {"seed": seed}}
    key = "".join(json.dumps(record) + "\n" for record in (header, *keys))
    # The key comes first, so that no sheet is without one. The same key may be left from an attempt that failed.
    had_key = key_path.is_file()
    if not (had_key and key_path.read_bytes() == key.encode()):
        refuse_overwriting(key_path)
    write_text(key_path, key)
    try:
        write_sheet(path, SHEET_VERSION, ["item", *shown, "answer A", "answer B", VERDICT_COLUMN, "rater"], rows)
    except LongficError:
        if not had_key:
            key_path.unlink()
        raise
    return len(rows), key_path

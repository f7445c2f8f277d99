"""NarrativeQA, from its Parquet files on the Hub, which repeat a whole story in each of its questions' rows."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from longfic.data.parts import Row, Tables
from longfic.errors import LongficError
from longspan_qa.sets.narrativeqa_text import story_text
from longspan_qa.sets.public_sets import question_row

REPO = "deepmind/narrativeqa"
REVISION = "2e643e7363944af1c33a652d1c87320d0871c4e4"
_NAMES = ("document.id", "document.summary.title")
# Each row can hold megabytes.
_BATCH_ROWS = 32


def question_tables(split: str) -> Tables:
    stories: dict[str, list[Row]] = {}
    for batch in _batches(split, (*_NAMES, "question.text", "answers")):
        for each in batch.to_pylist():
            book, title = each["document"]["id"], each["document"]["summary"]["title"]
            rows = stories.setdefault(book, [])
            answers = (answer["text"] for answer in each["answers"])
            rows.append(question_row(book, len(rows) + 1, title, each["question"]["text"], answers))
    return {("narrativeqa", split): [row for rows in stories.values() for row in rows]}


def text_tables(split: str) -> Tables:
    stories: dict[str, Row] = {}
    for batch in _batches(split, (*_NAMES, "document.kind", "document.text")):
        for document in batch["document"]:
            if (book := document["id"].as_py()) not in stories:
                story = document.as_py()
                text = story_text(story["text"], story["kind"])
                stories[book] = {"book_id": book, "title": story["summary"]["title"], "text": text}
    return {("narrativeqa_texts", split): list(stories.values())}


def _batches(split: str, columns: tuple[str, ...]) -> Iterator[Any]:
    for path in _download(split):
        with pq.ParquetFile(path) as file:
            yield from file.iter_batches(_BATCH_ROWS, columns=columns)


def _download(split: str) -> list[Path]:
    from huggingface_hub import snapshot_download

    pattern = f"data/{split}-*.parquet"
    try:
        folder = snapshot_download(REPO, repo_type="dataset", revision=REVISION, allow_patterns=pattern)
    except OSError as error:
        raise LongficError(
            f"Could not get {REPO} from the Hugging Face Hub ({type(error).__name__}). "
            "LONGFIC_MIRROR does not hold it: it needs the Hub, or HF_ENDPOINT set to a copy."
        ) from None
    files = sorted(Path(folder).glob(pattern))
    # Offline, the client hands over whatever an interrupted download left. Files are named SPLIT-00000-of-00008.
    if not files or len(files) != int(files[0].stem.partition("-of-")[2][:5] or len(files)):
        raise LongficError(f"The {split} files of {REPO} are missing or incomplete. Try again with the Hub in reach.")
    return files

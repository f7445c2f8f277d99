"""Export a benchmark, and read it with stock `datasets`."""

import subprocess
import sys
from tempfile import TemporaryDirectory

from datasets import load_dataset

with TemporaryDirectory() as folder:
    subprocess.run(
        [sys.executable, "-m", "longfic", "build", "gandalf", "--books", "sample", "--out", folder], check=True
    )
    row = load_dataset(folder, "Desc2Name-Rep", split="level_3")[0]
    books = {book["book_id"]: book["text"] for book in load_dataset(folder, row["texts"], split="test")}

print("Who is", row["question"] + "?", row["choices"][row["label"]])
for passage in row["evidence"]:
    print("Evidence:", books[row["book_id"]][passage["start"] : passage["end"]])

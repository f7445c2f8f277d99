"""Train a small encoder on GANDALF's `train` split, and keep the checkpoint that is best on `validation`.

Each of a question's ten names is scored against a retrieved passage. The defaults are a quick trial, with too few
questions to show that the model has learned, and too few books for a useful interval.
For a real run: --books 0 --questions 0 --tokens 400
"""

from argparse import ArgumentParser
from typing import Any

import evaluate
from transformers import AutoModelForMultipleChoice, AutoTokenizer, Trainer, TrainingArguments

import longfic

BOOKS = {"train": ["46774", "67627"], "validation": ["40416", "69196"]}

parser = ArgumentParser(description=__doc__)
parser.add_argument("--model", default="cross-encoder/ms-marco-MiniLM-L6-v2")
parser.add_argument("--books", type=int, default=2, choices=range(3), help="Of each split; 0 takes them all.")
parser.add_argument("--questions", type=int, default=24, help="Of each split; 0 takes them all.")
parser.add_argument("--tokens", type=int, default=64, help="Of the passage that is retrieved for a question.")
parser.add_argument("--epochs", type=int, default=2)
parser.add_argument("--out", default="longfic-runs/checkpoints")
flags = parser.parse_args()

tokenizer = AutoTokenizer.from_pretrained(flags.model)
metric = evaluate.load(longfic.metric_path("level_accuracy"))


def encode(row: dict[str, Any]) -> Any:
    """Ten sequences: the claim that a name fits the description, then the passage that opens the row's prompt."""
    passage = row["prompt"].rpartition("\n\nQuestion:")[0]
    claims = [f"{name} is {row['question']}." for name in row["choices"]]
    length = flags.tokens + 32
    return tokenizer(claims, [passage] * len(claims), truncation=True, padding="max_length", max_length=length)


def load(split: str) -> Any:
    """Under new names, so that the model cannot learn who is who by heart."""
    books = BOOKS[split][: flags.books] or None
    rows = longfic.load("gandalf", "Desc2Name-Rep", split=split, books=books, context=f"retrieve:{flags.tokens}")
    return rows.shuffle(seed=0).take(min(flags.questions or len(rows), len(rows))).map(encode)


train, validation = load("train"), load("validation")


def compute_metrics(output: Any) -> dict[str, float]:
    chosen = output.predictions.argmax(-1)
    return metric.compute(
        predictions=chosen, references=output.label_ids, levels=validation["level"], groups=validation["book_id"]
    )


arguments = TrainingArguments(
    flags.out,
    num_train_epochs=flags.epochs,
    per_device_train_batch_size=4,
    learning_rate=3e-5,
    eval_strategy="epoch",
    save_strategy="epoch",
    save_only_model=True,
    save_total_limit=1,
    load_best_model_at_end=True,
    metric_for_best_model="accuracy",  # Or a level's, such as accuracy_level_2.
)
model = AutoModelForMultipleChoice.from_pretrained(flags.model)
trainer = Trainer(model, arguments, train_dataset=train, eval_dataset=validation, compute_metrics=compute_metrics)
trainer.train()

scores = trainer.predict(validation).metrics
print("Best checkpoint:", trainer.state.best_model_checkpoint)
for name, value in scores.items():
    if "accuracy" in name:
        print(f"validation {name.removeprefix('test_')}: {value:.3f}")

"""Score a model during training, a retrieval function and a baseline, and draw them in one report.

python examples/side_by_side.py [BOOKS [REPORT]]
"""

import sys
from tempfile import TemporaryDirectory
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    DataCollatorForLanguageModeling,
    Trainer,
    TrainingArguments,
)

import longfic

books = sys.argv[1] if sys.argv[1:] else "12,43,46,208,215,558,696,4517"
page = sys.argv[2] if sys.argv[2:] else "longfic-report.html"
questions: dict[str, Any] = {"benchmark": "gandalf", "config": "Desc2Name-Rep", "books": books, "limit": 12}


def retrieve_and_count(question: longfic.Question) -> int:
    """Choose the name that the three paragraphs nearest to the question have most often."""
    paragraphs = question.context.split("\n\n")
    index = TfidfVectorizer(stop_words="english").fit(paragraphs)
    likeness = (index.transform(paragraphs) @ index.transform([question.text]).T).toarray()[:, 0]
    found = " ".join(paragraphs[place] for place in likeness.argsort()[-3:])
    counts = [sum(found.count(word) for word in name.split() if len(word) > 3) for name in question.choices]
    return counts.index(max(counts))


model = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
tokenizer = AutoTokenizer.from_pretrained("distilbert/distilgpt2", pad_token="<|endoftext|>")
story = [tokenizer(paragraph[:200]) for paragraph in longfic.read_book("sample").text.split("\n\n")[:6]]

with TemporaryDirectory() as folder:
    arguments = TrainingArguments(
        folder, max_steps=2, per_device_train_batch_size=2, eval_strategy="steps", eval_steps=1, save_strategy="no"
    )
    collator = DataCollatorForLanguageModeling(tokenizer, mlm=False)
    trainer = Trainer(model, arguments, collator, story[:4], story[4:], processing_class=tokenizer)
    scores = longfic.ScoreCallback(trainer, **questions, context="retrieve:100", name="distilgpt2, in training")
    trainer.add_callback(scores)
    trainer.train()

results = [
    scores.results[2],
    longfic.run(**questions, model=retrieve_and_count, name="my-rag"),
    longfic.run(**questions, model="tfidf"),
]
for result in results:
    print(result)
print("Wrote", longfic.report(results, out=page).path)

"""The examples that open an export's card. They read a row and make its prompt with stock `datasets` alone."""

import json
from collections.abc import Mapping, Sequence

from longfic.data.builder import Config
from longfic.models.letters import letter_question
from longfic.registry import Benchmark
from longfic.runs.task import Example

# Further examples are folded, so that the card's own text stays near the top.
_SHOWN = 2
_OWN_CONTEXT = "A row holds its own text, so it needs no join. Without streaming, `datasets` unpacks every split."
_JOINED = "A text is stored once, in a config of its own, and a row names it by `book_id`."


def usage(benchmark: Benchmark, splits: Mapping[str, Sequence[str]], address: str | None) -> str:
    """Markdown with an example for each way of asking. `splits` are the export's by config, and `address` its repo."""
    specs: Mapping[str, Config] = benchmark.builder_class.CONFIGS
    asked = [name for name in splits if specs[name].has_questions] or list(splits)
    alike: dict[tuple[object, ...], list[str]] = {}
    for name in sorted(asked, key=lambda name: (not specs[name].has_contexts, not specs[name].in_demo)):
        spec = specs[name]
        example = benchmark.open_task(name).example if spec.has_questions and (spec.task or benchmark.task) else None
        alike.setdefault((example, spec.has_contexts, "texts" in spec.features or spec.texts), []).append(name)
    examples = []
    for (example, *_), (name, *others) in alike.items():
        spec = specs[name]
        about = [f"**`{name}`.**", _OWN_CONTEXT if spec.has_contexts else _JOINED if spec.texts else spec.description]
        if others:
            about.append(f"The same code serves {', '.join(f'`{other}`' for other in others)}.")
        split = "test" if "test" in splits[name] else splits[name][0]
        lines = _loading(name, spec, split, address)
        lines += _prompting(example, spec) if isinstance(example, Example) else ["print(row)"]
        examples.append(" ".join(about) + "\n\n```python\n" + "\n".join(lines) + "\n```")
    if folded := examples[_SHOWN:]:
        examples[_SHOWN:] = ["<details><summary>The other configs</summary>", *folded, "</details>"]
    return "\n\n".join(examples)


def _loading(config: str, spec: Config, split: str, address: str | None) -> list[str]:
    """Code that sets `row`, and `context` if the row is about a text."""
    # load_dataset refuses the path ".", which has no name.
    here = ["import os", "", "data = os.getcwd()  # Or the path of the folder that holds this card."]
    lines = ["from datasets import load_dataset", *(["", f'data = "{address}"'] if address else here)]
    if spec.has_contexts:
        rows = f'load_dataset(data, "{config}", split="{split}", streaming=True)'
        return [*lines, f"row = next(iter({rows}))", 'context = row["context"]']
    lines.append(f'row = load_dataset(data, "{config}", split="{split}")[0]')
    if spec.texts:
        texts = 'row["texts"]' if "texts" in spec.features else f'"{spec.texts}"'
        lines.append(f'books = load_dataset(data, {texts}, split="{split}")')
        lines.append('context = books[list(books["book_id"]).index(row["book_id"])]["text"]')
    return lines


def _prompting(example: Example, spec: Config) -> list[str]:
    """Code that sets `prompt`, as a served model is sent it, and the right `answer`."""
    lines = ["", *example.question.splitlines()]
    parts = ['context + "\\n"', "question"] if spec.is_about_books else ["question"]
    if example.choices:
        closing = "\n".join(letter_question("", ["any"]).splitlines()[2:])
        lines.append(f'choices = [f"{{chr(65 + n)}}. {{choice}}" for n, choice in enumerate({example.choices})]')
        lines.append(f"closing = {json.dumps(closing)}")
        parts += ["*choices", "closing"]
    lines.append(f'prompt = "\\n".join([{", ".join(parts)}])' if parts[1:] else "prompt = question")
    lines.append(f"answer = chr(65 + {example.answer})" if example.choices else f"answer = {example.answer}")
    return [*lines, "print(prompt[-600:], answer)"]

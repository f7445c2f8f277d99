"""Any benchmark's config as an lm-eval task, with the same prompts, contexts and scores as `longfic run`.

A task file names a subclass, the benchmark as `dataset_path` and the config as `dataset_name`. Its `output_type` is
`multiple_choice` to score choices by likelihood, or `generate_until` to have the model write, choices by letter.
"""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import datasets
from lm_eval.api.instance import Instance
from lm_eval.api.metrics import mean
from lm_eval.api.task import ConfigurableTask

from longfic.books.passages.context import Excerpts, read_policy
from longfic.errors import LongficError
from longfic.files.digests import digest
from longfic.models.letters import parse_letter
from longfic.models.protocols import Tokenizer
from longfic.models.thinking import split_thinking
from longfic.models.tokens import EstimatedTokens
from longfic.runs.asking import as_context, check_window, likeliest, output_tokens
from longfic.runs.task import Row, Task


@dataclass(frozen=True)
class Material:
    task: Task
    rows: Sequence[Row]
    texts: Mapping[str, str]
    signature: Mapping[str, str]  # Has `data`, the data version.


@dataclass(frozen=True)
class _Reader:
    tokenizer: Tokenizer
    window: int | None


class LmEvalTask(ConfigurableTask):
    def __init__(self, config: dict[str, Any]) -> None:
        # lm-eval passes the model's arguments and --metadata together as `metadata`.
        given = config.get("metadata") or {}
        split = given.get("split", config.get("test_split", "test"))
        self._material = self.open_material(config["dataset_path"], config["dataset_name"], split, given)
        self._task, self._rows = self._material.task, {row["id"]: row for row in self._material.rows}
        self._answer_by = "letter" if config["output_type"] == "generate_until" else "likelihood"
        self._policy = read_policy(given.get("context", "none"))
        self._reader = _find_reader(given)
        self._check()
        self._book: tuple[str, Excerpts] | None = None
        self._seen: dict[str, dict[str, Any]] = {}
        signature = {**self._material.signature, "context": str(self._policy), "tokenizer": self._reader.tokenizer.name}
        self._signature = digest(signature, [repr(self._task.prompts(row)) for row in self._rows.values()])[:12]
        settings = {key: value for key, value in config.items() if key != "class"}
        super().__init__(
            config=settings
            | {
                "test_split": "test",
                "doc_to_text": "id",
                "doc_to_target": "id",
                "fewshot_config": {"samples": []},
                "metric_list": [],
                # The model's arguments stay out: they may hold a key.
                "metadata": {"version": signature["data"], "signature": signature},
            }
            | ({"generation_kwargs": {"until": [], "do_sample": False}} if self._answer_by == "letter" else {})
        )

    @abstractmethod
    def open_material(self, benchmark: str, config: str, split: str, given: Mapping[str, Any]) -> Material:
        """`given` may have `books`, `limit` and `options`."""

    def _check(self) -> None:
        texts = self._material.texts
        if self._policy.kind != "none" and not texts:
            raise LongficError("These rows point into no book, so they take no context.")
        books = ((book, texts[book]) for book in dict.fromkeys(map(self._task.group, self._rows.values())))
        prompts = (prompt for row in self._rows.values() for prompt in self._task.prompts(row))
        check_window(books, prompts, self._policy, self._answer_by, self._reader)

    def download(self, *_: Any, **__: Any) -> None:
        self.dataset = {"test": datasets.Dataset.from_dict({"id": list(self._rows)})}

    def build_all_requests(self, **arguments: Any) -> None:
        # lm-eval's request cache knows a task by its name alone, and by this.
        arguments["tokenizer_name"] = f"{arguments.get('tokenizer_name', '')}-{self._signature}"
        super().build_all_requests(**arguments)

    def fewshot_context(self, doc: Row, num_fewshot: int, **arguments: Any) -> list[str]:
        if num_fewshot:
            raise LongficError("longfic's tasks are zero-shot: an example would need a book of its own.")
        row = self._rows[doc["id"]]
        context, system = self._context(row), arguments.get("system_instruction")
        texts = [context + prompt.render(self._answer_by == "letter") for prompt in self._task.prompts(row)]
        if not arguments.get("apply_chat_template"):
            return [(system or "") + text for text in texts]
        opening = [{"role": "system", "content": system}] if system else []
        return [arguments["chat_template"]([*opening, {"role": "user", "content": text}]) for text in texts]

    def _context(self, row: Row) -> str:
        if self._policy.kind == "none":
            return ""
        book = self._task.group(row)
        if self._book is None or self._book[0] != book:
            self._book = (book, Excerpts(self._material.texts[book], self._policy, self._reader.tokenizer.count))
        excerpts, evidence = self._book[1], self._task.evidence(row)
        excerpt = excerpts.find(self._task.query(row), evidence)
        self._seen[row["id"]] = excerpts.seen(excerpt, evidence)
        return as_context(excerpts.text(excerpt))

    def construct_requests(self, doc: Row, ctx: list[str], **arguments: Any) -> list[Instance]:
        requests: list[tuple[str, tuple[Any, ...]]] = []
        for prompt, text in zip(self._task.prompts(self._rows[doc["id"]]), ctx, strict=True):
            if tokens := output_tokens(prompt, self._answer_by):
                # --gen_kwargs overrides these, as a reasoning model's budget must.
                given = {key: value for key, value in (self.config.generation_kwargs or {}).items() if value != []}
                requests.append(
                    ("generate_until", (text, {"until": list(prompt.stop), "max_gen_toks": tokens} | given))
                )
            else:
                choices = prompt.choices if arguments.get("apply_chat_template") else prompt.continuations
                requests += [("loglikelihood", (text, choice)) for choice in choices]
        return [
            Instance(request_type=kind, doc=doc, arguments=values, idx=index, metadata=arguments["metadata"])
            for index, (kind, values) in enumerate(requests)
        ]

    def process_results(self, doc: Row, results: Sequence[Any]) -> dict[str, Any]:
        row, outputs = self._rows[doc["id"]], iter(results)
        prompts = self._task.prompts(row)
        answers: list[Any] = []
        normalized = []
        for prompt in prompts:
            if output_tokens(prompt, self._answer_by):
                reply = split_thinking(next(outputs))[0].strip()
                letter = parse_letter(reply, prompt.choices) if prompt.choices else reply
                answers.append(-1 if letter is None else letter)
            else:
                logprobs = [next(outputs)[0] for _ in prompt.choices]
                answers.append(likeliest(prompt, logprobs, "likelihood"))
                normalized.append(likeliest(prompt, logprobs, "normalized"))
        prediction = self._task.prediction(row, answers)
        scores: dict[str, Any] = dict(self._task.row_scores(row, prediction))
        if len(normalized) == len(prompts):
            name, value = next(iter(self._task.row_scores(row, self._task.prediction(row, normalized)).items()))
            scores[f"{name}_norm"] = value
        elif self._answer_by == "letter" and prompts[0].choices:
            scores["unparseable"] = answers.count(-1) / len(answers)
        if self._policy.kind != "none":
            if row["id"] not in self._seen:  # The requests came from lm-eval's cache.
                self._context(row)
            scores["book_seen"] = self._seen[row["id"]]["share"]
            if self._policy.kind == "evidence":
                scores["evidence_cut"] = float(self._seen[row["id"]]["evidence_cut"])
        return scores | dict.fromkeys(self._task.pooled, (row["id"], prediction))

    def aggregation(self) -> dict[str, Callable[[Any], float]]:
        return defaultdict(lambda: mean, {name: partial(self._pool, name) for name in self._task.pooled})

    def _pool(self, name: str, items: Sequence[tuple[str, Any]]) -> float:
        return self._task.score([self._rows[key] for key, _ in items], [prediction for _, prediction in items])[name]

    def higher_is_better(self) -> dict[str, bool]:
        return {}


def _find_reader(given: Mapping[str, Any]) -> _Reader:
    """The model's own tokenizer and window, where its arguments name them: `hf` would cut a long context silently."""
    window = int(given["max_length"]) if given.get("max_length") else None
    name = given.get("tokenizer") or given.get("pretrained")
    if not isinstance(name, str):
        return _Reader(EstimatedTokens(), window)
    from longfic.models.local import LocalModel

    model = LocalModel(name, revision=given.get("revision") and str(given["revision"]))
    return _Reader(model.tokenizer, window or model.window)

"""Any benchmark's config as an lm-eval task, with the same prompts, contexts and scores as `longfic run`.

A task file names a subclass, the benchmark as `dataset_path` and the config as `dataset_name`. Its `output_type` is
`multiple_choice` to score choices by likelihood, or `generate_until` to have the model write, choices by letter.
"""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import datasets
from lm_eval.api.instance import Instance
from lm_eval.api.metrics import mean
from lm_eval.api.task import ConfigurableTask

from longfic.books.passages.context import Excerpts, read_policy
from longfic.errors import LongficError
from longfic.files.digests import digest
from longfic.harness.windows import find_reader
from longfic.models.letters import parse_letter
from longfic.models.thinking import split_thinking
from longfic.runs.prompts import as_context, check_window
from longfic.runs.task import Asking, Row


class QuestionSet(NamedTuple):
    task: Asking
    rows: Sequence[Row]
    texts: Mapping[str, str]
    signature: Mapping[str, str]  # Has `data`, the data version.


class LmEvalTask(ConfigurableTask):
    def __init__(self, config: dict[str, Any]) -> None:
        # lm-eval passes the model's arguments and --metadata together as `metadata`.
        given = config.get("metadata") or {}
        split = given.get("split", config.get("test_split", "test"))
        self._task, rows, self._texts, data = self.open(config["dataset_path"], config["dataset_name"], split, given)
        self._rows = {row["id"]: row for row in rows}
        self._answer_by = "letter" if config["output_type"] == "generate_until" else "likelihood"
        self._policy = read_policy(given.get("context", "none"))
        self._reader = find_reader(given)
        self._check()
        self._book: tuple[str, Excerpts] | None = None
        self._seen: dict[str, dict[str, Any]] = {}
        signature = {**data, "context": str(self._policy), "tokenizer": self._reader.tokenizer}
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
    def open(self, benchmark: str, config: str, split: str, given: Mapping[str, Any]) -> QuestionSet:
        """`given` may have `books`, `limit` and `options`."""

    def _check(self) -> None:
        if self._policy.kind != "none" and not self._texts:
            raise LongficError("These rows point into no book, so they take no context.")
        if (window := self._reader.window) is not None:
            books = ((book, self._texts[book]) for book in dict.fromkeys(map(self._task.group, self._rows.values())))
            prompts = (prompt for row in self._rows.values() for prompt in self._task.prompts(row))
            check_window(books, prompts, self._policy, self._answer_by, self._reader.count, window)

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
        texts = [context + prompt.render(self._answer_by) for prompt in self._task.prompts(row)]
        if not arguments.get("apply_chat_template"):
            return [(system or "") + text for text in texts]
        opening = [{"role": "system", "content": system}] if system else []
        return [arguments["chat_template"]([*opening, {"role": "user", "content": text}]) for text in texts]

    def _context(self, row: Row) -> str:
        if self._policy.kind == "none":
            return ""
        book = self._task.group(row)
        if self._book is None or self._book[0] != book:
            self._book = (book, Excerpts(self._texts[book], self._policy, self._reader.count))
        excerpts, evidence = self._book[1], self._task.evidence(row)
        excerpt = excerpts.find(self._task.query(row), evidence)
        self._seen[row["id"]] = excerpts.seen(excerpt, evidence)
        return as_context(excerpts.text(excerpt))

    def construct_requests(self, doc: Row, ctx: list[str], **arguments: Any) -> list[Instance]:
        requests: list[tuple[str, tuple[Any, ...]]] = []
        for prompt, text in zip(self._task.prompts(self._rows[doc["id"]]), ctx, strict=True):
            if tokens := prompt.output_tokens(self._answer_by):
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
            if prompt.output_tokens(self._answer_by):
                reply = split_thinking(next(outputs))[0].strip()
                letter = parse_letter(reply, prompt.choices) if prompt.choices else reply
                answers.append(-1 if letter is None else letter)
            else:
                logprobs = [next(outputs)[0] for _ in prompt.choices]
                answers.append(prompt.likeliest(logprobs, "likelihood"))
                normalized.append(prompt.likeliest(logprobs, "normalized"))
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
        return self._task.pooled[name]([self._rows[key] for key, _ in items], [prediction for _, prediction in items])

    def higher_is_better(self) -> dict[str, bool]:
        return {}

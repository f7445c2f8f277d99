"""Any benchmark's config as an lm-eval task, with the same prompts, contexts and scores as `longfic run`.

A task file names a subclass, the benchmark as `dataset_path` and the config as `dataset_name`. Its `output_type` is
`multiple_choice` to score choices by likelihood, or `generate_until` to have the model write, choices by letter.
"""

import math
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import Any, ClassVar, NamedTuple

import datasets
from lm_eval.api.instance import Instance
from lm_eval.api.metrics import mean
from lm_eval.api.task import ConfigurableTask

from longfic.books.passages.context import read_policy
from longfic.errors import LongficError
from longfic.files.digests import digest, shuffled
from longfic.harness.reader import Reader
from longfic.models.outputs import Answer, written_answer
from longfic.runs.prompts import Prompt, as_context
from longfic.runs.task import Asking, Row

_BUDGET_NAMES = ("max_gen_toks", "max_new_tokens", "max_tokens", "max_completion_tokens")
_FAULTS = ("un", "n_", "evidence_cut")  # How the scores begin of which less is better.
_MOST_EXAMPLES = 100


class QuestionSet(NamedTuple):
    task: Asking
    rows: Sequence[Row]
    texts: Mapping[str, str] | None  # None if the questions are about no book.
    signature: Mapping[str, str]  # Has `data`, the data version.


class LmEvalTask(ConfigurableTask):
    # An export leaves out what it has no use for.
    EXCERPTS: ClassVar[Any]  # The class `Excerpts`, and retrieval with it.
    LETTER_ANSWER: ClassVar[Any]  # The function `letter_answer`.

    def __init__(self, config: dict[str, Any]) -> None:
        # lm-eval passes the model's arguments and --metadata together as `metadata`.
        self._given = given = config.get("metadata") or {}
        split = given.get("split", config.get("test_split", "test"))
        self._task, rows, self._texts, data = self.open(config["dataset_path"], config["dataset_name"], split, given)
        self._rows = {row["id"]: row for row in rows}
        self._answer_by = "letter" if config["output_type"] == "generate_until" else self._task.LIKELIHOOD
        self._policy = read_policy("none" if self._texts is None else given.get("context", "full"))
        self._examples = [self._rows[key] for key in shuffled(self._rows, "examples")[:_MOST_EXAMPLES]]
        self._book: tuple[str, Any] | None = None
        self._seen: dict[str, dict[str, Any]] = {}
        self._padded: set[str] = set()
        settings = {key: value for key, value in config.items() if key != "class"}
        settings |= {"test_split": "test", "doc_to_text": "question", "doc_to_target": "answer", "metric_list": []}
        if self._texts is not None and self._policy.kind != "full":  # So that every table shows it.
            settings["task_alias"] = f"{config['task']} (context {self._policy})"
        settings["fewshot_config"] = {"samples": []}
        # The model's arguments stay out: they may hold a key.
        settings["metadata"] = {"version": data["data"], "signature": {**data, "context": str(self._policy)}}
        if self._answer_by == "letter":  # No stop string is sent, since it could fire inside the thinking.
            settings["generation_kwargs"] = {"until": [], "do_sample": False}
        super().__init__(config=settings)

    @abstractmethod
    def open(self, benchmark: str, config: str, split: str, given: Mapping[str, Any]) -> QuestionSet:
        """`given` may have `books`, `limit` and `options`."""

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self._given)

    def download(self, *_: Any, **__: Any) -> None:
        """The docs, which `--log_samples` writes out. They hold no book, since lm-eval keeps them all in memory."""
        docs = []
        for key, row in self._rows.items():
            prompts = self._task.prompts(row)
            answers = "\n".join(map(Prompt.in_words, prompts, self._task.references(row)))
            question = "\n\n".join(prompt.text for prompt in prompts)
            docs.append({"id": key, "question": question, "choices": list(prompts[0].choices), "answer": answers})
        self.dataset = {"test": datasets.Dataset.from_list(docs)}

    def _prompts(self, row: Row) -> list[Prompt]:
        """A row's prompts, after any examples. Those come from other books first, so as to give no answer away."""
        if not (count := self.config.num_fewshot):
            return list(self._task.prompts(row))
        others = [each for each in self._examples if each["id"] != row["id"]]
        if self._policy.kind != "none" or count > len(others):
            raise LongficError(f'Examples need the context "none", and {count} must not be over {len(others)}.')
        others.sort(key=lambda each: [each.get(key) == row.get(key) for key in ("book_id", "section")])
        solved = (
            self._task.prompts(each)[0].solved(self._task.references(each)[0], self._answer_by) for each in others
        )
        examples = "".join(islice(solved, count))
        return [replace(prompt, text=examples + prompt.text) for prompt in self._task.prompts(row)]

    def build_all_requests(self, **arguments: Any) -> None:
        """Only now are the model, its template and --gen_kwargs known."""
        asked, signature = self.config.generation_kwargs or {}, self.config.metadata["signature"]
        budget = next((int(asked[name]) for name in _BUDGET_NAMES if asked.get(name)), 0)
        self._reader, self._book, self._seen = Reader(self._given, str(_framed("", arguments)), budget), None, {}
        prompts = [prompt for row in self._rows.values() for prompt in self._prompts(row)]
        groups = dict.fromkeys(map(self._task.group, self._rows.values()))
        books = ((book, self._excerpts(book).find().tokens) for book in groups)
        self._reader.check(books, prompts, self._policy, self._answer_by)
        if arguments.get("world_size", 1) > 1:  # lm-eval expects the same scores of every rank, whatever its levels.
            names = [set(self._blank_scores(row)) for row in self._rows.values()]
            self._padded = set.union(*names) - set.intersection(*names)
        signature["tokenizer"] = self._reader.tokenizer
        # lm-eval's request cache knows a task by its name alone, and by this.
        arguments["tokenizer_name"] = digest(arguments.get("tokenizer_name"), signature, repr([asked, prompts]))[:12]
        super().build_all_requests(**arguments)

    def _blank_scores(self, row: Row) -> dict[str, float]:
        answers = [-1 if prompt.choices else "" for prompt in self._task.prompts(row)]
        return self._task.row_scores(row, self._task.prediction(row, answers))

    def fewshot_context(self, doc: Row, num_fewshot: int, **arguments: Any) -> list[str]:
        row = self._rows[doc["id"]]
        context = self._context(row)
        return [_framed(context + prompt.render(self._answer_by), arguments) for prompt in self._prompts(row)]

    def _excerpts(self, book: str) -> Any:
        if self._book is None or self._book[0] != book:
            self._book = (book, self.EXCERPTS((self._texts or {})[book], self._policy, self._reader.count))
        return self._book[1]

    def _context(self, row: Row) -> str:
        if self._policy.kind == "none":
            return ""
        excerpts, evidence = self._excerpts(self._task.group(row)), self._task.evidence(row)
        excerpt = excerpts.find(self._task.query(row), self._task.anchors(row))
        self._seen[row["id"]] = excerpts.seen(excerpt, evidence)
        return as_context(excerpts.text(excerpt))

    def construct_requests(self, doc: Row, ctx: list[str], **arguments: Any) -> list[Instance]:
        requests: list[tuple[str, tuple[Any, ...]]] = []
        for prompt, text in zip(self._task.prompts(self._rows[doc["id"]]), ctx, strict=True):
            if tokens := prompt.output_tokens(self._answer_by):
                given = (self.config.generation_kwargs or {"until": []}).items()
                asked = {name: value for name, value in given if name not in _BUDGET_NAMES}
                requests.append(("generate_until", (text, asked | {"max_gen_toks": self._reader.budget or tokens})))
            else:
                choices = (
                    prompt.choices if arguments.get("apply_chat_template") else prompt.continuations(self._answer_by)
                )
                requests += [("loglikelihood", (text, choice)) for choice in choices]
        return [Instance(kind, doc, each, index, arguments["metadata"]) for index, (kind, each) in enumerate(requests)]

    def process_results(self, doc: Row, results: Sequence[Any]) -> dict[str, Any]:
        row, outputs = self._rows[doc["id"]], iter(results)
        if row["id"] not in self._seen:  # The requests came from lm-eval's cache.
            self._context(row)
        prompts, seen = self._task.prompts(row), self._seen.get(row["id"], {})
        more = {} if self._texts is None else {"book_seen": seen.get("share", 0.0)}
        if self._policy.kind == "evidence":
            more["evidence_cut"] = float(seen["evidence_cut"])
        answers: list[Answer] = []
        normalized = []
        for prompt in prompts:
            if prompt.output_tokens(self._answer_by):
                text, cut_off = self._reader.reply(next(outputs), prompt, seen.get("tokens", 0))
                choices, letter_answer = prompt.choices, type(self).LETTER_ANSWER
                answers.append(letter_answer(text, choices, cut_off) if choices else written_answer(text, cut_off))
            else:
                logprobs = [next(outputs)[0] for _ in prompt.choices]
                answers.append(Answer(prompt.likeliest(logprobs, self._answer_by), "ok", final=True))
                normalized.append(prompt.likeliest(logprobs, "normalized"))
        prediction = self._task.prediction(row, [answer.value for answer in answers])
        if len(normalized) == len(prompts):
            name, value = next(iter(self._task.row_scores(row, self._task.prediction(row, normalized)).items()))
            more[f"{name}_norm"] = value
        else:
            more["unanswered"] = mean([not answer.final for answer in answers])
            if prompts[0].choices:
                more["unparseable"] = mean([answer.status == "unparseable" for answer in answers])
        scores = dict.fromkeys(sorted(self._padded)) | self._task.row_scores(row, prediction) | more
        scores |= dict.fromkeys(self._task.pooled, (row["id"], prediction))
        self._higher_is_better |= {name: not name.startswith(_FAULTS) for name in scores}
        return scores

    def aggregation(self) -> dict[str, Callable[[Any], float]]:
        pooled = {name: partial(self._pool, name) for name in self._task.pooled}
        return defaultdict(lambda: mean, dict.fromkeys(self._padded, _mean_of_given) | pooled)

    def _pool(self, name: str, items: Sequence[tuple[str, Any]]) -> float:
        return self._task.pooled[name]([self._rows[key] for key, _ in items], [prediction for _, prediction in items])


def _framed(text: str, arguments: Mapping[str, Any]) -> Any:
    """A prompt with the system instruction and in the chat template, if lm-eval was given them."""
    system = arguments.get("system_instruction")
    if not arguments.get("apply_chat_template"):
        return (system or "") + text
    opening = [{"role": "system", "content": system}] if system else []
    return arguments["chat_template"]([*opening, {"role": "user", "content": text}])


def _mean_of_given(values: Sequence[float | None]) -> float:
    return mean([value for value in values if value is not None] or [math.nan])

"""A language model as a system."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Any, NamedTuple

from longfic.books.passages.context import Excerpt, Excerpts, Policy
from longfic.errors import LongficError
from longfic.files.digests import digest
from longfic.models.letters import parse_letter
from longfic.models.protocols import ChoiceRequest, GenerationRequest, Generator, Reply, Scorer
from longfic.models.specs import ModelSettings, open_model
from longfic.registry import pick
from longfic.runs.asking import ANSWER_BY, as_context, check_window, likeliest, output_tokens
from longfic.runs.systems import Cost, Outcome, Settings, excerpt_for
from longfic.runs.task import Prompt, Row, Task

# Contexts held at once, when each question has its own.
_BATCH_CHARACTERS = 50_000_000


class _Ask(NamedTuple):
    row: int
    place: int
    prompt: Prompt
    excerpt: Excerpt


@dataclass(frozen=True)
class LanguageSystem:
    spec: str
    settings: ModelSettings
    task: Task
    context: Policy
    answer_by: str

    @classmethod
    def of(cls, spec: str, task: Task, settings: Settings) -> "LanguageSystem":
        scores = isinstance(open_model(spec, settings.model), Scorer)
        answer_by = pick("--answer-by", settings.answer_by or ("likelihood" if scores else "letter"), ANSWER_BY)
        if answer_by != "letter" and not scores:
            raise LongficError(f"{spec} gives no log-probabilities, so it can only answer by letter.")
        return cls(spec, settings.model, task, settings.context or Policy("none"), answer_by)

    @property
    def _model(self) -> Generator:
        return open_model(self.spec, self.settings)

    def signature(self, rows: Sequence[Row]) -> Mapping[str, str]:
        prompts = [prompt for row in rows for prompt in self.task.prompts(row)]
        wording = digest([(self._question(prompt), astuple(prompt)) for prompt in prompts])[:8]
        way = self.answer_by if any(prompt.choices for prompt in prompts) else "generation"
        counted = {"tokenizer": self._model.tokenizer.name} if self.context.tokens else {}
        return {**self._model.identity, "prompt": f"{way}-{wording}", **counted}

    def check(self, rows: Sequence[Row], texts: Mapping[str, str]) -> None:
        books = ((book, texts[book]) for book in dict.fromkeys(map(self.task.group, rows)))
        prompts = (prompt for row in rows for prompt in self.task.prompts(row))
        check_window(books, prompts, self.context, self.answer_by, self._model)

    def cost(self, rows: Sequence[Row], text: str) -> Cost:
        count = self._model.tokenizer.count
        asks = self._asks(rows, Excerpts(text, self.context, count))
        own = sum(count(self._question(ask.prompt)) for ask in asks)
        own += sum(count(each) for ask in asks if self._is_scored(ask.prompt) for each in ask.prompt.continuations)
        written = [output_tokens(ask.prompt, self.answer_by) for ask in asks if not self._is_scored(ask.prompt)]
        return Cost(
            requests=len(asks),
            input_tokens=own + sum(ask.excerpt.tokens for ask in asks),
            distinct_tokens=own + sum(excerpt.tokens for excerpt in {ask.excerpt for ask in asks}),
            output_tokens=sum(written) + len(written) * (self.settings.thinking_tokens or 0),
        )

    def predict(self, rows: Sequence[Row], text: str) -> Iterator[tuple[int, Outcome]]:
        excerpts = Excerpts(text, self.context, self._model.tokenizer.count)
        asks = self._asks(rows, excerpts)
        expected = Counter(ask.row for ask in asks)
        answered: dict[int, dict[int, dict[str, Any]]] = {}
        for batch in _batches(asks):
            for ask, answer in self._answers(batch, excerpts):
                answered.setdefault(ask.row, {})[ask.place] = answer
                if len(answered[ask.row]) == expected[ask.row]:
                    row, details = rows[ask.row], [each for _, each in sorted(answered.pop(ask.row).items())]
                    prediction = self.task.prediction(row, [each.pop("answer") for each in details])
                    seen = excerpts.seen(ask.excerpt, self.task.evidence(row))
                    yield ask.row, {"prediction": prediction, "seen": seen, "requests": details}

    def _asks(self, rows: Sequence[Row], excerpts: Excerpts) -> list[_Ask]:
        found = ((index, row, excerpt_for(self.task, row, excerpts, self.context)) for index, row in enumerate(rows))
        return [
            _Ask(index, place, prompt, excerpt)
            for index, row, excerpt in found
            for place, prompt in enumerate(self.task.prompts(row))
        ]

    def _answers(self, asks: Sequence[_Ask], excerpts: Excerpts) -> Iterator[tuple[_Ask, dict[str, Any]]]:
        model = self._model
        contexts = {each: as_context(excerpts.text(each)) for each in dict.fromkeys(ask.excerpt for ask in asks)}
        scored = [ask for ask in asks if self._is_scored(ask.prompt)]
        written = [ask for ask in asks if not self._is_scored(ask.prompt)]
        if scored and isinstance(model, Scorer):
            choices = [
                ChoiceRequest(contexts[ask.excerpt], self._question(ask.prompt), ask.prompt.continuations)
                for ask in scored
            ]
            for index, logprobs in model.score(choices):
                answer = likeliest(scored[index].prompt, logprobs, self.answer_by)
                yield scored[index], {"answer": answer, "status": "ok", "logprobs": logprobs}
        requests = [
            GenerationRequest(
                contexts[excerpt], self._question(prompt), output_tokens(prompt, self.answer_by), prompt.stop
            )
            for _, _, prompt, excerpt in written
        ]
        for index, reply in model.generate(requests) if requests else ():
            yield written[index], _read(written[index].prompt, reply)

    def _is_scored(self, prompt: Prompt) -> bool:
        return bool(prompt.choices) and self.answer_by != "letter"

    def _question(self, prompt: Prompt) -> str:
        return prompt.render(self.answer_by == "letter")


def _batches(asks: Sequence[_Ask]) -> Iterator[list[_Ask]]:
    batch: list[_Ask] = []
    held = 0
    for ask in asks:
        if not batch or ask.excerpt != batch[-1].excerpt:
            if held > _BATCH_CHARACTERS:
                yield batch
                batch, held = [], 0
            held += sum(end - start for start, end in ask.excerpt.spans)
        batch.append(ask)
    yield batch


def _read(prompt: Prompt, reply: Reply) -> dict[str, Any]:
    kept = {"reply": reply.text} | ({"thinking": reply.thinking} if reply.thinking else {})
    if not prompt.choices:
        return {"answer": "" if reply.status == "refused" else reply.text.strip(), "status": reply.status, **kept}
    letter = None if reply.status == "refused" else parse_letter(reply.text, prompt.choices)
    if letter is None:
        return {"answer": -1, "status": "unparseable" if reply.status == "ok" else reply.status, **kept}
    return {"answer": letter, "status": "ok", **kept}

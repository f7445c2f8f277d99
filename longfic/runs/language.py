"""A language model as a system."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Any, NamedTuple

from longfic.books.passages.context import Excerpt, Excerpts, Policy
from longfic.errors import LongficError
from longfic.files.digests import digest
from longfic.models.answers import answer_of
from longfic.models.protocols import ChoiceRequest, GenerationRequest, Generator, Reply, Scorer
from longfic.models.specs import ModelSource, find_model
from longfic.registry import pick
from longfic.runs.prompts import ANSWER_BY, Prompt, as_context, check_window
from longfic.runs.systems import NO_CONTEXT, Cost, Item, Outcome, Settings, System

# Contexts held at once, when each question has its own.
_BATCH_CHARACTERS = 50_000_000


class _Ask(NamedTuple):
    item: int
    place: int
    prompt: Prompt
    excerpt: Excerpt


@dataclass(frozen=True)
class LanguageSystem(System):
    source: ModelSource
    context: Policy
    answer_by: str
    name: str | None = None

    @classmethod
    def of(cls, model: Any, settings: Settings, likelihood: str = "likelihood") -> "LanguageSystem":
        """`model` is a spec such as hf:NAME, or a transformers model in memory."""
        source = find_model(model, settings.model, settings.model_options)
        scores = isinstance(source.open(), Scorer)
        answer_by = pick("way to answer", settings.answer_by or (likelihood if scores else "letter"), ANSWER_BY)
        if answer_by != "letter" and not scores:
            raise LongficError(f"{model} gives no log-probabilities, so it can only answer by letter.")
        return cls(source, settings.context or NO_CONTEXT, answer_by, settings.name)

    @property
    def model(self) -> Generator:
        return self.source.open()

    @property
    def is_served(self) -> bool:
        """Whether its tokens may be billed."""
        return not self.model.identity["model"].startswith("hf:")

    @property
    def counting(self) -> dict[str, str]:
        """For a signature: how the context's tokens are counted, if they are."""
        return {"tokenizer": self.model.tokenizer.name} if self.context.tokens else {}

    def signature(self, items: Sequence[Item]) -> Mapping[str, str]:
        named = {"model": self.name} if self.name else {}
        return {**self.model.identity, **named, "prompt": prompt_signature(items, self.answer_by), **self.counting}

    def check(self, items: Sequence[Item], texts: Mapping[str, str]) -> None:
        if items and (window := self.model.window) is not None:
            count, groups = self.model.tokenizer.count, dict.fromkeys(item.group for item in items)
            books = ((book, Excerpts(texts[book], self.context, count).find().tokens) for book in groups)
            prompts = (prompt for item in items for prompt in item.prompts)
            check_window(books, prompts, self.context, self.answer_by, count, window)

    def cost(self, items: Sequence[Item], text: str) -> Cost:
        count = self.model.tokenizer.count
        asks = _asks(items, Excerpts(text, self.context, count))
        own = sum(count(ask.prompt.render(self.answer_by)) for ask in asks)
        own += sum(count(each) for ask in asks if self._is_scored(ask.prompt) for each in ask.prompt.continuations)
        written = [ask.prompt.output_tokens(self.answer_by) for ask in asks if not self._is_scored(ask.prompt)]
        return Cost(
            requests=len(asks),
            input_tokens=own + sum(ask.excerpt.tokens for ask in asks),
            distinct_tokens=own + sum(excerpt.tokens for excerpt in {ask.excerpt for ask in asks}),
            output_tokens=sum(written) + len(written) * int(self.model.identity.get("thinking_tokens", 0)),
        )

    def predict(self, items: Sequence[Item], text: str) -> Iterator[tuple[int, Outcome]]:
        excerpts = Excerpts(text, self.context, self.model.tokenizer.count)
        answered: dict[int, dict[int, dict[str, Any]]] = {}
        for batch in _batches(_asks(items, excerpts)):
            for ask, answer in self._answers(batch, excerpts):
                item = items[ask.item]
                answered.setdefault(ask.item, {})[ask.place] = answer
                if len(answered[ask.item]) == len(item.prompts):
                    details = [each for _, each in sorted(answered.pop(ask.item).items())]
                    yield ask.item, outcome_of(item, details, excerpts.seen(ask.excerpt, item.evidence))

    def _answers(self, asks: Sequence[_Ask], excerpts: Excerpts) -> Iterator[tuple[_Ask, dict[str, Any]]]:
        model, way = self.model, self.answer_by
        contexts = {each: as_context(excerpts.text(each)) for each in dict.fromkeys(ask.excerpt for ask in asks)}
        scored = [ask for ask in asks if self._is_scored(ask.prompt)]
        written = [ask for ask in asks if not self._is_scored(ask.prompt)]
        if scored and isinstance(model, Scorer):
            choices = [
                ChoiceRequest(contexts[excerpt], prompt.render(way), prompt.continuations)
                for _, _, prompt, excerpt in scored
            ]
            for index, logprobs in model.score(choices):
                answer = scored[index].prompt.likeliest(logprobs, way)
                yield scored[index], {"answer": answer, "status": "ok", "logprobs": logprobs}
        requests = [
            GenerationRequest(
                contexts[excerpt], prompt.render(way), prompt.output_tokens(way), prompt.stop, prompt.choices
            )
            for _, _, prompt, excerpt in written
        ]
        errors = []
        for index, reply in model.generate(requests) if requests else ():
            if reply.status == "failed":
                errors.append(reply.error)
            else:
                yield written[index], read_reply(written[index].prompt, reply)
        if errors:
            raise LongficError(f"{errors[0]} The same command asks again what failed ({len(errors):,}).")

    def _is_scored(self, prompt: Prompt) -> bool:
        return not prompt.output_tokens(self.answer_by)


def prompt_signature(items: Sequence[Item], answer_by: str) -> str:
    """The way of answering, and a digest of every prompt."""
    prompts = [prompt for item in items for prompt in item.prompts]
    wording = digest([(prompt.render(answer_by), astuple(prompt)) for prompt in prompts])[:8]
    return f"{answer_by if any(prompt.choices for prompt in prompts) else 'generation'}-{wording}"


def outcome_of(item: Item, details: Sequence[dict[str, Any]], seen: Mapping[str, object]) -> Outcome:
    """`details` has each prompt's `answer`, `status` and whatever else is kept of its request."""
    requests = [{key: value for key, value in each.items() if key != "answer"} for each in details]
    return {"prediction": item.prediction([each["answer"] for each in details]), "seen": seen, "requests": requests}


def _asks(items: Sequence[Item], excerpts: Excerpts) -> list[_Ask]:
    found = ((index, item, item.excerpt(excerpts)) for index, item in enumerate(items))
    return [
        _Ask(index, place, prompt, excerpt)
        for index, item, excerpt in found
        for place, prompt in enumerate(item.prompts)
    ]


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


def read_reply(prompt: Prompt, reply: Reply) -> dict[str, Any]:
    kept = {"reply": reply.text} | ({"thinking": reply.thinking} if reply.thinking else {})
    answer = answer_of(reply, prompt.choices)
    return {"answer": answer.value, "status": "unparseable" if answer.status == "empty" else answer.status, **kept}

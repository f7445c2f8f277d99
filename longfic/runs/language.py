"""A language model as a system."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from longfic.books.passages.context import Excerpt, Excerpts, Policy
from longfic.errors import LongficError
from longfic.files.digests import digest
from longfic.models.dispatch import until_stopped
from longfic.models.protocols import ChoiceRequest, GenerationRequest, Generator, LetterScorer, Reply, Scorer
from longfic.models.specs import ModelSource, find_model
from longfic.registry import pick
from longfic.runs.prompts import ANSWER_BY, LETTERED, Prompt, as_context, check_window
from longfic.runs.replies import Gathered, PromptedSystem, first_token_request, open_places, request_of
from longfic.runs.systems import NO_CONTEXT, Cost, Item, Outcome, Request, Settings

# Contexts held at once, when each question has its own.
_BATCH_CHARACTERS = 50_000_000


class _Ask(NamedTuple):
    item: int
    place: int
    prompt: Prompt
    excerpt: Excerpt


_Answers = Iterator[tuple[_Ask, Request]]
_Send = Callable[[Sequence[GenerationRequest]], Iterator[tuple[int, Reply]]]


@dataclass(frozen=True)
class LanguageSystem(PromptedSystem):
    source: ModelSource
    context: Policy
    answer_by: str
    name: str | None = None
    in_memory: bool = False
    expected: Mapping[str, str] | None = None  # On a worker, what the model is on the client.

    @classmethod
    def of(cls, model: Any, settings: Settings, likelihood: str = "likelihood") -> "LanguageSystem":
        """`model` is a spec such as hf:NAME, or a transformers model in memory."""
        source = find_model(model, settings.model, settings.model_options)
        scores = isinstance(source.open(), Scorer)
        answer_by = pick("way to answer", settings.answer_by or (likelihood if scores else "letter"), ANSWER_BY)
        ways = ANSWER_BY if scores else LETTERED if isinstance(source.open(), LetterScorer) else ("letter",)
        if answer_by not in ways:
            raise LongficError(
                f"{model} gives no log-probabilities of whole choices, so it can only answer by {' or '.join(ways)}."
            )
        return cls(source, settings.context or NO_CONTEXT, answer_by, settings.name, not isinstance(model, str))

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

    @property
    def stops_early(self) -> bool:
        return not self.in_memory  # A model in training may be useless for a while.

    def pinned(self) -> "LanguageSystem":
        return replace(self, source=self.source.pinned(), expected={**self.model.identity, **self.counting})

    def _refuse_another_model(self) -> None:
        if not self.expected:
            return
        here = {**self.model.identity, **self.counting}
        for key, value in self.expected.items():
            if here.get(key) != value:
                raise LongficError(
                    f"A worker would run with {key} {here.get(key)}, and this run has {value}. "
                    "Give every machine the same model, files and environment."
                )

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
        scored = [ask.prompt for ask in asks if self._is_scored(ask.prompt)]
        written = [ask.prompt.output_tokens(self.answer_by) for ask in asks if not self._is_scored(ask.prompt)]
        if is_scorer := isinstance(self.model, Scorer):
            own += sum(count(each) for prompt in scored for each in prompt.continuations(self.answer_by))
        thinking = int(self.model.identity.get("thinking_tokens", 0))
        every = sum(ask.excerpt.tokens for ask in asks)
        once = sum(excerpt.tokens for excerpt in {ask.excerpt for ask in asks})
        return Cost(
            requests=len(asks),
            input_tokens=own + every,
            distinct_tokens=own + once,
            cached_tokens=every - once,
            output_tokens=sum(written) + len(written) * thinking + (0 if is_scorer else len(scored)),
        )

    def predict(
        self, items: Sequence[Item], text: str, stopping: Callable[[], bool] = lambda: False
    ) -> Iterator[tuple[int, Outcome]]:
        self._refuse_another_model()
        excerpts = Excerpts(text, self.context, self.model.tokenizer.count)
        gathered: dict[int, Gathered] = {}
        for batch in _batches(_asks(items, excerpts)):
            for ask, request in self._answers(batch, excerpts, stopping):
                item = items[ask.item]
                if ask.item not in gathered:
                    gathered[ask.item] = Gathered(item, excerpts.seen(ask.excerpt, item.evidence))
                outcome = gathered[ask.item].add(ask.place, request)
                if "prediction" in outcome or "reply" in request or "usage" in request:  # Else it cost little.
                    yield ask.item, outcome

    def _answers(self, asks: Sequence[_Ask], excerpts: Excerpts, stopping: Callable[[], bool]) -> _Answers:
        model, way = self.model, self.answer_by
        contexts = {each: as_context(excerpts.text(each)) for each in dict.fromkeys(ask.excerpt for ask in asks)}
        scored = [ask for ask in asks if self._is_scored(ask.prompt)]
        written = [ask for ask in asks if not self._is_scored(ask.prompt)]

        def replies(some: Sequence[_Ask], send: _Send, kept: Callable[[Prompt, Reply], Request]) -> _Answers:
            requests = [
                GenerationRequest(
                    contexts[excerpt], prompt.render(way), prompt.output_tokens(way) or 1, prompt.stop, prompt.choices
                )
                for _, _, prompt, excerpt in some
            ]
            for index, reply in until_stopped(send(requests), stopping):
                request = kept(some[index].prompt, reply)
                yield some[index], request | {"unverified": True} if reply.unverified else request

        if scored and isinstance(model, Scorer):
            choices = [
                ChoiceRequest(contexts[excerpt], prompt.render(way), prompt.continuations(way))
                for _, _, prompt, excerpt in scored
            ]
            for index, logprobs in until_stopped(model.score(choices), stopping):
                answer = scored[index].prompt.likeliest(logprobs, way)
                yield scored[index], {"answer": answer, "status": "ok", "logprobs": logprobs}
        elif scored and isinstance(model, LetterScorer):
            yield from replies(scored, model.first_tokens, first_token_request)
        if written:
            yield from replies(written, model.generate, request_of)

    def _is_scored(self, prompt: Prompt) -> bool:
        return not prompt.output_tokens(self.answer_by)


def prompt_signature(items: Sequence[Item], answer_by: str) -> str:
    """The way of answering, and a digest of every prompt."""
    prompts = [prompt for item in items for prompt in item.prompts]
    wording = digest([(prompt.render(answer_by), tuple(vars(prompt).values())) for prompt in prompts])[:8]
    return f"{answer_by if any(prompt.choices for prompt in prompts) else 'generation'}-{wording}"


def _asks(items: Sequence[Item], excerpts: Excerpts) -> list[_Ask]:
    found = ((index, item, item.excerpt(excerpts)) for index, item in enumerate(items))
    return [
        _Ask(index, place, item.prompts[place], excerpt)
        for index, item, excerpt in found
        for place in open_places(item)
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

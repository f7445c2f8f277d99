"""Putting prepared prompts to any model, with every reply kept. `generate` and `judge` share this."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from string import ascii_uppercase
from typing import Any

from longfic.books.book import Span
from longfic.books.passages.context import Policy
from longfic.files.journal import Journal
from longfic.models.letters import letter_question
from longfic.models.specs import ModelSettings, open_model
from longfic.progress import progress
from longfic.runs.language import LanguageSystem
from longfic.runs.systems import Cost, Settings
from longfic.runs.task import Prompt, Row
from longspan_qa.task import LongspanTask


@dataclass(frozen=True)
class Case:
    """One request. Its record is `about`, with the model's `answer`, `status`, `reply` or `logprobs`, and `seen`."""

    id: str
    book_id: str
    prompt: Prompt
    query: str = ""  # For retrieve:N and bm25:N.
    evidence: Sequence[Span] = ()  # For evidence:N.
    about: Mapping[str, Any] = field(default_factory=dict)


class _Prepared(LongspanTask):
    def prompts(self, row: Row) -> Sequence[Prompt]:
        return [row["prompt"]]


@dataclass(frozen=True)
class Asker:
    system: LanguageSystem

    @classmethod
    def of(cls, spec: str, settings: ModelSettings, context: Policy, answer_by: str | None = None) -> "Asker":
        return cls(LanguageSystem.of(spec, _Prepared(""), Settings(settings, context, answer_by)))

    def without_book(self) -> "Asker":
        return Asker(replace(self.system, context=Policy("none")))

    @property
    def signature(self) -> dict[str, str]:
        system = self.system
        model = open_model(system.spec, system.settings)
        counted = {"tokenizer": model.tokenizer.name} if system.context.tokens else {}
        return {**model.identity, "context": str(system.context), "answer_by": system.answer_by, **counted}

    def check(self, cases: Sequence[Case], texts: Mapping[str, str]) -> None:
        if cases:
            self.system.check([self._row(case) for case in cases], texts)

    def cost(self, cases: Sequence[Case], texts: Mapping[str, str]) -> Cost:
        costs = [self.system.cost(rows, self._text(texts, book)) for book, rows in self._by_book(cases).items()]
        return Cost(*map(sum, zip(*map(astuple, costs), strict=True)))

    def ask(self, cases: Sequence[Case], texts: Mapping[str, str], journal: Journal, title: str) -> list[Row]:
        """Each case's record. Those that the journal has are not asked again."""
        left = list({case.id: case for case in cases if case.id not in journal.records}.values())
        self.check(left, texts)
        with progress(title, len(cases), done=len(cases) - len(left), unit="request") as advance:
            for book, rows in self._by_book(left).items():
                for index, outcome in self.system.predict(rows, self._text(texts, book)):
                    said = {"answer": outcome["prediction"], **outcome["requests"][0], "seen": outcome["seen"]}
                    journal.add({"id": rows[index]["id"], **rows[index]["about"], **said})
                    advance(1)
        return [journal.records[case.id] for case in cases]

    def _text(self, texts: Mapping[str, str], book: str) -> str:
        return "" if self.system.context.kind == "none" else texts[book]

    def _by_book(self, cases: Sequence[Case]) -> dict[str, list[Row]]:
        books: dict[str, list[Row]] = {}
        for case in cases:
            books.setdefault(case.book_id, []).append(self._row(case))
        return books

    def _row(self, case: Case) -> Row:
        prompt = case.prompt
        if self.system.answer_by != "letter" and any(" " in choice for choice in prompt.choices):
            # The likelihood of a whole phrase would measure its wording, so its letter is scored.
            letters = tuple(ascii_uppercase[: len(prompt.choices)])
            prompt = Prompt(letter_question(prompt.text, prompt.choices), letters, cue="")
        evidence = [span._asdict() for span in case.evidence]
        return vars(case) | {"prompt": prompt, "question": case.query, "evidence": evidence}

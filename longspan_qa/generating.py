"""A model writes questions about a book's most mentioned entities, and those that fail a test are dropped."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from longfic.books.book import Book, Span
from longfic.books.characters.casts import read_cast
from longfic.books.characters.entities import Entity, find_entities
from longfic.books.selection import Chosen
from longfic.errors import LongficError
from longfic.files.digests import digest, file_digest
from longfic.files.journal import Journal, Record, journal_format, open_journal, read_journal
from longfic.files.writing import replacing
from longfic.runs.language import LanguageSystem
from longfic.runs.loop import total_cost
from longfic.runs.prompts import Prompt
from longfic.runs.replies import unanswered
from longfic.runs.systems import NO_CONTEXT, Item
from longfic.runs.task import Row
from longfic.stats.overlap import token_f1
from longspan_qa.asking import as_asked, ask, model_signature
from longspan_qa.judging.prompts import support_prompt
from longspan_qa.judging.records import SUPPORTED
from longspan_qa.questions import KINDS, Question, QuestionFile, names_in, questions_text
from longspan_qa.sets.novels import ENDING
from longspan_qa.task import AnswerTask, about

FORMAT = "longfic-generation"
VERSION = 1
REASONS = ("unparseable", "names_entity", "repeated", "not_answered_back")
# Two questions whose words overlap by this F1 are one.
REPEAT_F1 = 0.8
# With evidence:N, the model reads around so many mentions of the entity, from its first to its last.
MENTIONS_SHOWN = 4
_QUESTION_TOKENS = 96
_COMPARING = "comparing"  # The one step that reads no book.
_ASKS_FOR = {
    "arc": "how {} changes from early in the story to late in it",
    "cause": "why something happens to {} late in the story, where the cause lies much earlier",
    "consequence": "what an early event that involves {} leads to much later",
}
_LABEL = re.compile(r"^[\s>#-]*(?:\d{1,2}[.)] )?(?:(?:question|q|问题) ?\d{0,2} ?[:：])?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class _Draft:
    entity: Entity
    kind: str
    question: str = ""
    answer: str = ""

    @property
    def names(self) -> tuple[str, ...]:
        entity = self.entity
        return tuple(dict.fromkeys((entity.name, *entity.aliases, *entity.first, *entity.last)))


@dataclass(frozen=True)
class Generation:
    """Up to four requests a question: write it, answer it knowing the entity, answer it without, compare the two."""

    chosen: Chosen
    model: LanguageSystem
    entities: int
    folder: Path

    @cached_property
    def book(self) -> Book:
        return self.chosen.read()

    @property
    def path(self) -> Path:
        return self.folder / f"{self.book.id}.{ENDING}"

    @cached_property
    def _drafts(self) -> list[_Draft]:
        found = find_entities(self.book, read_cast(self.chosen.cast) if self.chosen.cast else None)
        ranked = [entity for entity in found if len(entity.mentions) > 1][: self.entities]
        if not ranked:
            raise LongficError(f"No name stands twice in book {self.book.id}, so there is no entity to ask about.")
        return [_Draft(entity, kind) for entity in ranked for kind in KINDS]

    def check(self) -> None:
        """Refuse a context that some step would not fit, before the first is paid for."""
        stand_ins = [replace(draft, question="word " * _QUESTION_TOKENS) for draft in self._drafts]
        items = [make(draft) for draft in stand_ins for make in (self._writing, self._answering)]
        self.model.check(items, self._texts)

    def dry_run(self) -> dict[str, Any]:
        """For the first step of four, which decides how many reach the others."""
        cost = total_cost(self.model, [self._writing(draft) for draft in self._drafts], self._texts)
        return {"book_id": self.book.id, **vars(cost)}

    def run(self) -> dict[str, Any]:
        path = self.folder / f"{self.book.id}.generation.jsonl"
        signature = _resumable(path, {**model_signature(self.model), "text": digest(self.book.text)[:12]})
        with open_journal(path, {"format": FORMAT, "version": VERSION, "signature": signature}) as journal:
            if self.path.exists() and f"written-{file_digest(self.path)}" not in journal.records:
                raise LongficError(f"{self.path} was written or edited by someone else. Move it, or use --out.")
            dropped: Counter[str] = Counter()
            kept = self._answered_back(self._written(journal, dropped), journal, dropped)
            self._save(kept, journal, signature["model"])
        return {
            "book_id": self.book.id,
            "entities": list(dict.fromkeys(draft.entity.name for draft in self._drafts)),
            "asked": len(self._drafts),
            "dropped": {reason: dropped[reason] for reason in REASONS},
            "unanswered": dropped["unanswered"],
            "kept": len(kept),
            "questions": str(self.path) if kept else None,
        }

    def _written(self, journal: Journal, dropped: Counter[str]) -> list[_Draft]:
        kept: list[_Draft] = []
        for draft, record in self._ask(self._writing, self._drafts, journal, dropped, "writing questions"):
            question = "" if record["status"] == "refused" else parse_question(record["answer"])
            if not question:
                dropped["unparseable"] += 1
            elif names_in(question, draft.names):
                dropped["names_entity"] += 1
            elif kept and token_f1(question, [other.question for other in kept]) >= REPEAT_F1:
                dropped["repeated"] += 1
            else:
                kept.append(replace(draft, question=question))
        return kept

    def _answered_back(self, drafts: Sequence[_Draft], journal: Journal, dropped: Counter[str]) -> list[_Draft]:
        written = self._ask(self._answering, drafts, journal, dropped, "writing answers")
        answered = [
            replace(draft, answer=" ".join(record["answer"].split()))
            for draft, record in written
            if record["status"] == "ok"  # Half an answer is no reference.
        ]
        dropped["unparseable"] += len(written) - len(answered)
        again = self._ask(self._answering_back, answered, journal, dropped, "answering back")
        second = {draft.question: record["answer"] for draft, record in again if record["answer"]}
        compared = [draft for draft in answered if draft.question in second]
        verdicts = self._ask(
            lambda draft: self._comparing(draft, second[draft.question]), compared, journal, dropped, _COMPARING
        )
        kept = [draft for draft, verdict in verdicts if verdict["answer"] == SUPPORTED]
        dropped["not_answered_back"] += len(again) - len(second) + len(verdicts) - len(kept)
        return kept

    def _save(self, drafts: Sequence[_Draft], journal: Journal, model: str) -> None:
        if not drafts:
            self.path.unlink(missing_ok=True)
            return
        questions = tuple(
            Question(f"{d.kind}-{digest(d.question)[:8]}", d.kind, d.entity.name, d.names[1:], d.question, d.answer)
            for d in drafts
        )
        file = self.chosen.file
        book = self.book.id if file is None else file.name if file.parent == self.folder.resolve() else str(file)
        text = questions_text(QuestionFile(book, f"model-labelled by {model}", questions))
        with replacing(self.path) as scratch:
            scratch.write_text(text, "utf-8", newline="\n")
            journal.add({"id": f"written-{file_digest(scratch)}"})

    def _ask(
        self,
        make: Callable[[_Draft], Item],
        drafts: Sequence[_Draft],
        journal: Journal,
        dropped: Counter[str],
        title: str,
    ) -> list[tuple[_Draft, Record]]:
        """The drafts that got a final reply, with its record. The others are counted."""
        items = [make(draft) for draft in drafts]
        model = replace(self.model, context=NO_CONTEXT) if title == _COMPARING else self.model
        records = ask(model, items, self._texts, journal, f"{self.book.id}, {title}")
        asked = zip(drafts, items, records, strict=True)
        final = [(draft, record) for draft, item, record in asked if not unanswered(record, item.prompts)]
        dropped["unanswered"] += len(drafts) - len(final)
        return final

    @property
    def _texts(self) -> dict[str, str]:
        return {self.book.id: self.book.text}

    def _row(self, draft: _Draft) -> Row:
        return {"title": self.book.title, "question": draft.question}

    def _writing(self, draft: _Draft) -> Item:
        """The prompt has no example, because small models copy one into their questions."""
        name = draft.entity.name
        text = (
            f"Write one question about {about(self._row(draft))}. It must ask {_ASKS_FOR[draft.kind].format(name)}, "
            "so that answering it takes passages that lie far apart.\n"
            f"The question must not name {name}. In place of the name, put a role or a deed that fits no other.\n"
            "Reply with the question alone."
        )
        return self._item("write", draft, Prompt(text, cue="\nQuestion:", max_tokens=_QUESTION_TOKENS), draft.names)

    def _answering(self, draft: _Draft) -> Item:
        prompt = AnswerTask("novels").prompts(self._row(draft))[0]
        hinted = replace(prompt, text=f"The next question concerns {draft.entity.name}. {prompt.text}")
        return self._item("answer", draft, hinted, (*draft.names, draft.question))

    def _answering_back(self, draft: _Draft) -> Item:
        return self._item("answer back", draft, AnswerTask("novels").prompts(self._row(draft))[0], [draft.question])

    def _comparing(self, draft: _Draft, answer: str) -> Item:
        prompt = support_prompt(self._row(draft), answer, has_book=False, references=[draft.answer])
        return self._item("compare", draft, prompt, ())

    def _item(self, step: str, draft: _Draft, prompt: Prompt, query: Sequence[str]) -> Item:
        """Its id is its content, so more entities or an edited cast cost only the requests that are new."""
        mentions = _spread(draft.entity.mentions)
        about = {"step": step, "entity": draft.entity.name, "kind": draft.kind}
        key = digest(repr(prompt), query, mentions)[:24]
        asked, name = [as_asked(prompt, self.model)], f"the {draft.kind} of {draft.entity.name}"
        return Item(key, self.book.id, asked, " ".join(query), mentions, about, name=name)


def _resumable(path: Path, signature: dict[str, str]) -> dict[str, str]:
    """The signature to resume with. Replies that needed no tokens for thinking hold under the automatic budget too."""
    stored = read_journal(path, FORMAT, VERSION)[0].get("signature") if journal_format(path) == FORMAT else None
    without = {key: value for key, value in signature.items() if key != "thinking"} | {"thinking_tokens": "0"}
    return without if "thinking" in signature and stored == without else signature


def _spread(mentions: Sequence[Span]) -> list[Span]:
    return sorted({mentions[step * (len(mentions) - 1) // (MENTIONS_SHOWN - 1)] for step in range(MENTIONS_SHOWN)})


def parse_question(reply: str) -> str:
    """The first line that asks something, up to its last question mark and without label or markup. Empty if none."""
    for line in reply.replace("*", "").splitlines():
        if end := max(line.rfind("?"), line.rfind("？")) + 1:
            question = " ".join(_LABEL.sub("", line[:end]).split())
            if question.count('"') % 2 or question.count("“") > question.count("”"):
                question = question[1:] if question[0] in '"“' else question
            return question if any(map(str.isalnum, question)) else ""
    return ""

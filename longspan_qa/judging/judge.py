"""A model judges each answer alone, and each pair of answers in both orders."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from pathlib import Path
from typing import Any

from longfic.errors import LongficError
from longfic.files.digests import digest
from longfic.files.journal import Record, open_journal, stored_records
from longfic.runs.language import LanguageSystem
from longfic.runs.loop import still_to_ask, total_cost
from longfic.runs.prompts import Prompt
from longfic.runs.replies import unanswered
from longfic.runs.stored import run_path
from longfic.runs.systems import Item
from longfic.runs.task import Row
from longspan_qa.asking import as_asked, ask, model_signature
from longspan_qa.judging.answers import Answered, Answers
from longspan_qa.judging.prompts import pair_prompt, support_prompt
from longspan_qa.judging.records import FORMAT, VERSION
from longspan_qa.task import AnswerTask


@dataclass(frozen=True)
class Judging:
    """One judge keeps one file a config, so a system or question that is added later costs only its own verdicts."""

    answers: Answers
    model: LanguageSystem
    folder: Path
    reference: bool = True
    support: bool = True

    @cached_property
    def signature(self) -> dict[str, str]:
        row = {"title": "T", "question": "Q", "answers": ["R"]}
        wording = digest(repr(self._prompt(row, ["1"])), repr(self._prompt(row, ["1", "2"])))[:8]
        shown = "shown" if self.reference else "hidden"
        return {"config": self.answers.config, **model_signature(self.model), "reference": shown, "prompt": wording}

    @property
    def path(self) -> Path:
        return run_path(self.folder, self.signature | {"benchmark": "verdicts"})

    @cached_property
    def items(self) -> list[Item]:
        items = [item for question in self.answers.questions for item in self._items(question)]
        if not items:
            raise LongficError("No question has two systems' answers, so there is no pair to judge.")
        return items

    def dry_run(self) -> dict[str, Any]:
        left = self._checked()
        return {
            "verdicts": len(self.items),
            "done": len(self.items) - len(left),
            **vars(total_cost(self.model, left, self._texts)),
        }

    def run(self) -> list[Record]:
        self._checked()
        plan = digest([item.id for item in self.items])[:16]
        with open_journal(self.path, {"format": FORMAT, "version": VERSION, "signature": self.signature}) as journal:
            # `rank` can tell from these two whether it reads the verdicts of a command that was stopped.
            journal.add({"id": f"begun-{plan}", "kind": "begun"})
            records = ask(self.model, self.items, self._texts, journal, "Judging")
            journal.add({"id": f"ended-{plan}", "kind": "ended"})
        return records

    def unanswered(self, records: Sequence[Record]) -> list[dict[str, Any]]:
        """What the judge gave no final reply to, of the records that `run` gives."""
        return [
            {"question_id": record["question_id"], "systems": record["systems"], **found}
            for item, record in zip(self.items, records, strict=True)
            if (found := unanswered(record, item.prompts))
        ]

    def _checked(self) -> list[Item]:
        """The items still to ask, once it is sure that they fit the model and the file."""
        done = stored_records(self.path, FORMAT, VERSION)
        for item in self.items:
            if item.id in done and done[item.id].get("judged") != item.row["judged"]:
                raise LongficError(
                    f"{self.path} has verdicts on other answers of {' or '.join(item.row['systems'])} to "
                    f"{item.row['question_id']}. Move it, or use --out."
                )
        left = still_to_ask(self.items, done)
        if self.model.context.kind == "evidence" and not all(item.evidence for item in left):
            raise LongficError(
                "Some questions have no evidence passages, so evidence:N cannot be used. Try retrieve:N."
            )
        self.model.check(left, self._texts)
        return left

    @property
    def _has_book(self) -> bool:
        return self.model.context.kind != "none"

    @property
    def _texts(self) -> Mapping[str, str]:
        return self.answers.texts if self._has_book else {}

    def _items(self, question: Answered) -> Iterator[Item]:
        row, names = question.row, sorted(question.answers)
        # The same for every system, so that none is judged by passages that its own words have fetched.
        query = " ".join([row["question"], *(row["answers"] if self.reference else ())])
        evidence = AnswerTask(self.answers.config).evidence(row)
        alone = list(permutations(names, 1)) if self.support else []
        for systems in (*alone, *permutations(names, 2)):
            answers = [question.answers[name] for name in systems]
            prompt = self._prompt(row, answers)
            about = {
                "kind": "pair" if len(systems) == 2 else "support",
                "question_id": row["id"],
                "systems": systems,
                "lengths": [len(answer) for answer in answers],
                "judged": digest(prompt.text)[:16],
            }
            key, name = digest(row["id"], systems)[:24], f"{row['id']} on {' and '.join(systems)}"
            yield Item(key, row["book_id"], [as_asked(prompt, self.model)], query, evidence, about, name=name)

    def _prompt(self, row: Row, answers: Sequence[str]) -> Prompt:
        references = row["answers"] if self.reference else ()
        if len(answers) == 1:
            return support_prompt(row, answers[0], has_book=self._has_book, references=references)
        return pair_prompt(row, answers[0], answers[1], has_book=self._has_book, references=references)

"""A model judges each answer alone, and each pair of answers in both orders."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from pathlib import Path
from typing import Any

from longfic.errors import LongficError
from longfic.files.digests import digest
from longfic.files.journal import Record, open_journal, read_journal
from longfic.runs.results import run_path
from longfic.runs.task import Prompt, Row
from longspan_qa.asking import Asker, Case
from longspan_qa.judging.answers import Answered, Answers
from longspan_qa.judging.prompts import pair_prompt, support_prompt
from longspan_qa.judging.records import FORMAT, VERSION
from longspan_qa.task import LongspanTask


@dataclass(frozen=True)
class Judging:
    """One judge keeps one file a config, so a system or question that is added later costs only its own verdicts."""

    answers: Answers
    asker: Asker
    folder: Path
    reference: bool = True
    support: bool = True

    @cached_property
    def signature(self) -> dict[str, str]:
        row = {"title": "T", "question": "Q", "answers": ["R"]}
        wording = digest(repr(self._prompt(row, ["1"])), repr(self._prompt(row, ["1", "2"])))[:8]
        shown = "shown" if self.reference else "hidden"
        return {"config": self.answers.config, **self.asker.signature, "reference": shown, "prompt": wording}

    @property
    def path(self) -> Path:
        return run_path(self.folder, self.signature | {"benchmark": "verdicts"})

    @cached_property
    def cases(self) -> list[Case]:
        cases = [case for question in self.answers.questions for case in self._cases(question)]
        if not cases:
            raise LongficError("No question has two systems' answers, so there is no pair to judge.")
        return cases

    def dry_run(self) -> dict[str, Any]:
        left = self._checked()
        return {
            "verdicts": len(self.cases),
            "done": len(self.cases) - len(left),
            **vars(self.asker.cost(left, self._texts)),
        }

    def run(self) -> list[Record]:
        self._checked()
        plan = digest([case.id for case in self.cases])[:16]
        with open_journal(self.path, {"format": FORMAT, "version": VERSION, "signature": self.signature}) as journal:
            # `rank` can tell from these two whether it reads the verdicts of a command that was stopped.
            journal.add({"id": f"begun-{plan}", "kind": "begun"})
            records = self.asker.ask(self.cases, self._texts, journal, "Judging")
            journal.add({"id": f"ended-{plan}", "kind": "ended"})
        return records

    def _checked(self) -> list[Case]:
        """The cases still to ask, once it is sure that they fit the model and the file."""
        has_file = self.path.is_file() and self.path.stat().st_size
        done = read_journal(self.path, FORMAT, VERSION)[1] if has_file else {}
        for case in self.cases:
            if case.id in done and done[case.id].get("judged") != case.about["judged"]:
                raise LongficError(
                    f"{self.path} has verdicts on other answers of {' or '.join(case.about['systems'])} to "
                    f"{case.about['question_id']}. Move it, or use --out."
                )
        left = [case for case in self.cases if case.id not in done]
        if self.asker.system.context.kind == "evidence" and not all(case.evidence for case in left):
            raise LongficError(
                "Some questions have no evidence passages, so evidence:N cannot be used. Try retrieve:N."
            )
        self.asker.check(left, self._texts)
        return left

    @property
    def _has_book(self) -> bool:
        return self.asker.system.context.kind != "none"

    @property
    def _texts(self) -> Mapping[str, str]:
        return self.answers.texts if self._has_book else {}

    def _cases(self, question: Answered) -> Iterator[Case]:
        row, names = question.row, sorted(question.answers)
        # The same for every system, so that none is judged by passages that its own words have fetched.
        query = " ".join([row["question"], *(row["answers"] if self.reference else ())])
        evidence = LongspanTask(self.answers.config).evidence(row)
        for systems in (*permutations(names, 1), *permutations(names, 2))[0 if self.support else len(names) :]:
            answers = [question.answers[name] for name in systems]
            prompt = self._prompt(row, answers)
            about = {
                "kind": "pair" if len(systems) == 2 else "support",
                "question_id": row["id"],
                "systems": systems,
                "lengths": [len(answer) for answer in answers],
                "judged": digest(prompt.text)[:16],
            }
            yield Case(digest(row["id"], systems)[:24], row["book_id"], prompt, query, evidence, about)

    def _prompt(self, row: Row, answers: Sequence[str]) -> Prompt:
        references = row["answers"] if self.reference else ()
        if len(answers) == 1:
            return support_prompt(row, answers[0], has_book=self._has_book, references=references)
        return pair_prompt(row, answers[0], answers[1], has_book=self._has_book, references=references)

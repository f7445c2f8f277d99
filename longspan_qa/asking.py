"""The model that writes questions or judges answers, and the items that it is asked."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase

from longfic.books.passages.context import read_policy
from longfic.files.journal import Journal, Record
from longfic.models.letters import letter_question
from longfic.models.specs import ModelSettings
from longfic.runs import loop
from longfic.runs.language import LanguageSystem
from longfic.runs.prompts import LETTERED, Prompt
from longfic.runs.systems import Item, Settings


def open_model(spec: str, settings: ModelSettings, context: str, answer_by: str | None) -> LanguageSystem:
    return LanguageSystem.of(spec, Settings(settings, read_policy(context), answer_by))


def model_signature(model: LanguageSystem) -> dict[str, str]:
    """It leaves the prompts out, so that one file serves whatever is asked later."""
    return {**model.model.identity, "context": str(model.context), "answer_by": model.answer_by, **model.counting}


def as_asked(prompt: Prompt, model: LanguageSystem) -> Prompt:
    """The likelihood of a whole phrase would measure its wording, so such choices are scored by their letters."""
    if model.answer_by in LETTERED or not any(" " in choice for choice in prompt.choices):
        return prompt
    return Prompt(letter_question(prompt.text, prompt.choices), tuple(ascii_uppercase[: len(prompt.choices)]), cue="")


def ask(
    model: LanguageSystem, items: Sequence[Item], texts: Mapping[str, str], journal: Journal, title: str
) -> list[Record]:
    """Each item's record, once it is sure that those still to ask fit the model."""
    model.check(loop.still_to_ask(items, journal.records), texts)
    return loop.ask(model, items, texts, journal, title, loop.reply_record)

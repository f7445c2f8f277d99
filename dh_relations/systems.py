"""This benchmark's own kinds of model: `vectors:PATH` and `sentences:NAME_OR_PATH`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from dh_relations.items import ANALOGY
from dh_relations.kinds import CLASSICS, CONFIGS, Kind
from dh_relations.training.recipes import RECIPES
from dh_relations.vectors.answers import answer_rows
from dh_relations.vectors.candidates import candidate_words, needs_text
from dh_relations.vectors.files import read_vectors
from longfic.books.passages.context import Policy
from longfic.errors import LongficError, missing_extra
from longfic.files.digests import digest, file_digest
from longfic.options import read_options
from longfic.progress import note, progress
from longfic.runs.systems import NO_CONTEXT, Item, Outcome, Settings, System, as_outcomes
from longfic.runs.task import Task
from longfic.wording import amount

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

_VECTOR_OPTIONS = {"ignore_case": False, "cut_off": 0, "allow_pickle": False}
_ENCODED_AT_ONCE = 1024


def own_system(spec: str, task: Task, settings: Settings) -> System | None:
    kind = CONFIGS[task.config]
    if kind.series != CLASSICS and spec.lower() in (recipe.name.lower() for recipe in RECIPES):
        raise LongficError(
            f"The text of {task.config} is in copyright, so {spec} cannot be trained on it here. Train on your own "
            'copy with `longfic dh_relations train`, and give `model="vectors:PATH"`.'
        )
    prefix, colon, name = spec.partition(":")
    if not colon and Path(spec).suffix:
        raise LongficError(f'For a file of word vectors, give `model="vectors:{spec}"`.')
    if not colon or prefix.lower() not in ("vectors", "sentences"):
        return None
    if not name.strip():
        raise LongficError(f"{spec!r} names no model. Give vectors:PATH or sentences:NAME_OR_PATH.")
    if settings.answer_by or (settings.context and settings.context.kind != "none"):
        raise LongficError(f"`context=` and `answer_by=` do not apply to the model {spec}.")
    if prefix.lower() == "sentences":
        read_options("sentences", {}, settings.model_options)
        return SentenceSystem(
            name,
            kind,
            Policy("full") if needs_text(kind) else NO_CONTEXT,
            **settings.model.given(spec, ("revision", "device")),
        )
    settings.model.given(spec)
    options = read_options("vectors", _VECTOR_OPTIONS, settings.model_options)
    if options["cut_off"] < 0:
        raise LongficError(f"cut_off must be a number of words, or 0 for all, not {options['cut_off']}.")
    options["cut_off"] = options["cut_off"] or None
    return VectorSystem(Path(name).expanduser().absolute(), **options)


@dataclass(frozen=True)
class VectorSystem(System):
    """A file of word vectors."""

    path: Path
    ignore_case: bool
    cut_off: int | None
    allow_pickle: bool
    context = NO_CONTEXT

    def signature(self, items: Sequence[Item]) -> Mapping[str, str]:
        if self.path.is_dir():
            raise LongficError(f"{self.path} is a folder. Name one file in it, or use `longfic dh_relations analyse`.")
        if not self.path.is_file():
            raise LongficError(f"There is no file of vectors at {self.path}.")
        # gensim keeps large arrays beside its pickle, as NAME.vectors.npy.
        arrays = (path for path in self.path.parent.glob("*.np[yz]") if path.name.startswith(f"{self.path.name}."))
        hashes = [file_digest(path) for path in (self.path, *sorted(arrays))]
        return {
            "model": f"vectors:{self.path.name}",
            "revision": (digest(hashes) if hashes[1:] else hashes[0])[:12],
            "prompt": "none",
            "case": "ignored" if self.ignore_case else "kept",
            "cut_off": str(self.cut_off or "none"),
        }

    def check(self, items: Sequence[Item], texts: Mapping[str, str]) -> None:
        vectors, terms = self.vectors, {term for item in items for term in (*item.row["terms"], item.row["answer"])}
        lower = sum(term not in vectors and term.lower() in vectors for term in terms)
        if not self.ignore_case and lower > len(terms) / 10:
            note(
                f"{self.path.name} has {amount(lower, 'term')} in lower case only. "
                'To find them, add `model_option={"ignore_case": True}` to `run`, or --ignore-case to `analyse`.'
            )

    def predict(self, items: Sequence[Item], text: str) -> Iterator[tuple[int, Outcome]]:
        rows = [item.row for item in items]
        return as_outcomes(answer_rows(self.vectors, rows, ignore_case=self.ignore_case, cut_off=self.cut_off))

    @property
    def vectors(self) -> "KeyedVectors":
        return _read(self, self.path.stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _read(system: VectorSystem, _modified: int) -> "KeyedVectors":
    return read_vectors(system.path, allow_pickle=system.allow_pickle, cut_off=system.cut_off)


@dataclass(frozen=True)
class SentenceSystem(System):
    """A sentence encoder. Each term is embedded alone, and the vectors are used as any others.

    Letter case is ignored: an uncased model would otherwise answer `Meg` with `meg`.
    """

    name: str
    kind: Kind
    context: Policy
    revision: str | None = None
    device: str | None = None

    def signature(self, items: Sequence[Item]) -> Mapping[str, str]:
        weights = digest(
            [float(tensor.detach().cpu().double().sum().float()) for tensor in _encoder(self).parameters()]
        )
        candidates = {"candidates": "text" if needs_text(self.kind) else "terms"} if self.kind.task == ANALOGY else {}
        return {
            "model": f"sentences:{self.name}",
            "revision": f"{self.revision or 'weights'}-{weights[:8]}",
            "prompt": "none",
            "case": "ignored",
            **candidates,
        }

    def predict(self, items: Sequence[Item], text: str) -> Iterator[tuple[int, Outcome]]:
        rows = [item.row for item in items]
        if self.kind.task == ANALOGY:
            terms = candidate_words(self.kind, text)
        else:
            terms = sorted({term for row in rows for term in row["terms"]})
        return as_outcomes(answer_rows(_embedded(self, tuple(terms)), rows, ignore_case=True))


@lru_cache(maxsize=1)
def _encoder(system: SentenceSystem) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise missing_extra("sentences", "sentences: models need sentence-transformers") from None
    try:
        return SentenceTransformer(system.name, revision=system.revision, device=system.device)
    except (OSError, ValueError, RuntimeError) as error:
        raise LongficError(f"Cannot load the sentence model {system.name}: {str(error).splitlines()[0]}") from None


@lru_cache(maxsize=1)
def _embedded(system: SentenceSystem, terms: tuple[str, ...]) -> "KeyedVectors":
    from gensim.models import KeyedVectors

    if not terms:
        raise LongficError("The text is too short to give candidates for an analogy.")
    blocks = []
    with progress("Embedding words", len(terms), unit="word") as advance:
        for start in range(0, len(terms), _ENCODED_AT_ONCE):
            texts = [term.replace("_", " ") for term in terms[start : start + _ENCODED_AT_ONCE]]
            blocks.append(_encoder(system).encode(texts, batch_size=128, show_progress_bar=False))
            advance(len(texts))
    vectors = KeyedVectors(blocks[0].shape[1])
    vectors.add_vectors(list(terms), np.concatenate(blocks))
    return vectors

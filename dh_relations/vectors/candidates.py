"""The words that may answer an analogy, for models that have no vocabulary of their own."""

from functools import lru_cache

from dh_relations.corpus import Corpus, join_phrases, split_books, vocabulary
from dh_relations.items import ANALOGY, DOESNT_MATCH
from dh_relations.kinds import SERIES, Kind
from dh_relations.sets.originals import original_items


def needs_text(kind: Kind) -> bool:
    return kind.task == ANALOGY and kind.series not in SERIES


@lru_cache(maxsize=1)
def candidate_words(kind: Kind, text: str) -> list[str]:
    """The words that trained vectors would have. The two series' texts are not at hand, so there: their sets' terms."""
    if needs_text(kind):
        return vocabulary(text_corpus(text, kind.ngram))
    items = (item for task in (ANALOGY, DOESNT_MATCH) for item in original_items(kind.series, task, kind.ngram))
    return sorted({term for item in items for term in (*item.terms, item.answer)})


@lru_cache(maxsize=1)
def text_corpus(text: str, ngram: bool) -> Corpus:
    return join_phrases(split_books(text)) if ngram else split_books(text)

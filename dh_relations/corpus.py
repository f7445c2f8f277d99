"""Books as a training corpus: the paper's preprocessing and phrase detection (section 4.1.1)."""

import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from longfic.books.book import Book
from longfic.errors import LongficError

# The default of word2vec, word2phrase, GloVe and fastText: a rarer word gets no vector.
MIN_COUNT = 5
# The paper's larger corpus has 1.3 million.
MAX_WORDS = 100_000_000
# A second pass finds three-word phrases, such as upstream's Lord_Hoster_Tully.
PHRASE_THRESHOLDS = (200.0, 100.0)
# Between the books of a set's text.
BOOK_BREAK = "\n\n\f\n\n"
# Upstream keeps an apostrophe inside a word (Godric's_Hollow). Underscores mark italics in plain-text books.
_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")

Corpus = list[list[str]]  # One stream of words a book: the paper removes line ends, so windows cross sentences.


def normalise(text: str) -> str:
    """One spelling of accents and apostrophes, for books and definition files alike."""
    return unicodedata.normalize("NFC", text).replace("’", "'")


def words(text: str) -> list[str]:
    """The text without punctuation, quotation marks and line ends. Letter case stays."""
    return list(map(sys.intern, _WORD.findall(normalise(text))))


def read_corpus(books: Iterable[Book], *, ngram: bool = False) -> Corpus:
    corpus: Corpus = []
    for book in books:
        if book.language in ("zh", "ja") and book.text.count(" ") < len(book.text) / 10:
            raise LongficError(f"{book.title} has no spaces between its words. Give a copy that is split into words.")
        corpus.append(words(book.text))
        if sum(map(len, corpus)) > MAX_WORDS:
            raise LongficError(f"These books are over the limit of {MAX_WORDS:,} words.")
    return join_phrases(corpus) if ngram else corpus


def split_books(text: str) -> Corpus:
    return [words(book) for book in text.split(BOOK_BREAK)]


def join_phrases(corpus: Corpus) -> Corpus:
    from gensim.models.phrases import Phrases

    for threshold in PHRASE_THRESHOLDS:
        # With "_" as its delimiter, gensim would split the first pass's phrases again to score them.
        found = Phrases(corpus, MIN_COUNT, threshold, delimiter=" ", scoring=_word2phrase_score).freeze()
        corpus = [[word.replace(" ", "_") for word in found[stream]] for stream in corpus]
    return corpus


def _word2phrase_score(
    worda_count: int, wordb_count: int, bigram_count: int, len_vocab: int, min_count: int, corpus_word_count: int
) -> float:
    # word2phrase scales by the length of the corpus, where gensim's default scales by the size of its vocabulary.
    return (bigram_count - min_count) / worda_count / wordb_count * corpus_word_count


def count_terms(corpus: Corpus) -> Counter[str]:
    return Counter(chain.from_iterable(corpus))


def vocabulary(corpus: Corpus) -> list[str]:
    """The words that get a vector, most frequent first."""
    return [word for word, count in count_terms(corpus).most_common() if count >= MIN_COUNT]

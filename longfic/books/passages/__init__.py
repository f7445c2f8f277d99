"""Finding passages in a book: by cue words, by retrieval, and within a model's budget of tokens."""

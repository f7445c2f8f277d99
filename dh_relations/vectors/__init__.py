"""Answering items with word vectors."""

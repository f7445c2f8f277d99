"""Baselines that skip the book or the question, and so show what a score is worth."""

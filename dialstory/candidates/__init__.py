"""Whom a story lists: each candidate is one person, and nobody stands twice."""

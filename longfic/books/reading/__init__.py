"""Turning a file into a `Book`."""

"""The rows of each question set."""

"""One HTML page, and CSV files, from runs and rankings."""

"""Files of every kind: text, tables, sheets, journals, pinned downloads and digests. It knows nothing of books."""

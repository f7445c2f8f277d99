"""Giving a book's characters new names."""

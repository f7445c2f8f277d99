"""Giving a book's characters and places new names: fixed ones in `renamed`, and ones that swap in `swapping`."""

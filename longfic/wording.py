"""Wording that many messages share."""


def amount(number: int, one: str, many: str = "") -> str:
    """A number with its noun, such as `1 story` or `2,000 stories`. Without `many`, the plural adds an s."""
    return f"{number:,} {one if number == 1 else many or f'{one}s'}"

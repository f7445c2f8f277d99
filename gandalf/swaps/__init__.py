"""Questions on names that swap as the text goes on, which memory cannot answer."""

"""The sets of items: the paper's, the classics', and those that follow from a user's definitions or cast."""

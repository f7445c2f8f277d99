"""The baselines that learn from stories."""

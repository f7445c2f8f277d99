"""A draft's second look at the names that the rules grouped, by trees that benchmarks/cast_fit.py fits to the casts."""

"""Everything lm-eval. Importing this package registers the model `longfic`."""

from longfic.harness.model import LongficLM

__all__ = ["LongficLM"]

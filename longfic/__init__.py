"""Long-fiction benchmarks through datasets, evaluate and lm-eval."""

from longfic.books.reading.opening import read_book
from longfic.data.loading import load
from longfic.errors import LongficError
from longfic.metric_paths import metric_path
from longfic.registry import tasks_path

__all__ = ["LongficError", "load", "metric_path", "read_book", "tasks_path"]

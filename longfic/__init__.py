"""Long-fiction benchmarks through datasets, evaluate and lm-eval.

The public names load on first use, so that `longfic --help` does not wait for `datasets`. `__init__.pyi` lists them.
"""

from importlib.metadata import version

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = version("longfic")
# `from longfic import *` must not need the extra that the callback does.
__all__.remove("ScoreCallback")

"""Data to learn from: bundled digits, toy sets, the papers' benchmarks and your own tables."""

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use, since pandas is slow to load.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

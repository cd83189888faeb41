"""The data sets that explorers use. Each is read once, and shared."""

from collections.abc import Callable

from ... import datasets

LOADED: dict[str, "datasets.Dataset"] = {}


def load(name: str, progress: Callable[[str, int, int], None] | None = None) -> "datasets.Dataset":
    if name not in LOADED:
        LOADED[name] = datasets.load(name, progress=progress)
    return LOADED[name]


def is_slow(name: str) -> bool:
    """Whether loading it means a download or a long read."""
    return name in datasets.BENCHMARKS and name not in LOADED

"""The papers' tables, our measured results, and the means to measure them again."""

from ._catalogue import EXPERIMENTS as _EXPERIMENTS
from ._results import paper_a, paper_b, results, summary
from ._runner import reproduce

__all__ = ["NAMES", "paper_a", "paper_b", "reproduce", "results", "summary"]

NAMES = tuple(_EXPERIMENTS)

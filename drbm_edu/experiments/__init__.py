"""The papers' tables, our measured results, the means to measure them again, and your own."""

from .catalogue import NAMES, paper_a, paper_b, reproduce, results, summary
from .comparison import compare
from .statistics import differences, ranks, show

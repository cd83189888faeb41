"""The course's sums in sympy. `alpha` is a unit's input, `h` its state, and `N` a whole number."""

from .algebra import MAX_TERMS, N, alpha, h, same, show
from .derivation import indexed, steps
from .derive import derive_unit
from .referee import sigmoid
from .sums import SmallDRBM, geometric_sum, mean, partition

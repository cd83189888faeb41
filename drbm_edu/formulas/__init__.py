"""The equations of both papers as short NumPy functions, each with its derivative beneath it.

A.15 is equation 15 of paper A, and B.9 is equation 9 of paper B. Data come in rows. A gradient
points uphill, towards a better model, and is a mean over the rows. Nothing here checks its
arguments or changes them: the estimators do the checking.
"""

from . import annealing, dbm, drbm, jumps, layers, missing, path, rbm, stack, tempering, valleys
from .binary import flip, sigmoid

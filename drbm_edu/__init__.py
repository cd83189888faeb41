"""Restricted Boltzmann machines, written to be read beside the lessons."""

from . import datasets, exact, inference, units
from ._version import __version__
from .models import DBM, DBN, DRBM, RBM, DivergenceError, load_model

__all__ = [
    "DBM",
    "DBN",
    "DRBM",
    "RBM",
    "DivergenceError",
    "__version__",
    "datasets",
    "exact",
    "inference",
    "load_model",
    "units",
]

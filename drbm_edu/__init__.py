"""Restricted Boltzmann machines, written to be read beside the lessons.

The equations are in `drbm_edu.formulas`, and the estimators that train them in `drbm_edu.models`.
"""

from typing import TYPE_CHECKING

import lazy_loader

if TYPE_CHECKING:
    from . import datasets, exact, formulas, inference, units
    from ._version import __version__
    from .models import DBM, DBN, DRBM, RBM, DivergenceError, TableClassifier, load_model

# Import on first use, since scikit-learn takes seconds and `drbm-edu --help` needs none.
_MODULES = ("datasets", "exact", "formulas", "inference", "models", "units")
_MODELS = ("DBM", "DBN", "DRBM", "RBM", "DivergenceError", "TableClassifier", "load_model")
__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__, _MODULES, {"models": _MODELS, "_version": ["__version__"]}
)

"""The four models. Each is a scikit-learn estimator, and all share one training loop."""

from ._dbm import DBM
from ._dbn import DBN
from ._drbm import DRBM
from ._rbm import RBM
from ._saving import load_model
from ._training import DivergenceError, Progress

__all__ = ["DBM", "DBN", "DRBM", "RBM", "DivergenceError", "Progress", "load_model"]

"""Restricted Boltzmann machines, written to be read beside the lessons.

The equations are in `drbm_edu.formulas`, and the estimators that train them in `drbm_edu.models`.
"""

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use, since scikit-learn takes seconds.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

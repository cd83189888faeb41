"""The models: scikit-learn estimators, whose `fit` loops over a step that calls a formula."""

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use, since scikit-learn is slow to load.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

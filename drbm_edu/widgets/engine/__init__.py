"""What explorers are made of: controls, quick frames, and live training."""

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use, since only training needs models.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""The lessons' explorers. Each also leaves a picture for readers with no kernel."""

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use, so a lesson loads only its own.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

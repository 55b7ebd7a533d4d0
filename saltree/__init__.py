"""Salient object detection on image hierarchies, as networkx graphs."""

import lazy_loader

# The public names are listed in __init__.pyi, and load on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

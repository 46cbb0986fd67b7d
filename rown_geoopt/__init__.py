"""Hyperbolic distributions, probabilistic hierarchy embeddings and their pictures, on geoopt.

The names, which ``__init__.pyi`` lists, load when first used, so that no one pays for the imports
of a part they leave alone.
"""

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

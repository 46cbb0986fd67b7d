"""Word embeddings from raw text, which also know what is a kind of what."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

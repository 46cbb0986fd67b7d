"""Texts into a hierarchy: new terms, items, and the audit of its links."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

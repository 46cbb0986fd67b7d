"""One HTML page on which to move through a scene. Its script, style and markup are in ``web``."""

from .page import Explorer, explore, require_page_content, require_page_path

__all__ = ["Explorer", "explore", "require_page_content", "require_page_path"]

"""Files in and out."""

from .atomic import require_writable, write_atomically

__all__ = ["require_writable", "write_atomically"]

"""Where the guards that release 0.1 pickled look for their classes."""

from .vae.guard import DivergenceGuard, _Snapshot  # noqa: F401

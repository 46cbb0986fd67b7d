"""Goes once placement/audit imports `lookups`."""

from .lookups import rows_of_pairs  # noqa: F401

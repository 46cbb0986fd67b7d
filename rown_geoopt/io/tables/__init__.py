"""The one reader of tables. It goes from cells to header, roles, layout and proof.

`read_table` takes a file through the first three. The readers of hierarchies, networks, points,
terms and marks go on from there, and each reads rightly or refuses.
"""

from .opening import read_table
from .rows import Row, numbers
from .table import Table

__all__ = ["Row", "Table", "numbers", "read_table"]

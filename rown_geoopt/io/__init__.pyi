from .atomic import require_writable as require_writable
from .atomic import write_atomically as write_atomically
from .points import Points as Points
from .points import read_points as read_points

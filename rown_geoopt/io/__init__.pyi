from .atomic import require_writable as require_writable
from .atomic import write_atomically as write_atomically
from .graphs import Graph as Graph
from .graphs import read_graph as read_graph
from .points import Points as Points
from .points import read_points as read_points

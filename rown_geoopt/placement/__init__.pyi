from .audit import Finding as Finding
from .placer import Placement as Placement
from .placer import TermPlacer as TermPlacer

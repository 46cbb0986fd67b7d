from .classifier import Coding as Coding
from .classifier import ItemClassifier as ItemClassifier
from .keeping import PlacerStore as PlacerStore
from .placer import Placement as Placement
from .placer import TermPlacer as TermPlacer
from .review import Finding as Finding
from .review import Marks as Marks

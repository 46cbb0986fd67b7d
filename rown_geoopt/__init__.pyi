from . import datasets as datasets
from . import distributions as distributions
from . import embedding as embedding
from . import geometry as geometry
from . import hierarchy as hierarchy
from . import io as io
from . import nn as nn
from . import optim as optim
from . import placement as placement
from . import plot as plot
from . import reduction as reduction
from ._devices import cuda_kernels as cuda_kernels
from .distributions import DiagonalWrappedNormal as DiagonalWrappedNormal
from .distributions import FullWrappedNormal as FullWrappedNormal
from .distributions import IsotropicWrappedNormal as IsotropicWrappedNormal
from .distributions import RiemannianNormal as RiemannianNormal
from .distributions import RotatedWrappedNormal as RotatedWrappedNormal
from .distributions import RoWN as RoWN
from .embedding import HierarchyEmbedding as HierarchyEmbedding
from .geometry import Lorentz as Lorentz
from .geometry import frechet_mean as frechet_mean
from .hierarchy import Hierarchy as Hierarchy
from .placement import TermPlacer as TermPlacer
from .reduction import COSNE as COSNE
from .reduction import HTSNE as HTSNE
from .reduction import HoroPCA as HoroPCA

__version__: str

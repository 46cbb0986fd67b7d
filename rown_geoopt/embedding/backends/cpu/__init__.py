"""The backend of Numba kernels, on all cores. It knows the stock families, in float64."""

from ..interface import Backend
from .divergences import estimate
from .ranking import CompiledRanker
from .sampler import CompiledSampler
from .step import CompiledStepper

BACKEND = Backend(CompiledSampler, CompiledStepper, CompiledRanker, estimate)

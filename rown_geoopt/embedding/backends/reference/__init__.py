"""The backend in plain torch, for any device and any family. Tests hold the others to it."""

from ..interface import Backend
from .divergences import estimate
from .ranking import TorchRanker
from .sampler import TorchSampler
from .step import TorchStepper

BACKEND = Backend(TorchSampler, TorchStepper, TorchRanker, estimate)

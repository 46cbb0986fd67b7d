"""The backend in plain torch, for any device and any family. Tests hold the others to it."""

from ..interface import Backend
from ..sampler import Sampler
from .divergences import estimate
from .ranking import TorchRanker
from .step import TorchStepper

BACKEND = Backend(Sampler, TorchStepper, TorchRanker, estimate)

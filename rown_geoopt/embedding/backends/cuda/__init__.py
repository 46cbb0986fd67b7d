"""The backend in Triton, for NVIDIA's GPUs. Queries are answered on the host, by the reference."""

from .. import reference
from .ranking import TritonRanker
from .sampler import TritonSampler
from .step import TritonStepper

BACKEND = reference.BACKEND._replace(
    sampler=TritonSampler, stepper=TritonStepper, ranker=TritonRanker
)

"""The bounds by which all backends skip targets, and what they need to know of each target.

A score is the mean of log q_t over the samples of q_s. Most targets t never get one, because an
upper bound already puts them behind the worst wanted one. For a stock family the bounds are
theorems, so the counts are those of brute force. With d the distance of the means, and v the steps
from s's mean to its samples:

1. By convexity, a sample's mean distance from t's mean is at least d - |mean of v|. Taking t's
   widest scale, this rules out all t beyond a distance, at the cost of one inner product. The
   same product with the centre of a ball rules out a whole group of targets in it.
2. The logarithmic map shrinks distances. So in t's frame the samples lie within rms|v| of s's
   mean, and their Mahalanobis length is at least that of the mean, less rms|v|/(t's least scale).
3. No sample scores above t's peak density, so a sum that has fallen behind cannot catch up.
4. For the needles of a rotated family, which the others hardly rule out: a sample at distance d
   from t's mean, whose spatial part lies h from t's radial axis, lies h·d/sinh d from it in t's
   frame. The mean of h is at least that of the samples' centre. Only the CPU's kernels use this.
"""

import math

import torch
from torch import Tensor

from ...distributions.members import Members

SLACK = 1e-4  # loosens the second bound by more than its rounding error


def scale_range(members: Members) -> tuple[Tensor, Tensor]:
    """Each one's least and greatest standard deviation, over all directions."""
    if members.family.covariance == "full":
        parts = zip(members.log_scale.split(4096), members.shear.split(4096), strict=True)
        scales = torch.cat([torch.linalg.svdvals(members.family.scale(*part)) for part in parts])
    else:
        scales = members.log_scale.exp()
    return scales.amin(-1), scales.amax(-1)


def log_peaks(members: Members) -> Tensor:
    """Each one's log-density at its mean."""
    return -members.dim * (members.log_scale.mean(-1) + math.log(2 * math.pi) / 2)

"""A variational autoencoder around any encoder and decoder."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.distributions import Distribution
from torch.nn.functional import binary_cross_entropy_with_logits

from ..._arguments import require_choice, require_integer, require_not_negative, require_positive
from ..._devices import Device, as_device
from ...distributions.law import Law
from ...geometry import checks, spatial
from ..heads import DistributionHead, log_map
from ..precision import at_least_float32
from ..validation import validates


class VAE(torch.nn.Module):
    """A variational autoencoder. Calling it on a batch gives the loss to minimise.

    Parameters
    ----------
    encoder
        Takes a batch of data, and gives ``head.in_features`` features for each example.
    head
        Turns those into the posterior, and gives the prior.
    decoder
        Takes shape ``(batch, head.dim)``, the log map of the latent points, and gives the shape of
        the data: logits for the Bernoulli likelihood, and means for the Gaussian.
    likelihood
        ``"gaussian"``, or ``"bernoulli"`` for data from 0 to 1.
    likelihood_scale
        The Gaussian's standard deviation.
    beta
        The weight of the KL term in the loss, which may be changed between steps. The two bounds
        do not use it.
    device
        Where to move the three parts. By default they stay where they are.

    Examples
    --------
    >>> vae = VAE(torch.nn.Linear(8, 16), DistributionHead(16, dim=2), torch.nn.Linear(2, 8))
    >>> x = torch.randn(5, 8)
    >>> vae(x).backward()
    >>> vae.elbo(x, n_samples=10).shape, vae.encode(x).mean.shape, vae.generate((3,)).shape
    (torch.Size([5]), torch.Size([5, 3]), torch.Size([3, 8]))
    """

    def __init__(
        self,
        encoder: torch.nn.Module,
        head: DistributionHead,
        decoder: torch.nn.Module,
        likelihood: str = "gaussian",
        *,
        likelihood_scale: float = 1.0,
        beta: float = 1.0,
        device: Device | None = None,
    ) -> None:
        super().__init__()
        if not isinstance(head, DistributionHead):
            raise TypeError(
                f"head must be a DistributionHead, got {type(head).__name__}. The order is "
                "VAE(encoder, head, decoder)."
            )
        require_choice("likelihood", likelihood, ("gaussian", "bernoulli"))
        require_positive("likelihood_scale", likelihood_scale)
        require_not_negative("beta", beta)
        self.encoder, self.head, self.decoder = encoder, head, decoder
        self.likelihood, self.likelihood_scale, self.beta = likelihood, likelihood_scale, beta
        self._is_first_batch = True
        if device is not None:
            self.to(as_device(device))

    def extra_repr(self) -> str:
        return f"likelihood={self.likelihood!r}, beta={self.beta}"

    def encode(self, x: Tensor) -> Distribution:
        """The posterior q(z | x). Its ``mean`` is the embedding of ``x``."""
        return self.head(self.encoder(x))

    def decode(self, z: Tensor) -> Tensor:
        """The mean of p(x | z), for latent points with any batch shape."""
        (n_coordinates,) = self.head.prior().event_shape
        if z.shape[-1:] != (n_coordinates,):
            raise ValueError(
                f"z has shape {tuple(z.shape)}, but latent points have {n_coordinates} "
                "coordinates. A head on the hyperboloid needs vae.head.manifold.from_poincare(z) "
                "for points of the ball."
            )
        output = self._run_decoder(log_map(z, self.head.manifold, validates(self, z)))
        return output.sigmoid() if self.likelihood == "bernoulli" else output

    def generate(self, sample_shape: Sequence[int] = ()) -> Tensor:
        """Decode samples of the prior: shape ``sample_shape``, then that of an example."""
        return self.decode(self.head.prior().sample(tuple(sample_shape)))

    def forward(self, x: Tensor, n_samples: int = 1) -> Tensor:
        """The mean, over the batch, of β·KL(q ‖ prior) - E log p(x | z).

        Both terms are estimated from the same ``n_samples`` of each posterior.
        """
        log_likelihood, log_ratio = self._terms(x, n_samples)
        return (self.beta * log_ratio - log_likelihood).mean()

    def elbo(self, x: Tensor, n_samples: int = 1) -> Tensor:
        """An unbiased estimate of each example's evidence lower bound, in nats."""
        log_likelihood, log_ratio = self._terms(x, n_samples)
        return (log_likelihood - log_ratio).mean(0)

    def importance_weighted_bound(self, x: Tensor, n_samples: int = 100) -> Tensor:
        """Each example's bound of Burda et al. (2016), which tends to log p(x) with more samples.

        The decoder sees all ``n_samples`` of all examples at once.
        """
        log_likelihood, log_ratio = self._terms(x, n_samples)
        return (log_likelihood - log_ratio).logsumexp(0) - math.log(n_samples)

    def _terms(self, x: Tensor, n_samples: int) -> tuple[Tensor, Tensor]:
        """log p(x | z) and log q(z | x) - log p(z), with the samples on a new first axis."""
        require_integer("n_samples", n_samples)
        if self.likelihood == "bernoulli":
            self._require_probabilities(x)
        vectors, log_ratio = self._draw(self.encode(x), self.head.prior(), n_samples)
        output = self._run_decoder(vectors)
        if output.shape[1:] != x.shape:
            raise ValueError(
                f"The decoder gives shape {tuple(output.shape[1:])} for data of shape "
                f"{tuple(x.shape)}. They must be equal; torch.nn.Unflatten reshapes an output."
            )
        by_entry = self._log_likelihood(output, x.to(output.dtype).expand_as(output))
        log_likelihood = by_entry.unsqueeze(-1).flatten(log_ratio.ndim).sum(-1)
        return log_likelihood, log_ratio

    def _draw(self, q: Distribution, prior: Distribution, n_samples: int) -> tuple[Tensor, Tensor]:
        """The log maps of samples of ``q``, and log q - log prior there."""
        if isinstance(q, Law) and isinstance(prior, Law):
            # Neither result needs the head's coordinates, which end far sooner than float64's.
            z, log_q = q._draw((n_samples,), q._precise_dtype)
            vectors = spatial.log0(q._checked("A sample", z)[..., 1:], q._chart.k_for(z))
            return vectors, (log_q - prior._log_prob(z, z.dtype)).to(q._dtype)
        if isinstance(q, Law):
            z, log_q = q.rsample_and_log_prob((n_samples,))
        else:
            log_q = q.log_prob(z := q.rsample((n_samples,)))
        return log_map(z, self.head.manifold), log_q - prior.log_prob(z)

    def _require_probabilities(self, x: Tensor) -> None:
        """Reading makes the host wait for a GPU, so there only the first batch is read.

        Data out of range that is not read here gives a loss of NaN, which a guard reports.
        """
        if torch.compiler.is_compiling() or x.is_meta:
            return
        if checks.is_free_to_read(x) or self._is_first_batch:
            if ((x < 0) | (x > 1)).any():
                raise ValueError(
                    f"The data runs from {x.min():g} to {x.max():g}, but the Bernoulli likelihood "
                    'needs 0 to 1. Rescale it, or use likelihood="gaussian".'
                )
            self._is_first_batch = False

    def _run_decoder(self, vectors: Tensor) -> Tensor:
        rows = vectors.reshape(-1, self.head.dim).to(self.head.linear.weight.dtype)
        output = at_least_float32(self.decoder(rows))
        return output.reshape(vectors.shape[:-1] + output.shape[1:])

    def _log_likelihood(self, output: Tensor, x: Tensor) -> Tensor:
        if self.likelihood == "bernoulli":
            loss = binary_cross_entropy_with_logits(output, x, reduction="none")
            return -loss.masked_fill((x < 0) | (x > 1), math.nan)  # there it would have no floor
        variance = self.likelihood_scale**2
        return (x - output).square() / (-2 * variance) - math.log(2 * math.pi * variance) / 2

"""A variational autoencoder, and the loop that trains it."""

from .model import VAE as VAE

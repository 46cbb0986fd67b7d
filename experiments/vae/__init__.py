"""The models and the training of the VAE scripts."""

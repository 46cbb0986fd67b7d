"""Experiments on hierarchy embeddings."""

"""The one training loop, and what it takes: pairs, a feed of batches, a recipe and a start."""

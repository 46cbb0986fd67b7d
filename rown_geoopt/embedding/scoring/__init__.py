"""Scores of distributions against others: divergences, reconstruction and link prediction."""

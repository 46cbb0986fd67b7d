"""The figures of the CO-SNE slides, and the scores and times of layouts."""

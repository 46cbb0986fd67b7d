"""What every Numba kernel stands on: decorators, threads and explicit vector arithmetic."""

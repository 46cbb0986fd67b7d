"""The backend that Numba compiles: k-d trees for the forces and the search, on all cores."""

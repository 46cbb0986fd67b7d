"""The tests and the benchmark of the Triton backend, for a machine with a GPU."""

"""The kernels. Each takes a block of rows, and checks no index."""

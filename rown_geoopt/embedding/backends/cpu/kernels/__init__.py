"""The kernels. They allocate nothing and check no index."""

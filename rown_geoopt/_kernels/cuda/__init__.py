"""What the Triton kernels share: launching, tiles and the formulas."""

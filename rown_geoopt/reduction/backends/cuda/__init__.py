"""The backend in Triton, for layouts in the plane on NVIDIA's GPUs."""

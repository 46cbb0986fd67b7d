"""The compiled twins of the wrapped normals with independent scales. `..fused` calls them."""

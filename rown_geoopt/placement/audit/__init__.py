"""Links that are missing or wrong, and nodes that are there twice. See docs/audit.md."""

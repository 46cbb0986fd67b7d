"""The formats that are not tables."""

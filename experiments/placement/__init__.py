"""Placing terms from their text, on six hierarchies."""

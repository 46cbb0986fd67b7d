"""Compiled loops of the neighbour search and of the layout's forces."""

"""Placements that need no placer."""

from rown_geoopt.placement import Placement


def placed(name, parents, definition="", synonyms=()):
    return Placement(name, definition, parents, [], None, [], synonyms=synonyms)

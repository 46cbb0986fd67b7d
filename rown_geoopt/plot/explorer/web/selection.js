// A selected node, with everything that is shown of it in one layout.

import { Contours } from "./contours.js";

const MOST_DRAWN = 1000; // children

/** With `isSparse`, only the node's parents are drawn, to leave room for a suggestion. */
export function selectionOf(row, nodes, layout, isSparse) {
  const path = nodes.pathAbove(row);
  const ties = nodes.network ? nodes.ties(row) : [];
  const otherParents = nodes.network ? [] : nodes.otherParents(row);
  const linked = new Set(ties.map(({ other }) => other));
  const children = nodes.network ? [...linked] : nodes.children(row);
  const drawnChildren = isSparse ? [] : children.slice(0, MOST_DRAWN);
  const firstChildren = drawnChildren.slice(0, 30);
  const neighbours = nodes.nearest(row);
  const drawnNeighbours = isSparse ? [] : neighbours;
  const distances = layout.distancesFrom(layout.point(row));
  distances[row] = Infinity;
  const rankOf = (other) => 1 + distances.filter((distance) => distance < distances[other]).length;
  return {
    row,
    path,
    otherParents,
    /** In a network, the nodes at the other ends of `ties`. */
    children,
    ties,
    drawnTies: ties.slice(0, MOST_DRAWN),
    drawnChildren,
    neighbours,
    drawnNeighbours,
    /** Each neighbour's place among the points that are nearest in this layout, from 1. */
    layoutRanks: neighbours.map(rankOf),
    contours: layout.axes && !isSparse ? new Contours(layout, row) : null,
    /** All that are marked, in the order in which they get a label. */
    marked: [
      ...new Set([
        row,
        ...path,
        ...otherParents,
        ...firstChildren,
        ...drawnNeighbours,
        ...drawnChildren,
      ]),
    ],
  };
}

// A selected node, with everything that is shown of it in one layout.

import { contours } from "./contours.js";

const MOST_DRAWN = 1000; // children

export function selectionOf(row, nodes, layout) {
  const path = nodes.pathAbove(row);
  const otherParents = nodes.otherParents(row);
  const children = nodes.children(row);
  const drawnChildren = children.slice(0, MOST_DRAWN);
  const firstChildren = children.slice(0, 30);
  const neighbours = nodes.nearest(row);
  const distances = layout.distancesFrom(layout.point(row));
  distances[row] = Infinity;
  const rankOf = (other) => 1 + distances.filter((distance) => distance < distances[other]).length;
  return {
    row,
    path,
    otherParents,
    children,
    drawnChildren,
    neighbours,
    /** Each neighbour's place among the points that are nearest in this layout, from 1. */
    layoutRanks: neighbours.map(rankOf),
    contours: layout.axes ? contours(layout, row) : [],
    /** All that are marked, in the order in which they get a label. */
    marked: [
      ...new Set([
        row,
        ...path,
        ...otherParents,
        ...firstChildren,
        ...neighbours,
        ...drawnChildren,
      ]),
    ],
  };
}

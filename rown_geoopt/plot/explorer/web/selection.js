// A selected node, with everything that is shown of it in one layout.

import { Contours } from "./contours.js";
import { kthLeast } from "./numbers.js";

const MOST_DRAWN = 1000; // children
const N_AROUND = 10; // near points

/** While a suggestion is open, only the node's parents are drawn, to leave room for it. */
export function selectionOf(row, nodes, layout, suggestion) {
  const isSparse = Boolean(suggestion);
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
  const spread = suggestion?.links.map((link) => link.row) ?? drawnChildren;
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
    vantage: vantageOf(
      layout,
      row,
      distances,
      spread.filter((other) => other !== row),
    ),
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

/**
 * The point from which to look at a node. Far from home, the ways from a node to all others begin
 * in one direction, so they would be drawn as a needle. This goes back to where the ways to the
 * rows `spread` part, or else those to the nearest points.
 */
function vantageOf(layout, row, distances, spread) {
  const point = layout.point(row);
  if (!layout.hyperbolic) return point;
  const depth = layout.fromHome(point);
  const reach = kthLeast(distances, Math.min(N_AROUND, layout.size - 1));
  const near = [...distances.keys()].filter((other) => distances[other] <= reach);
  const sharedWay = (other) =>
    (depth + distances[other] - layout.fromHome(layout.point(other))) / 2;
  const ways = Float64Array.from(spread.length > 1 ? spread : near, sharedWay).sort();
  const back = ways[Math.floor(0.6 * ways.length)];
  return back > 1 ? layout.plane.between(point, layout.home, back / depth) : point;
}

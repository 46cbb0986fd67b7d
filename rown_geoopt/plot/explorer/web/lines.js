// Geodesics on the screen, and the edges of a hierarchy or a network.

import { clamp } from "./numbers.js";

const TOLERANCE = 0.6; // pixels
const MOST_HALVINGS = 12;
const MOST_TIES = 1200; // of a network, those of the most important nodes
const ARROW = 7; // pixels
const MOST_EDGES = 600; // for their importance, and as many again for their room

/** Adds to the context's path the geodesics that join some points in turn. */
export function trace(context, view, points) {
  const pixels = points.map((point) => view.locate(point));
  context.moveTo(pixels[0].x, pixels[0].y);
  for (let i = 1; i < points.length; i++) {
    halve(context, view, points[i - 1], points[i], pixels[i - 1], pixels[i], 0);
  }
}

function halve(context, view, a, b, from, to, depth) {
  const middle = view.plane.midpoint(a, b);
  const via = view.locate(middle);
  const isDone = strays(via, from, to) < TOLERANCE || isOutside(view, from, via, to);
  if (isDone || depth === MOST_HALVINGS) {
    context.lineTo(via.x, via.y);
    context.lineTo(to.x, to.y);
  } else {
    halve(context, view, a, middle, from, via, depth + 1);
    halve(context, view, middle, b, via, to, depth + 1);
  }
}

/** The distance of `via` from the middle part of a straight line; at its ends a bend could hide. */
function strays(via, from, to) {
  const dx = to.x - from.x;
  const dy = to.y - from.y;
  const along = ((via.x - from.x) * dx + (via.y - from.y) * dy) / (dx * dx + dy * dy || 1);
  const share = clamp(along, 0.15, 0.85);
  return Math.sqrt((from.x + share * dx - via.x) ** 2 + (from.y + share * dy - via.y) ** 2);
}

function isOutside({ width, height }, a, b, c) {
  return (
    Math.max(a.x, b.x, c.x) < -width ||
    Math.max(a.y, b.y, c.y) < -height ||
    Math.min(a.x, b.x, c.x) > 2 * width ||
    Math.min(a.y, b.y, c.y) > 2 * height
  );
}

/** Faint lines to their parents, from the nodes with room, and if asked from the most important. */
export function drawEdges(context, { view, nodes, order, coloring }, hasImportant) {
  const { layout, rooms } = view;
  const nImportant = hasImportant ? MOST_EDGES : 0;
  let roomy = 0;
  context.lineWidth = 0.5;
  for (let rank = 0; rank < order.length && roomy < MOST_EDGES; rank++) {
    const row = order[rank];
    const strength = rank < nImportant ? 1 : Math.min(1, rooms[row] / 4 - 1.5);
    if (strength <= 0 || nodes.parents[row] < 0 || !view.shows(row)) continue;
    if (rank >= nImportant) roomy++;
    context.globalAlpha = 0.7 * strength;
    context.strokeStyle = coloring.palette[coloring.shades[row]];
    context.beginPath();
    trace(context, view, [layout.point(row), layout.point(nodes.parents[row])]);
    context.stroke();
  }
  context.globalAlpha = 1;
}

/** A network's edges in sight, as faint lines. They come with the most important first. */
export function drawNetwork(context, { view, nodes, isolation, selection }) {
  const shows = (row) => view.shows(row) && (!isolation || isolation.mask[row]);
  const edges = [];
  for (let edge = 0; edge < nodes.below.length && edges.length < MOST_TIES; edge++) {
    if (shows(nodes.below[edge]) && shows(nodes.above[edge])) edges.push(edge);
  }
  drawTies(context, view, nodes, edges, selection ? "#1c243018" : "#1c243038", 0.6);
}

/** Edges of a network: the wider the heavier, and with an arrow halfway if it is directed. */
export function drawTies(context, view, { below, above, network }, edges, color, width) {
  context.strokeStyle = color;
  for (const edge of edges) {
    const ends = [below[edge], above[edge]].map((row) => view.layout.point(row));
    const share = network.weights ? network.weights[edge] / network.heaviest : 0;
    context.lineWidth = width * (1 + 4 * share);
    context.beginPath();
    trace(context, view, ends);
    if (network.isDirected) traceArrow(context, view, ends);
    context.stroke();
  }
}

function traceArrow(context, view, [source, target]) {
  const middle = view.plane.midpoint(source, target);
  const [tip, tail] = [middle, view.plane.between(middle, source, 1 / 64)].map((p) =>
    view.locate(p),
  );
  const angle = Math.atan2(tail.y - tip.y, tail.x - tip.x);
  for (const barb of [angle - 0.45, angle + 0.45]) {
    context.moveTo(tip.x, tip.y);
    context.lineTo(tip.x + ARROW * Math.cos(barb), tip.y + ARROW * Math.sin(barb));
  }
}

// Draws the selection and a suggestion. Their parts differ in shape as well as in colour.

import { drawTies, trace } from "./lines.js";

export const INK = "#1c2430";
export const SUGGESTED = "#7a1fd0";
export const RED = "#d0312d";
const LINES = {
  path: { color: INK, width: 2, text: "Path to the root" },
  otherParents: { color: INK, width: 1.5, dash: [7, 4], text: "Other parents" },
  drawnChildren: { color: `${INK}90`, width: 1, text: "Children" },
  drawnNeighbours: { color: RED, width: 1, dash: [3, 3], text: "Nearest in the original space" },
};
const CROWDED = { color: `${INK}38`, width: 0.5 };
const CONTOUR = { color: INK, width: 1 };
const CANDIDATE = { color: SUGGESTED, width: 3 };
const DOUBTED = { color: RED, width: 3, dash: [2, 5] };

export function drawSelection(stage) {
  const { context, view, nodes, selection } = stage;
  const colorOf = (one) => stage.colorOf(one);
  const { row, path, otherParents, drawnChildren, drawnNeighbours, contours } = selection;
  const join = (lines, style) =>
    stroke(context, style, () => {
      for (const points of lines) trace(context, view, points);
    });
  const points = (rows) => rows.map((one) => view.layout.point(one));
  const spokes = (rows) => rows.map((other) => points([row, other]));
  for (const line of contours?.lines ?? []) {
    join([[...line, line[0]]], { ...CONTOUR, fill: `${colorOf(row)}26` });
  }
  const isCrowded = drawnChildren.length > 60;
  const style = isCrowded ? CROWDED : LINES.drawnChildren;
  const edges = selection.drawnTies.map(({ edge }) => edge);
  if (nodes.network) drawTies(context, view, nodes, edges, style.color, style.width);
  else join(spokes(drawnChildren), style);
  join(spokes(drawnNeighbours), LINES.drawnNeighbours);
  join(spokes(otherParents), LINES.otherParents);
  join([points([row, ...path])], LINES.path);

  for (const one of drawnChildren) {
    if (isCrowded) square(context, view.pixelOf(one), colorOf(one));
    else drawMark(context, view.pixelOf(one), 4, colorOf(one));
  }
  for (const one of [...path, ...otherParents])
    drawMark(context, view.pixelOf(one), 4, colorOf(one), INK, 1.5);
  for (const one of drawnNeighbours) diamond(context, view.pixelOf(one));
  drawMark(context, view.pixelOf(row), 7, colorOf(row), INK, 2.5);
}

/** Lines to the candidates, the wider the likelier, and to a doubted parent. */
export function drawSuggestion(context, view, suggestion) {
  const { candidates, doubted, chosen } = suggestion;
  const from = suggestion.pixelIn(view);
  for (const link of suggestion.links) {
    const to = view.pixelOf(link.row);
    const width = candidates.length > 1 ? 1 + 4 * (link.chance ?? 0.5) : CANDIDATE.width;
    drawLine(context, from, to, link === doubted ? DOUBTED : { ...CANDIDATE, width });
    const color = link === doubted ? RED : SUGGESTED;
    drawMark(context, to, 6, link === chosen ? color : "#fff", color, 2);
  }
  if (suggestion.isNew) square(context, from, SUGGESTED, 6);
}

/** For a key: each kind of mark that is drawn, as its text and a way to draw it at a pixel. */
export function keyToMarks({ nodes, selection, suggestion }) {
  const dash = (style) => (context, x, y) => drawLine(context, { x, y }, { x: x + 26, y }, style);
  const entries = Object.entries(LINES)
    .filter(([part]) => selection?.[part].length)
    .map(([part, style]) => ({
      text: nodes.network && part === "drawnChildren" ? "Its edges" : style.text,
      draw: (context, x, y) => {
        dash(style)(context, x, y);
        if (part === "drawnNeighbours") diamond(context, { x: x + 19, y });
      },
    }));
  const ring = (context, x, y) => drawMark(context, { x: x + 13, y }, 7, "#0001");
  return [
    ...entries,
    nodes.network?.weights && { text: "A wider edge is heavier." },
    selection?.contours && { text: "50% and 90% of its distribution", draw: ring },
    suggestion && { text: suggestion.question, draw: dash(CANDIDATE) },
    suggestion?.doubted && { text: "Doubted parent", draw: dash(DOUBTED) },
  ].filter(Boolean);
}

export function drawMark(context, { x, y }, radius, fill, outline = INK, width = 1) {
  Object.assign(context, { fillStyle: fill, strokeStyle: outline, lineWidth: width });
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
  context.stroke();
}

export function drawLine(context, from, to, style) {
  stroke(context, style, () => {
    context.moveTo(from.x, from.y);
    context.lineTo(to.x, to.y);
  });
}

/** Far quicker to draw than a circle. */
function square(context, { x, y }, fill, reach = 2.5) {
  context.fillStyle = INK;
  context.fillRect(x - reach, y - reach, 2 * reach, 2 * reach);
  context.fillStyle = fill;
  context.fillRect(x - reach + 1, y - reach + 1, 2 * reach - 2, 2 * reach - 2);
}

function diamond(context, { x, y }, reach = 7) {
  Object.assign(context, { strokeStyle: RED, lineWidth: 1.5 });
  context.beginPath();
  context.moveTo(x - reach, y);
  context.lineTo(x, y - reach);
  context.lineTo(x + reach, y);
  context.lineTo(x, y + reach);
  context.closePath();
  context.stroke();
}

/** Strokes the path that `lay` lays. */
function stroke(context, { color, width, dash = [], fill = null }, lay) {
  context.save();
  Object.assign(context, { strokeStyle: color, lineWidth: width, lineJoin: "round" });
  context.setLineDash(dash);
  context.beginPath();
  lay();
  if (fill) {
    context.fillStyle = fill;
    context.fill();
  }
  context.stroke();
  context.restore();
}

// Draws the selection. Its parts differ in shape as well as in colour.

import { trace } from "./lines.js";

export const INK = "#1c2430";
const NEIGHBOUR = "#d0312d";

export function drawSelection(context, view, selection, colorOf) {
  const { row, path, otherParents, drawnChildren, neighbours } = selection;
  const points = (rows) => rows.map((one) => view.layout.point(one));
  const spokes = (rows, style) =>
    stroke(
      context,
      view,
      rows.map((other) => points([row, other])),
      style,
    );
  for (const line of selection.contours) {
    stroke(context, view, [[...line, line[0]]], {
      color: INK,
      width: 1,
      fill: `${colorOf(row)}26`,
    });
  }
  const isCrowded = drawnChildren.length > 60;
  spokes(drawnChildren, { color: INK + (isCrowded ? "38" : "90"), width: isCrowded ? 0.5 : 1 });
  spokes(neighbours, { color: NEIGHBOUR, width: 1, dash: [3, 3] });
  spokes(otherParents, { color: INK, width: 1.5, dash: [7, 4] });
  stroke(context, view, [points([row, ...path])], { color: INK, width: 2 });

  for (const one of drawnChildren) {
    if (isCrowded) square(context, view.xs[one], view.ys[one], colorOf(one));
    else drawMark(context, view, one, 4, colorOf(one));
  }
  for (const one of [...path, ...otherParents]) drawMark(context, view, one, 4, INK, "#fff");
  for (const one of neighbours) diamond(context, view.xs[one], view.ys[one], 7);
  drawMark(context, view, row, 7, colorOf(row), INK, 2.5);
}

export function drawMark(context, view, row, radius, fill, outline = INK, width = 1) {
  Object.assign(context, { fillStyle: fill, strokeStyle: outline, lineWidth: width });
  context.beginPath();
  context.arc(view.xs[row], view.ys[row], radius, 0, 2 * Math.PI);
  context.fill();
  context.stroke();
}

/** Far quicker to draw than a circle. */
function square(context, x, y, fill) {
  context.fillStyle = INK;
  context.fillRect(x - 2.5, y - 2.5, 5, 5);
  context.fillStyle = fill;
  context.fillRect(x - 1.5, y - 1.5, 3, 3);
}

function diamond(context, x, y, reach) {
  Object.assign(context, { strokeStyle: NEIGHBOUR, lineWidth: 1.5 });
  context.beginPath();
  context.moveTo(x - reach, y);
  context.lineTo(x, y - reach);
  context.lineTo(x + reach, y);
  context.lineTo(x, y + reach);
  context.closePath();
  context.stroke();
}

function stroke(context, view, lines, { color, width, dash = [], fill = null }) {
  context.save();
  Object.assign(context, { strokeStyle: color, lineWidth: width, lineJoin: "round" });
  context.setLineDash(dash);
  context.beginPath();
  for (const points of lines) trace(context, view, points);
  if (fill) {
    context.fillStyle = fill;
    context.fill();
  }
  context.stroke();
  context.restore();
}

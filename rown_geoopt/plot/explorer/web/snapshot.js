// Saves the view as a PNG, with its heading, key and scale.

import { PALE } from "./dots.js";
import { explanationOf } from "./legend.js";
import { drawMark, INK, keyToMarks } from "./marks.js";
import { download, element, FONT, wrapped } from "./text.js";

const EDGE = 12; // pixels around the text
const LINE = 16;
const INDENT = 32;
const KEY_WIDTH = 250; // of a column at the most
const LEAST_HEIGHT = 500; // at which the key goes on in another column
const RAMP_HEIGHT = 128;
const SMALL = `12px ${FONT}`;
const LARGE = `600 14px ${FONT}`;

export function saveSnapshot(stage, heading, caption) {
  const { canvas, ratio, view } = stage;
  const sheet = element("canvas", {});
  const context = sheet.getContext("2d");
  const key = arranged(context, keyTo(stage), Math.max(view.height, LEAST_HEIGHT));
  const width = view.width + key.width + 2 * EDGE;
  const [above, below] = [
    [heading, LARGE],
    [caption, SMALL],
  ].map(([text, font]) => linesOf(context, text, font, width - 2 * EDGE));
  const top = LINE * (above.length + 1);
  const bottom = top + Math.max(view.height, key.height);
  sheet.width = ratio * width;
  sheet.height = ratio * (bottom + LINE * (below.length + 1));
  context.fillStyle = "#fff";
  context.fillRect(0, 0, sheet.width, sheet.height);
  context.drawImage(canvas, 0, Math.round(ratio * top));
  context.scale(ratio, ratio);
  write(context, above, LARGE, EDGE, LINE);
  write(context, below, SMALL, EDGE, bottom + LINE);
  context.translate(view.width + EDGE, top + LINE / 2);
  for (const { x, y, indent, lines, draw } of key.entries) {
    draw?.(context, x, y);
    write(context, lines, SMALL, x + indent, y);
  }
  download(`${heading}.png`, sheet.toDataURL("image/png"));
}

/** Entries with a text, and perhaps a way to draw their sign and the height that it takes. */
function keyTo(stage) {
  const { coloring, isolation, selection, nodes } = stage;
  const dot = (text, color) => ({
    text,
    draw: (context, x, y) => drawMark(context, { x: x + 13, y }, 5, color, color),
  });
  const colors = (coloring.classes ?? []).map((name, shade) => dot(name, coloring.palette[shade]));
  const ramp = { text: "", height: RAMP_HEIGHT + LINE, draw: (...at) => drawRamp(coloring, ...at) };
  return [
    (coloring.classes || coloring.ramp) && { text: explanationOf(coloring) || coloring.title },
    ...(coloring.ramp ? [ramp] : colors),
    isolation && { text: `Isolated: ${isolation.title}, ${isolation.count}. ${isolation.remark}` },
    isolation && dot("All other points", PALE),
    selection && { text: "" },
    selection && { text: `Selected: ${nodes.name(selection.row)}` },
    ...keyToMarks(stage),
  ].filter(Boolean);
}

/** Gives each entry its lines and its place, in columns of some height. */
function arranged(context, entries, limit) {
  const key = { entries, width: 0, height: 0 };
  let [x, y] = [0, 0];
  for (const entry of entries) {
    const indent = entry.draw ? INDENT : 0;
    const lines = linesOf(context, entry.text, SMALL, KEY_WIDTH - indent);
    const height = entry.height ?? LINE * lines.length + 3;
    if (y && y + height > limit) [x, y] = [key.width + EDGE, 0];
    Object.assign(entry, { x, y, indent, lines });
    y += height;
    const widths = lines.map((line) => context.measureText(line).width);
    key.width = Math.ceil(
      Math.max(key.width, x + indent + Math.max(entry.height ? 70 : 0, ...widths)),
    );
    key.height = Math.max(key.height, y);
  }
  return key;
}

function drawRamp({ ramp, ticks }, context, x, y) {
  const step = RAMP_HEIGHT / ramp.length;
  for (const [place, color] of ramp.entries()) {
    context.fillStyle = color;
    context.fillRect(x + 7, y + step * place, 12, step);
  }
  for (const [share, text] of ticks) write(context, [text], SMALL, x + 24, y + RAMP_HEIGHT * share);
}

function linesOf(context, text, font, width) {
  context.font = font;
  return wrapped(context, text, width);
}

function write(context, lines, font, x, y) {
  Object.assign(context, { font, fillStyle: INK, textBaseline: "middle" });
  for (const [place, line] of lines.entries()) context.fillText(line, x, y + LINE * place);
}

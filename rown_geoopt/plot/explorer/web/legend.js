// The key to the colours: in the document, and on a canvas.

import { INK } from "./marks.js";
import { byId, element, forCanvas, isolated } from "./text.js";

const LINE = 20; // pixels

export function showLegend({ classes, ramp, ends }) {
  const swatch = (className, background) => {
    const made = element("span", { className });
    made.style.background = background;
    return made;
  };
  const entries = classes
    ? classes.map(([name, color]) => [swatch("swatch", color), isolated(name)])
    : [[ends[0], swatch("ramp", `linear-gradient(to right, ${ramp})`), ends[1]]];
  byId("legend").replaceChildren(...entries.map((parts) => element("li", {}, ...parts)));
}

/** Draws the key downwards from (x, y), in the context's font. */
export function drawLegend(context, { title, classes, ramp, ends }, x, y) {
  const write = (text, indent, line) => {
    context.fillStyle = INK;
    context.fillText(forCanvas(text), x + indent, y + LINE * line);
  };
  write(title, 0, 0);
  for (const [place, [name, color]] of (classes ?? []).entries()) {
    context.fillStyle = color;
    context.fillRect(x, y + LINE * (place + 1) - 5, 10, 10);
    write(name, 16, place + 1);
  }
  if (classes) return;
  for (const [place, color] of ramp.entries()) {
    context.fillStyle = color;
    context.fillRect(x, y + LINE + 4 * place, 12, 4);
  }
  write(ends[0], 18, 1.25);
  write(ends[1], 18, 0.75 + (4 * ramp.length) / LINE);
}

// Saves the view as a PNG, with its heading, key and scale.

import { drawLegend } from "./legend.js";
import { INK } from "./marks.js";
import { element, FONT } from "./text.js";

const BAND = 34; // pixels above and below the view
const KEY_WIDTH = 240;
const LEAST_HEIGHT = 300; // of the longest key

export function saveSnapshot({ canvas, ratio, view, coloring }, heading, caption) {
  const width = view.width + KEY_WIDTH;
  const height = Math.max(view.height, LEAST_HEIGHT) + 2 * BAND;
  const sheet = element("canvas", { width: ratio * width, height: ratio * height });
  const context = sheet.getContext("2d");
  context.fillStyle = "#fff";
  context.fillRect(0, 0, sheet.width, sheet.height);
  context.drawImage(canvas, 0, Math.round(ratio * BAND));
  context.scale(ratio, ratio);
  Object.assign(context, { fillStyle: INK, textBaseline: "middle", font: `600 14px ${FONT}` });
  context.fillText(heading, 12, BAND / 2, width - 24);
  context.font = `12px ${FONT}`;
  context.fillText(caption, 12, height - BAND / 2, width - 24);
  drawLegend(context, coloring, view.width + 12, BAND + 16);
  element("a", { href: sheet.toDataURL("image/png"), download: `${heading}.png` }).click();
}

// Draws every point, straight into pixels. Without a GPU this is faster than the canvas's own
// shapes; experiments/explorer_benchmark.py compares them.

import { clamp } from "./numbers.js";

export const PALE = "#e9ebee";
const WHITE = -1;
const LARGEST = 3.4; // pixels of radius
const N_RUNS = 2048;
const MIXER = 1265; // odd, so that every run has its turn
const PARTS = 4; // of a pixel, to which places and radii are rounded

export class Dots {
  constructor() {
    this.image = null;
    this.stamps = new Array(1024).fill(null);
  }

  /**
   * Replaces the whole canvas, which has `ratio` pixels to each of the view's. The points outside
   * an isolation lie pale below those within it.
   */
  draw(context, ratio, view, { palette, shades }, isolation) {
    const { width, height } = context.canvas;
    if (this.image?.width !== width || this.image?.height !== height) {
      this.image = context.createImageData(width, height);
    }
    this.pixels = new Int32Array(this.image.data.buffer).fill(WHITE);
    const colors = Int32Array.from(palette, asPixel);
    const backdrop = isolation ? colors.map(() => asPixel(PALE)) : colors;
    this.layer(ratio, view, shades, backdrop, null);
    if (isolation) this.layer(ratio, view, shades, colors, isolation);
    context.putImageData(this.image, 0, 0);
  }

  layer(ratio, view, shades, colors, isolation) {
    const { pixels } = this;
    const { width, height } = this.image;
    const { xs, ys, rooms } = view;
    const side = Math.min(view.width, view.height);
    const crowd = isolation ? Math.sqrt(isolation.order.length * xs.length) : xs.length;
    const least = clamp((0.75 * Math.sqrt(side)) / crowd ** 0.31, 0.45, LARGEST);
    const mask = isolation?.mask;
    const length = Math.ceil(xs.length / N_RUNS);
    // Runs of rows in a mixed order: no class hides the others, and memory is still read in turn.
    for (let run = 0; run < N_RUNS; run++) {
      const start = length * ((run * MIXER) % N_RUNS);
      const end = Math.min(start + length, xs.length);
      for (let row = start; row < end; row++) {
        if ((mask && !mask[row]) || !view.shows(row)) continue;
        const x = (xs[row] * ratio * PARTS) | 0;
        const y = (ys[row] * ratio * PARTS) | 0;
        const radius = (clamp(0.5 * rooms[row], least, LARGEST) * ratio * PARTS + 0.5) | 0;
        const stamp = this.stamp(radius, x % PARTS, y % PARTS);
        press(pixels, width, height, (x / PARTS) | 0, (y / PARTS) | 0, stamp, colors[shades[row]]);
      }
    }
  }

  stamp(radius, x, y) {
    const key = (radius * PARTS + x) * PARTS + y;
    this.stamps[key] ??= makeStamp(radius / PARTS, (x + 0.5) / PARTS, (y + 0.5) / PARTS);
    return this.stamps[key];
  }
}

/** For each pixel that a dot touches: its column, its line, and how much is covered, of 256. */
function makeStamp(radius, x, y) {
  const stamp = [];
  const reach = Math.ceil(radius);
  for (let line = -reach; line <= reach; line++) {
    for (let column = -reach; column <= reach; column++) {
      const cover = radius + 0.5 - Math.hypot(column + 0.5 - x, line + 0.5 - y);
      if (cover > 0.1) stamp.push(column, line, 256 * Math.min(1, cover));
    }
  }
  return Int32Array.from(stamp);
}

function press(pixels, width, height, x, y, stamp, color) {
  for (let i = 0; i < stamp.length; i += 3) {
    const column = x + stamp[i];
    const line = y + stamp[i + 1];
    if (column < 0 || line < 0 || column >= width || line >= height) continue;
    const place = line * width + column;
    pixels[place] = blend(pixels[place], color, stamp[i + 2]);
  }
}

/** Red and blue pass through one product together. */
function blend(under, over, cover) {
  const redAndBlue = Math.imul(over & 0xff00ff, cover) + Math.imul(under & 0xff00ff, 256 - cover);
  const green = Math.imul(over & 0xff00, cover) + Math.imul(under & 0xff00, 256 - cover);
  return 0xff000000 | ((redAndBlue >>> 8) & 0xff00ff) | ((green >>> 8) & 0xff00);
}

function asPixel(color) {
  const [red, green, blue] = color.match(/\w\w/g).map((part) => Number.parseInt(part, 16));
  return red | (green << 8) | (blue << 16);
}

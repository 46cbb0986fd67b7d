// From the plane to the screen: an isometry, then the lens, then the zoom.

import { opposite, rotated } from "./geometry.js";
import { Lens } from "./lens.js";

const MARGIN = 12; // pixels around the disk

/**
 * Of each point: its pixel, its distance from the middle, and its room, which is the length in
 * pixels of the usual step from one point to the next, taken around the middle.
 */
function columns(size) {
  const [xs, ys, distances, rooms] = Array.from({ length: 4 }, () => new Float64Array(size));
  return { xs, ys, distances, rooms };
}

export class View {
  constructor(layout, readable) {
    this.layout = layout;
    this.plane = layout.plane;
    this.lens = new Lens(layout, readable);
    this.zoom = 1;
    this.place(layout.home, 0);
    this.resize(1, 1);
    Object.assign(this, columns(layout.size));
    this.one = { table: new Float64Array(3), ...columns(1) };
  }

  /** Puts `centre` in the middle, and turns the picture about it. */
  place(centre, turn) {
    Object.assign(this, { centre, turn, cos: Math.cos(turn), sin: Math.sin(turn) });
  }

  resize(width, height) {
    Object.assign(this, { width, height });
  }

  /** The disk's radius in pixels. */
  get radius() {
    return this.zoom * Math.max(1, Math.min(this.width, this.height) / 2 - MARGIN);
  }

  /** Fills in this view's `columns`. */
  project() {
    this.fill(this.layout.table, this);
  }

  /** The pixel of any point. */
  locate({ x, y, gap }) {
    const { one } = this;
    one.table[0] = x;
    one.table[1] = y;
    one.table[2] = gap;
    this.fill(one.table, one);
    return { x: one.xs[0], y: one.ys[0] };
  }

  /** This loop is much of a frame's time, so it makes no objects. */
  fill(table, { xs, ys, distances, rooms }) {
    const { plane, lens, radius, cos, sin, width, height } = this;
    const { x: cx, y: cy, gap } = this.centre;
    const { bend } = plane;
    const { spacing } = this.layout;
    for (let row = 0; row < xs.length; row++) {
      const dx = table[3 * row] - cx;
      const dy = table[3 * row + 1] - cy;
      const chord = Math.sqrt((dx * dx + dy * dy) / (gap * table[3 * row + 2]));
      const distance = plane.lengthOf(chord);
      const pixels = radius * lens.drawn(distance);
      // The direction of plane.shift(opposite(centre), point).
      const re = gap - bend * (cx * dx + cy * dy);
      const im = bend * (cy * dx - cx * dy);
      const x = dx * re + dy * im;
      const y = dy * re - dx * im;
      const factor = pixels / (Math.sqrt(x * x + y * y) || 1);
      const arc = bend ? 2 * chord * Math.sqrt(1 + chord * chord) : chord;
      xs[row] = width / 2 + factor * (x * cos - y * sin);
      ys[row] = height / 2 - factor * (x * sin + y * cos);
      distances[row] = distance;
      rooms[row] = arc ? (spacing * pixels) / arc : Infinity;
    }
  }

  shows(row) {
    const x = this.xs[row];
    const y = this.ys[row];
    return x >= 0 && y >= 0 && x < this.width && y < this.height;
  }

  pixelOf(row) {
    return { x: this.xs[row], y: this.ys[row] };
  }

  /** What a pixel shows, as a point seen from the middle. */
  under(pixel) {
    const x = pixel.x - this.width / 2;
    const y = this.height / 2 - pixel.y;
    const length = Math.hypot(x, y);
    const factor = length && this.distanceAt(length) / length;
    return this.plane.reached(factor * x, factor * y);
  }

  /** The distance that is drawn so many pixels from the middle. */
  distanceAt(pixels) {
    return this.lens.distance(pixels / this.radius);
  }

  /** Takes hold of what a pixel shows, for `carry`. */
  grab(pixel) {
    return { centre: this.centre, turn: this.turn, point: this.under(pixel) };
  }

  /** Translates the plane, from where it was when grabbed, so that the held point is at `pixel`. */
  carry({ centre, turn, point }, pixel) {
    const { plane } = this;
    const step = rotated(opposite(plane.carrier(point, this.under(pixel))), -turn);
    const moved = plane.shift(centre, step);
    const isLost = this.layout.fromHome(moved) > this.layout.farthest + this.leeway;
    if (!isLost) this.place(moved, turn + plane.twist(centre, step));
  }

  /** How far the middle may go beyond the farthest point. */
  get leeway() {
    return this.plane.bend ? 3 : this.layout.farthest;
  }

  /** That of some rows which is drawn nearest to a pixel, if one is within `reach`. */
  nearest(pixel, reach, rows) {
    let found = null;
    let least = reach * reach;
    for (const row of rows) {
      const square = (this.xs[row] - pixel.x) ** 2 + (this.ys[row] - pixel.y) ** 2;
      if (square < least) [found, least] = [row, square];
    }
    return found;
  }

  get middle() {
    return { x: this.width / 2, y: this.height / 2 };
  }
}

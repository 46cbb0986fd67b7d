// From the plane to the screen: an isometry, then the lens, then the zoom.

import { ORIGIN, opposite, rotated } from "./geometry.js";
import { Lens } from "./lens.js";

const MARGIN = 12; // pixels around the disk

export class View {
  constructor(layout, readable) {
    this.layout = layout;
    this.plane = layout.plane;
    this.lens = new Lens(layout, readable);
    this.zoom = 1;
    this.place(ORIGIN, 0);
    this.resize(1, 1);
    /** Of each point, after `project`: its pixels, its distance, and the room that it has. */
    this.xs = new Float64Array(layout.size);
    this.ys = new Float64Array(layout.size);
    this.distances = new Float64Array(layout.size);
    this.rooms = new Float64Array(layout.size);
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

  /**
   * A point's pixels and its distance from the middle. Its `room` is the length in pixels, around
   * the middle, of the usual step from one point to the next.
   */
  locate(point) {
    const { centre, plane } = this;
    // The direction of plane.shift(opposite(centre), point), which needs no division.
    const dx = point.x - centre.x;
    const dy = point.y - centre.y;
    const re = centre.gap - plane.bend * (centre.x * dx + centre.y * dy);
    const im = plane.bend * (centre.y * dx - centre.x * dy);
    const x = dx * re + dy * im;
    const y = dy * re - dx * im;
    const chord = plane.chord(centre, point);
    const distance = plane.lengthOf(chord);
    const pixels = this.radius * this.lens.drawn(distance);
    const factor = pixels / (Math.sqrt(x * x + y * y) || 1);
    const arc = plane.bend ? 2 * chord * Math.sqrt(1 + chord * chord) : chord;
    return {
      x: this.width / 2 + factor * (x * this.cos - y * this.sin),
      y: this.height / 2 - factor * (x * this.sin + y * this.cos),
      distance,
      room: pixels < 1e-3 ? Infinity : (this.layout.spacing * pixels) / arc,
    };
  }

  project() {
    const { layout, xs, ys, distances, rooms } = this;
    for (let row = 0; row < layout.size; row++) {
      const { x, y, distance, room } = this.locate(layout.point(row));
      xs[row] = x;
      ys[row] = y;
      distances[row] = distance;
      rooms[row] = room;
    }
  }

  shows(row) {
    const x = this.xs[row];
    const y = this.ys[row];
    return x >= 0 && y >= 0 && x < this.width && y < this.height;
  }

  /** What a pixel shows, as a point seen from the middle. */
  under(pixel) {
    const x = pixel.x - this.width / 2;
    const y = this.height / 2 - pixel.y;
    const length = Math.hypot(x, y);
    const factor = length && this.lens.distance(length / this.radius) / length;
    return this.plane.reached(factor * x, factor * y);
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
    const isLost = plane.distance(ORIGIN, moved) > this.layout.farthest + this.leeway;
    if (!isLost) this.place(moved, turn + plane.twist(centre, step));
  }

  /** How far the middle may go beyond the farthest point. */
  get leeway() {
    return this.plane.bend ? 3 : this.layout.farthest;
  }

  /** The row that is drawn nearest to a pixel, if one is within `reach`. */
  nearest(pixel, reach, rows = this.xs.keys()) {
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

// One layout's points.

import { Plane } from "./geometry.js";

export class Layout {
  /** `described` comes from layouts.py. */
  constructor({ places, ...described }) {
    Object.assign(this, described);
    this.plane = new Plane(described.hyperbolic);
    this.size = places.length / 2;
    this.table = new Float64Array(3 * this.size);
    for (let row = 0; row < this.size; row++) {
      const { x, y, gap } = this.plane.point(places[row], places[this.size + row]);
      this.table[3 * row] = x;
      this.table[3 * row + 1] = y;
      this.table[3 * row + 2] = gap;
    }
  }

  point(row) {
    return { x: this.table[3 * row], y: this.table[3 * row + 1], gap: this.table[3 * row + 2] };
  }

  distancesFrom(point) {
    const distances = new Float64Array(this.size);
    for (let row = 0; row < this.size; row++) {
      distances[row] = this.plane.distance(point, this.point(row));
    }
    return distances;
  }
}

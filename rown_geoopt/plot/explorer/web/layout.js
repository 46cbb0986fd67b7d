// One layout's points.

import { ORIGIN, Plane } from "./geometry.js";

export class Layout {
  /** `described` comes from layouts.py. The row `homeRow`, if there is one, is at home. */
  constructor({ places, homeRow, ...described }) {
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
    this.home = homeRow === null ? ORIGIN : this.point(homeRow);
  }

  point(row) {
    return { x: this.table[3 * row], y: this.table[3 * row + 1], gap: this.table[3 * row + 2] };
  }

  fromHome(point) {
    return this.plane.distance(this.home, point);
  }

  distancesFrom(point) {
    const distances = new Float64Array(this.size);
    for (let row = 0; row < this.size; row++) {
      distances[row] = this.plane.distance(point, this.point(row));
    }
    return distances;
  }
}

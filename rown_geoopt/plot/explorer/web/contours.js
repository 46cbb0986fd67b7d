// The level lines of a node's density that enclose half, and nine tenths, of its mass.
//
// Along a ray from the mean, `s` standard deviations and the distance r out, the log-density has
// fallen by s²/2 + log(sinh(r)/r), and the share 1 - exp(-s²/2) of the ray's mass is passed.

import { roundDown, solve } from "./numbers.js";
import { counted } from "./text.js";

const MASSES = [0.5, 0.9];
const N_RAYS = 96;
const MOST_DEVIATIONS = 12;
// From the mean to the outer line, in pixels: with less than `least`, it is magnified up to `most`.
const LENGTH = { least: 30, most: 110 };
const WIDTH = { least: 4, most: 25 };

export class Contours {
  constructor(layout, row) {
    const [ax, ay, bx, by] = layout.axes.subarray(4 * row, 4 * row + 4);
    this.plane = layout.plane;
    this.mean = layout.point(row);
    this.axes = [
      { x: ax, y: ay, length: Math.hypot(ax, ay) },
      { x: bx, y: by, length: Math.hypot(bx, by) },
    ].sort((a, b) => b.length - a.length);
    this.levels = levelsOf(this.axes.map(({ length }) => this.plane.bend * length));
    this.magnify(1, 1);
  }

  /** Magnifies the contours about their mean, as much as this view needs to show them. */
  fit(view) {
    const gain = (size, { least, most }) =>
      size && size < view.distanceAt(least) ? roundDown(view.distanceAt(most) / size) : 1;
    const [long, short] = this.axes;
    const outer = this.levels.at(-1);
    const along = gain(long.length * outer[0][0], LENGTH);
    const across = roundDown(along * gain(along * short.length * outer[N_RAYS / 4][1], WIDTH));
    if (along !== this.along || across !== this.across) this.magnify(along, across);
  }

  /** Sets `lines`, each a closed list of points. */
  magnify(along, across) {
    const { plane, mean } = this;
    const [a, b] = this.axes;
    const point = (u, v) => plane.shift(mean, plane.reached(u * a.x + v * b.x, u * a.y + v * b.y));
    const lines = this.levels.map((level) => level.map(([u, v]) => point(along * u, across * v)));
    Object.assign(this, { along, across, lines });
  }

  /** Empty if they have their true size. */
  get caption() {
    const [along, across] = [this.along, this.across].map((gain) => `×${counted(gain)}`);
    if (this.across === 1) return "";
    if (this.along === 1) return `Contours are magnified ${across} in width.`;
    return `Contours are magnified ${along === across ? along : `${along} along, ${across} across`}.`;
  }
}

/** Each line's points, in standard deviations along two axes that have these lengths. */
function levelsOf([long, short]) {
  const angles = Array.from({ length: N_RAYS }, (_, i) => (2 * Math.PI * i) / N_RAYS);
  const widths = angles.map((angle) => Math.hypot(long * Math.cos(angle), short * Math.sin(angle)));
  const reaches = (fall) =>
    widths.map((width) => solve((s) => fallAt(s, s * width), fall, 0, MOST_DEVIATIONS));
  const massWithin = (fall) =>
    1 - reaches(fall).reduce((sum, s) => sum + Math.exp((-s * s) / 2), 0) / N_RAYS;
  return MASSES.map((mass) =>
    reaches(solve(massWithin, mass, 0, 200)).map((s, i) => [
      s * Math.cos(angles[i]),
      s * Math.sin(angles[i]),
    ]),
  );
}

function fallAt(deviations, distance) {
  return deviations ** 2 / 2 + (distance ? Math.log(Math.sinh(distance) / distance) : 0);
}

// The level lines of a node's density that enclose half, and nine tenths, of its mass.
//
// Along a ray from the mean, `s` standard deviations and the distance r out, the log-density has
// fallen by s²/2 + log(sinh(r)/r), and the share 1 - exp(-s²/2) of the ray's mass is passed.

import { solve } from "./numbers.js";

const MASSES = [0.5, 0.9];
const N_RAYS = 96;
const MOST_DEVIATIONS = 12;

/** Closed lines, as lists of points. */
export function contours(layout, row) {
  const { plane, axes } = layout;
  const [ax, ay, bx, by] = axes.subarray(4 * row, 4 * row + 4);
  const rays = Array.from({ length: N_RAYS }, (_, i) => {
    const angle = (2 * Math.PI * i) / N_RAYS;
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    return { x: cos * ax + sin * bx, y: cos * ay + sin * by };
  });
  const widths = rays.map(({ x, y }) => plane.bend * Math.hypot(x, y));
  const reaches = (fall) =>
    widths.map((width) => solve((s) => fallAt(s, s * width), fall, 0, MOST_DEVIATIONS));
  const massWithin = (fall) =>
    1 - reaches(fall).reduce((sum, s) => sum + Math.exp((-s * s) / 2), 0) / N_RAYS;
  return MASSES.map((mass) =>
    reaches(solve(massWithin, mass, 0, 200)).map((s, i) =>
      plane.shift(layout.point(row), plane.reached(s * rays[i].x, s * rays[i].y)),
    ),
  );
}

function fallAt(deviations, distance) {
  return deviations ** 2 / 2 + (distance ? Math.log(Math.sinh(distance) / distance) : 0);
}

// The Poincaré disk and the Euclidean plane, by the same formulas.
//
// A point is {x, y, gap}. In the disk, gap is 1 - x² - y². It is carried along and never found by
// that subtraction, which far out would leave few digits. In the Euclidean plane it is 1.

export const ORIGIN = { x: 0, y: 0, gap: 1 };

export function opposite({ x, y, gap }) {
  return { x: -x, y: -y, gap };
}

export function rotated({ x, y, gap }, angle) {
  const cos = Math.cos(angle);
  const sin = Math.sin(angle);
  return { x: x * cos - y * sin, y: x * sin + y * cos, gap };
}

export class Plane {
  constructor(hyperbolic) {
    /** Minus the curvature. */
    this.bend = hyperbolic ? 1 : 0;
  }

  /** The point with these Euclidean coordinates, or these spatial ones on the hyperboloid. */
  point(x, y) {
    if (!this.bend) return { x, y, gap: 1 };
    const factor = 1 + Math.sqrt(1 + x * x + y * y);
    return { x: x / factor, y: y / factor, gap: 2 / factor };
  }

  /** The inverse of `point`. */
  coordinates({ x, y, gap }) {
    const factor = this.bend ? 2 / gap : 1;
    return { x: factor * x, y: factor * y };
  }

  /** The point that the vector (x, y) reaches from the origin. */
  reached(x, y) {
    const length = Math.hypot(x, y);
    const factor = this.bend && length ? Math.sinh(length) / length : 1;
    return this.point(factor * x, factor * y);
  }

  /** sinh(distance/2) in the disk, and the distance itself in the Euclidean plane. */
  chord(a, b) {
    return Math.sqrt(((a.x - b.x) ** 2 + (a.y - b.y) ** 2) / (a.gap * b.gap));
  }

  lengthOf(chord) {
    return this.bend ? 2 * Math.log(chord + Math.sqrt(1 + chord * chord)) : chord;
  }

  distance(a, b) {
    return this.lengthOf(this.chord(a, b));
  }

  midpoint(a, b) {
    const divisor = this.bend ? Math.sqrt(1 + this.chord(a, b) ** 2) : 2;
    return this.point((a.x / a.gap + b.x / b.gap) / divisor, (a.y / a.gap + b.y / b.gap) / divisor);
  }

  /** The point at `share` of the geodesic. Halving stays exact where a long step would stray. */
  between(a, b, share) {
    for (let i = 0; i < 40; i++) {
      if (share < 0.5) b = this.midpoint(a, b);
      else a = this.midpoint(a, b);
      share = share < 0.5 ? 2 * share : 2 * share - 1;
    }
    return share < 0.5 ? a : b;
  }

  /** Where `z` lands under the translation that takes the origin to `c`: (z + c)/(1 + c̄z). */
  shift(c, z) {
    const x = z.x + c.x;
    const y = z.y + c.y;
    if (!this.bend) return { x, y, gap: 1 };
    const re = c.gap + c.x * x + c.y * y;
    const im = c.x * y - c.y * x;
    const square = re * re + im * im;
    return inDisk((x * re + y * im) / square, (y * re - x * im) / square, (z.gap * c.gap) / square);
  }

  /** The `c` for which shift(c, from) is `to`. */
  carrier(from, to) {
    const both = from.gap * to.gap;
    const divisor = from.gap + to.gap - both;
    const x = (to.x * from.gap - from.x * to.gap) / divisor;
    const y = (to.y * from.gap - from.y * to.gap) / divisor;
    if (!this.bend) return { x, y, gap: 1 };
    return inDisk(x, y, (1 + this.chord(opposite(from), to) ** 2) * (both / divisor) ** 2);
  }

  /** The angle by which the frame at shift(c, z) is turned against that carried there from `c`. */
  twist(c, z) {
    return 2 * this.bend * Math.atan2(z.y * c.x - z.x * c.y, 1 + z.x * c.x + z.y * c.y);
  }
}

/** Mends the less accurate of a point's length and gap, so that errors do not add up. */
function inDisk(x, y, gap) {
  const square = x * x + y * y;
  if (gap > 0.5) return { x, y, gap: 1 - square };
  const factor = Math.sqrt((1 - gap) / square);
  return { x: factor * x, y: factor * y, gap };
}

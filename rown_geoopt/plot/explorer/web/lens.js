// How far from the middle a point is drawn, given its distance. The rim is at 1.
//
// The readable scale is that of the still pictures at home. Away from home it turns into a
// logarithmic one, which opens up what is near and keeps everything else in sight.

import { mix, smoothStep, solve } from "./numbers.js";

/** Where the points near the middle should be drawn. */
export const OPEN = 0.33;
const RIM = 0.97;

export class Lens {
  constructor(layout, readable) {
    this.layout = layout;
    this.stretched = readable && layout.hyperbolic;
    this.set(0, Math.log(layout.farthest), layout.farthest);
  }

  /** `away` is the logarithmic scale's share. That scale is linear up to exp(logFocus). */
  set(away, logFocus, reach) {
    Object.assign(this, { away, logFocus, reach });
    this.sharpness = Math.exp(-logFocus);
    this.gain = RIM / Math.asinh(reach * this.sharpness);
  }

  /**
   * Moves by `share` towards the scale for a middle `fromHome` away, with the points to open up at
   * the distance `near`. Says whether it has arrived.
   */
  adapt(fromHome, near, share) {
    const reach = fromHome + this.layout.farthest;
    const away = smoothStep(fromHome / (0.8 * this.layout.typical));
    const drawn = (log) => Math.asinh(near * Math.exp(log)) / Math.asinh(reach * Math.exp(log));
    const logFocus = -solve(drawn, OPEN, -Math.log(reach), 14 - Math.log(reach));
    const change = Math.abs(logFocus - this.logFocus) + Math.abs(reach / this.reach - 1);
    const left = Math.abs(away - this.away) + away * change;
    const step = !this.stretched || left < 0.01 ? 1 : share;
    const towards = (from, to) => mix(from, to, step);
    this.set(
      towards(this.away, away),
      towards(this.logFocus, logFocus),
      towards(this.reach, reach),
    );
    return step === 1;
  }

  drawn(distance) {
    if (!this.layout.hyperbolic) return (RIM * distance) / this.layout.farthest;
    if (!this.stretched) return Math.tanh(distance / 2);
    if (!this.away) return this.atHome(distance);
    const u = distance * this.sharpness;
    const logarithmic = Math.min(1, this.gain * Math.log(u + Math.sqrt(1 + u * u)));
    return this.away === 1 ? logarithmic : mix(this.atHome(distance), logarithmic, this.away);
  }

  atHome(distance) {
    const { step, drawn } = this.layout.stretch;
    const place = distance / step;
    if (place >= drawn.length - 1) return 1;
    const below = Math.floor(place);
    return mix(drawn[below], drawn[below + 1], place - below);
  }

  /** The inverse of `drawn`. The rim, and what is beyond it, stand for the farthest distance. */
  distance(drawn) {
    if (!this.layout.hyperbolic) return (drawn * this.layout.farthest) / RIM;
    const inside = this.stretched ? drawn : Math.min(drawn, 0.99);
    return solve((distance) => this.drawn(distance), inside, 0, this.reach);
  }

  get caption() {
    if (!this.layout.hasDepth) return "The points have no root, so the middle is no special place.";
    if (!this.layout.hyperbolic)
      return "The Euclidean plane. Rings mark distances from the middle.";
    const kind = this.stretched ? "Radii are stretched to fill the disk" : "The true Poincaré disk";
    return `${kind}. Rings mark the layout's hyperbolic distances from the middle.`;
  }
}

// Moves a view over time: drags, zooms, glides, and the lens that follows them.

import { Lens, OPEN } from "./lens.js";
import { clamp, kthLeast, mix, smoothStep } from "./numbers.js";

const N_NEAR = 25; // so many points around the middle are opened up
const IN_SIGHT = 0.8; // of the way to the rim
const MOST_ZOOM = 1e5;
const LONGEST_FLIGHT = 1000; // milliseconds
const LENS_MILLISECONDS = 110;

export class Pilot {
  constructor(view) {
    this.view = view;
    /** The rows to open up, besides those that are nearest to the middle. */
    this.children = [];
    this.hold = null;
    this.flight = null;
    /** Whether the view was moved by hand since it last flew. */
    this.isSteered = false;
  }

  /** Until `release`, what `pixel` shows now follows `drag`. */
  grab(pixel) {
    Object.assign(this, { flight: null, isSteered: true });
    this.hold = { grip: this.view.grab(pixel), pixel, isReleased: false, slack: 1 };
  }

  drag(pixel) {
    if (!this.hold) return;
    Object.assign(this.hold, { pixel, slack: 1 });
    this.view.carry(this.hold.grip, pixel);
  }

  /** The held point stays in place until the lens is at rest. */
  release() {
    if (this.hold) this.hold.isReleased = true;
  }

  magnify(factor) {
    this.view.zoom = clamp(this.view.zoom * factor, 1, MOST_ZOOM);
  }

  /** Zooms, and keeps in place what `pixel` shows. */
  zoomAt(pixel, factor) {
    const isHeld = this.hold?.pixel.x === pixel.x && this.hold?.pixel.y === pixel.y;
    if (!isHeld) this.grab(pixel);
    this.magnify(factor);
    this.drag(pixel);
    this.release();
  }

  /** Moves the middle to what is drawn (dx, dy) pixels from it. */
  step(dx, dy) {
    const { middle } = this.view;
    this.grab({ x: middle.x + dx, y: middle.y + dy });
    this.drag(middle);
    this.release();
  }

  /** Glides to a place from the page's address. */
  goTo({ x, y, zoom, turn }) {
    const { layout, plane, leeway } = this.view;
    const target = plane.point(x, y);
    if (!(layout.fromHome(target) <= 1.01 * (layout.farthest + leeway))) return this.goHome();
    this.fly(target, clamp(zoom, 1, MOST_ZOOM), turn);
  }

  goHome() {
    this.fly(this.view.layout.home, 1);
  }

  /**
   * Glides to a point, and zooms if the lens alone would leave its surroundings cramped; but not so
   * far as to lose sight of the rows `kept`.
   */
  visit(point, kept = []) {
    const { layout, lens: current } = this.view;
    const lens = new Lens(layout, current.stretched);
    const distances = layout.distancesFrom(point);
    const near = this.near(distances);
    lens.adapt(layout.fromHome(point), near, 1);
    const limits = kept.map((row) => IN_SIGHT / lens.drawn(distances[row]));
    const zoom = clamp(Math.min(OPEN / lens.drawn(near), ...limits), 1, MOST_ZOOM);
    this.fly(point, lens.stretched && zoom < 4 ? 1 : zoom);
  }

  fly(target, targetZoom, targetTurn = 0) {
    const { centre, turn, zoom, plane, lens } = this.view;
    const span = lens.drawn(plane.distance(centre, target));
    const duration = LONGEST_FLIGHT * mix(0.45, 1, Math.min(1, span));
    const shortTurn = Math.atan2(Math.sin(turn), Math.cos(turn));
    const from = { centre, turn: shortTurn, zoom };
    Object.assign(this, { hold: null, isSteered: false });
    this.flight = { ...from, target, targetZoom, targetTurn, span, duration, time: 0 };
  }

  /** Moves on by some milliseconds, and projects the points. Says whether all is at rest. */
  advance(milliseconds) {
    const { view, hold } = this;
    if (this.flight) this.glide(milliseconds);
    const share = Math.min(0.3, milliseconds / LENS_MILLISECONDS);
    const fromHome = view.layout.fromHome(view.centre);
    const near = this.near(view.distances);
    const isSettled = view.lens.adapt(fromHome, near, share * (hold?.slack ?? 1));
    if (hold) {
      view.carry(hold.grip, hold.pixel);
      // The lens moves the held point, and that moves the lens. Stiffening it ends the chase.
      hold.slack = Math.max(0, hold.slack - share / 8);
    }
    view.project();
    const isSteady = Math.abs(this.near(view.distances) / near - 1) < 0.01;
    const isStill = hold?.slack === 0 || (isSettled && isSteady && !this.flight);
    if (isStill && hold?.isReleased) this.hold = null;
    return isStill;
  }

  /** Goes at once to where all would come to rest. Says whether it has. */
  finish() {
    for (let i = 0; i < 100; i++) if (this.advance(LONGEST_FLIGHT)) return true;
    return false;
  }

  get isDragging() {
    return this.hold?.isReleased === false;
  }

  glide(milliseconds) {
    const { view, flight } = this;
    flight.time += milliseconds;
    const isOver = flight.time >= flight.duration;
    const t = isOver ? 1 : smoothStep(flight.time / flight.duration);
    const centre = isOver ? flight.target : view.plane.between(flight.centre, flight.target, t);
    view.place(centre, mix(flight.turn, flight.targetTurn, t));
    // On a long way, draw back so far that both ends come into sight.
    const width = mix(1 / flight.zoom, 1 / flight.targetZoom, t) + 2 * t * (1 - t) * flight.span;
    view.zoom = Math.max(1, 1 / width);
    if (isOver) this.flight = null;
  }

  /** The distance to open up: that of the nearest points, or of most children if that is less. */
  near(distances) {
    const ofChildren = Float64Array.from(this.children, (row) => distances[row]).sort();
    const child = ofChildren[Math.floor(0.6 * ofChildren.length)] || Infinity;
    const count = clamp(Math.round(distances.length / 5), 2, N_NEAR);
    return Math.min(kthLeast(distances, count) || this.view.layout.spacing, child);
  }
}

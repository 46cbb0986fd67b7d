// The canvas: what it shows, and when it is drawn.

import { Dots } from "./dots.js";
import { Labels } from "./labels.js";
import { drawEdges, drawNetwork } from "./lines.js";
import { drawSelection, drawSuggestion } from "./marks.js";
import { Pilot } from "./pilot.js";
import { drawRings, ringsOf } from "./rings.js";
import { View } from "./view.js";

const MOST_RATIO = 2; // of the screen's pixels to the view's; more would cost time unseen
const SLOW_MILLISECONDS = 14;
const STILLNESS = matchMedia("(prefers-reduced-motion: reduce)");

export class Stage {
  /** `onDraw` is called after each frame. */
  constructor(canvas, nodes, onDraw) {
    Object.assign(this, { canvas, nodes, onDraw });
    this.context = canvas.getContext("2d", { alpha: false });
    this.dots = new Dots();
    this.labels = new Labels(nodes);
    this.coloring = nodes.colorings[0];
    this.isolation = null;
    this.selection = null;
    this.suggestion = null;
    this.isWaiting = false;
    this.isSlow = false;
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  show(layout, readable) {
    this.view = new View(layout, readable);
    this.pilot = new Pilot(this.view);
    this.isNew = true;
  }

  select(selection, suggestion) {
    Object.assign(this, { selection, suggestion });
    this.pilot.children = selection?.drawnChildren ?? [];
    this.redraw();
  }

  /** The rows in colour, the most important first. */
  get order() {
    return (this.isolation ?? this.nodes).order;
  }

  /** Draws frames until nothing moves. */
  redraw() {
    if (this.isWaiting) return;
    this.isWaiting = true;
    this.canvas.setAttribute("aria-busy", true);
    const asked = performance.now();
    requestAnimationFrame(() => this.frame(asked));
  }

  frame(before) {
    const { canvas, pilot } = this;
    const now = performance.now();
    this.view.resize(canvas.clientWidth, canvas.clientHeight);
    const mustJump = this.isNew || (STILLNESS.matches && !pilot.isDragging);
    this.isNew = false;
    this.isWaiting = !(mustJump ? pilot.finish() : pilot.advance(Math.max(16, now - before)));
    // Where sharp frames are slow, those in motion make do with fewer pixels.
    const isCoarse = this.isSlow && (this.isWaiting || pilot.isDragging);
    this.setRatio(Math.min(devicePixelRatio, isCoarse ? 1 : MOST_RATIO));
    this.draw();
    if (!isCoarse) this.isSlow = performance.now() - now > SLOW_MILLISECONDS;
    this.onDraw();
    if (this.isWaiting) requestAnimationFrame(() => this.frame(now));
    else canvas.setAttribute("aria-busy", false);
  }

  setRatio(ratio) {
    const { canvas, view } = this;
    const width = Math.max(1, Math.round(ratio * view.width));
    const height = Math.max(1, Math.round(ratio * view.height));
    if (canvas.width !== width) canvas.width = width;
    if (canvas.height !== height) canvas.height = height;
    this.ratio = ratio;
  }

  draw() {
    const { context, ratio, view, coloring, selection, suggestion } = this;
    const rings = ringsOf(view);
    selection?.contours?.fit(view);
    this.dots.draw(context, ratio, view, coloring, this.isolation);
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    drawRings(context, view, rings);
    if (this.nodes.network) drawNetwork(context, this);
    else drawEdges(context, this, !selection);
    this.labels.place(this, rings);
    this.labels.draw(this, false);
    if (selection) drawSelection(this);
    if (suggestion) drawSuggestion(context, view, suggestion);
    this.labels.draw(this, true);
  }

  colorOf(row) {
    return this.coloring.palette[this.coloring.shades[row]];
  }

  /** The row at a pixel: by its label, else a labelled or marked point, else any within `reach`. */
  pick(pixel, reach) {
    const { view, labels } = this;
    const named = labels.shown.map(({ row }) => row).filter((row) => row !== null);
    const prominent = [...named, ...(this.selection?.marked ?? [])];
    return (
      labels.at(pixel) ??
      view.nearest(pixel, reach / 2, prominent) ??
      view.nearest(pixel, reach, this.order)
    );
  }
}

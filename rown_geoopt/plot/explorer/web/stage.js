// The canvas: what it shows, and when it is drawn.

import { Dots } from "./dots.js";
import { Labels } from "./labels.js";
import { drawEdges } from "./lines.js";
import { drawSelection } from "./marks.js";
import { Pilot } from "./pilot.js";
import { drawRings, ringsOf } from "./rings.js";
import { View } from "./view.js";

const MOST_RATIO = 2; // of the screen's pixels to the view's; more would cost time unseen
const SLOW_MILLISECONDS = 14;
const STILLNESS = matchMedia("(prefers-reduced-motion: reduce)");

export class Stage {
  /** Labels keep clear of the element `overlay`. `onDraw` is called after each frame. */
  constructor(canvas, overlay, nodes, onDraw) {
    Object.assign(this, { canvas, overlay, nodes, onDraw });
    this.context = canvas.getContext("2d", { alpha: false });
    this.dots = new Dots();
    this.labels = new Labels(nodes);
    this.coloring = nodes.colorings[0];
    this.selection = null;
    this.isWaiting = false;
    this.isSlow = false;
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  show(layout, readable) {
    this.view = new View(layout, readable);
    this.pilot = new Pilot(this.view);
    this.isNew = true;
  }

  select(selection) {
    this.selection = selection;
    this.pilot.children = selection?.drawnChildren ?? [];
    this.redraw();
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
    const { context, ratio, view, coloring, selection } = this;
    const rings = ringsOf(view);
    const covered = this.boxOf(this.overlay);
    this.dots.draw(context, ratio, view, coloring, selection ? 0.7 : 1);
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    drawRings(context, view, rings);
    drawEdges(context, view, this.nodes, coloring, !selection);
    this.labels.place(context, view, { selection, rings, covered });
    this.labels.draw(context, view, false);
    if (selection) drawSelection(context, view, selection, (row) => this.colorOf(row));
    this.labels.draw(context, view, true);
  }

  colorOf(row) {
    return this.coloring.palette[this.coloring.shades[row]];
  }

  boxOf(overlay) {
    const { x, y, width, height } = overlay.getBoundingClientRect();
    const own = this.canvas.getBoundingClientRect();
    return { x: x - own.x, y: y - own.y, width, height };
  }

  /** The row at a pixel: by its label, else a labelled or marked point, else any within `reach`. */
  pick(pixel, reach) {
    const { view, labels } = this;
    const named = labels.shown.map(({ row }) => row).filter((row) => row !== null);
    const prominent = [...named, ...(this.selection?.marked ?? [])];
    return (
      labels.at(pixel) ?? view.nearest(pixel, reach / 2, prominent) ?? view.nearest(pixel, reach)
    );
  }
}

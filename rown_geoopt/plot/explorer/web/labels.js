// Names beside their points, the most important first, as far as there is room.

import { Grid } from "./grid.js";
import { drawMark, INK } from "./marks.js";
import { FONT, forCanvas } from "./text.js";

const STYLES = {
  selected: { font: `700 14px ${FONT}`, height: 18, gap: 12, color: INK, isMarked: true },
  marked: { font: `12px ${FONT}`, height: 15, gap: 8, color: INK, isMarked: true },
  plain: { font: `12px ${FONT}`, height: 15, gap: 6, color: INK },
  faint: { font: `11px ${FONT}`, height: 14, gap: 6, color: "#69717d" },
};
const SIDES = [
  [0, -1],
  [0, 1],
  [1, 0],
  [-1, 0],
];
const PADDING = 2;
const SPREAD = 30; // pixels between labelled points; importance alone would fill the middle
const ROOMY = 6; // pixels from point to point
const PIXELS_A_CROWDED_LABEL = 14; // of the view's shorter side
const MOST_KEPT_CLEAR = 60; // marks that no label may cover
const MOST_CROWDED_TRIED = 4000;
const MOST_LABELS = 160;

export class Labels {
  constructor(nodes) {
    this.nodes = nodes;
    this.measured = new Map();
    /** What the last frame showed: text, box, and for a name its row and side. */
    this.shown = [];
  }

  /** Chooses the labels of a frame. None enters the box `covered`. */
  place(context, view, { selection, rings, covered }) {
    this.lastSides = new Map(this.shown.map(({ row, side }) => [row, side]));
    this.shown = [];
    this.taken = new Grid(view.width, view.height);
    this.near = new Grid(view.width, view.height);
    this.taken.take(covered);
    const marked = (selection?.marked ?? []).filter((row) => view.shows(row));
    for (const row of marked.slice(0, MOST_KEPT_CLEAR)) {
      if (row === selection.row) this.name(context, view, row, "selected");
      this.taken.takeAround(view.xs[row], view.ys[row], 2);
    }
    for (const row of marked) if (row !== selection.row) this.name(context, view, row, "marked");
    for (const ring of rings) this.number(context, view, ring);
    if (this.nodes.names) this.fill(context, view, new Set(marked), selection ? "faint" : "plain");
  }

  /** Names the other points. Of those in a crowd only some, or the names would hide them all. */
  fill(context, view, done, kind) {
    const { order } = this.nodes;
    let allowance = Math.min(view.width, view.height) / PIXELS_A_CROWDED_LABEL;
    for (let rank = 0; rank < order.length && this.shown.length < MOST_LABELS; rank++) {
      const row = order[rank];
      const isCrowded = view.rooms[row] < ROOMY;
      if (isCrowded && (allowance <= 0 || rank >= MOST_CROWDED_TRIED)) continue;
      if (!view.shows(row)) continue;
      const x = view.xs[row];
      const y = view.ys[row];
      if (this.near.has(x, y) || this.taken.has(x, y) || done.has(row)) continue;
      if (this.name(context, view, row, kind) && isCrowded) allowance--;
    }
  }

  /** Labels a point if there is room, on the same side as before if it can. */
  name(context, view, row, kind) {
    const x = view.xs[row];
    const y = view.ys[row];
    const style = STYLES[kind];
    const { text, width } = this.measure(context, this.nodes.name(row), kind);
    const { height, gap } = style;
    for (const side of [this.lastSides.get(row) ?? SIDES[0], ...SIDES]) {
      const left = x + side[0] * (gap + width / 2) - width / 2;
      const top = y + side[1] * (gap + height / 2) - height / 2;
      if (this.add({ row, side, kind, text, box: { x: left, y: top, width, height } })) {
        this.taken.takeAround(x, y, 2);
        this.near.takeAround(x, y, view.rooms[row] >= ROOMY && kind === "plain" ? 10 : SPREAD);
        return true;
      }
    }
    this.near.takeAround(x, y, 6);
    return false;
  }

  /** Writes a ring's distance on it, below the middle if there is room. */
  number(context, { middle }, { distance, pixels }) {
    const { text, width } = this.measure(context, String(distance), "faint");
    const { height } = STYLES.faint;
    for (const angle of [2.5, 2.8, 2.2, 3.1]) {
      const x = middle.x + pixels * Math.cos(angle) - width / 2;
      const y = middle.y + pixels * Math.sin(angle) - height / 2;
      if (this.add({ row: null, kind: "faint", text, box: { x, y, width, height } })) return;
    }
  }

  add(label) {
    if (!this.taken.fits(label.box)) return false;
    this.taken.take(label.box);
    this.shown.push(label);
    return true;
  }

  measure(context, name, kind) {
    const key = `${kind} ${name}`;
    if (!this.measured.has(key)) {
      const text = forCanvas(name);
      context.font = STYLES[kind].font;
      this.measured.set(key, { text, width: context.measureText(text).width + 2 * PADDING });
    }
    return this.measured.get(key);
  }

  /** Draws the labels of the selection, or all the others. */
  draw(context, view, areMarked) {
    for (const { row, kind, text, box } of this.shown) {
      const { font, color, isMarked = false } = STYLES[kind];
      if (isMarked !== areMarked) continue;
      if (row !== null && !isMarked) drawMark(context, view, row, 2.4, color, "#fff");
      context.fillStyle = "#ffffffd0";
      context.fillRect(box.x, box.y, box.width, box.height);
      Object.assign(context, { font, fillStyle: color, textBaseline: "middle" });
      context.fillText(text, box.x + PADDING, box.y + box.height / 2 + 0.5);
    }
  }

  /** The row whose name is at a pixel. */
  at({ x, y }) {
    const holds = ({ box }) =>
      x >= box.x && y >= box.y && x <= box.x + box.width && y <= box.y + box.height;
    return this.shown.find(holds)?.row ?? null;
  }
}

// Names beside their points, the most important first, as far as there is room.

import { Grid } from "./grid.js";
import { drawLine, drawMark, INK, RED, SUGGESTED } from "./marks.js";
import { clamp } from "./numbers.js";
import { asProbability, FONT, forCanvas } from "./text.js";

const BOLD = { font: `700 12px ${FONT}`, height: 15, gaps: [11, 28, 45, 62, 79, 96] };
/** Each of a style's gaps is tried in turn. A line leads across any but the first. */
const STYLES = {
  selected: { font: `700 14px ${FONT}`, height: 18, gaps: [12], color: INK, isMarked: true },
  suggested: { ...BOLD, color: SUGGESTED, isMarked: true },
  doubted: { ...BOLD, color: RED, isMarked: true },
  class: { ...BOLD, color: INK },
  marked: { font: `12px ${FONT}`, height: 15, gaps: [8], color: INK, isMarked: true },
  plain: { font: `12px ${FONT}`, height: 15, gaps: [6], color: INK },
  faint: { font: `11px ${FONT}`, height: 14, gaps: [6], color: "#69717d" },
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
    /** What the last frame showed: text, box, and for a name its row, pixel and side. */
    this.shown = [];
  }

  /** Chooses the labels of a stage's frame. */
  place(stage, rings) {
    const { context, view, selection, suggestion } = stage;
    Object.assign(this, { context, view });
    this.lastSides = new Map(this.shown.map(({ row, side }) => [row, side]));
    this.shown = [];
    this.taken = new Grid(view.width, view.height);
    this.near = new Grid(view.width, view.height);
    const links = suggestion?.links.map(({ row }) => row) ?? [];
    const marked = (selection?.marked ?? []).filter((r) => view.shows(r) && !links.includes(r));
    for (const row of links) this.taken.takeAround(view.xs[row], view.ys[row], 6);
    for (const row of marked.slice(0, MOST_KEPT_CLEAR)) {
      if (row === selection.row) this.name(row, "selected");
      this.taken.takeAround(view.xs[row], view.ys[row], 2);
    }
    if (suggestion) this.suggest(suggestion);
    this.nameClasses(stage);
    for (const row of marked) if (row !== selection.row) this.name(row, "marked");
    for (const ring of rings) this.number(ring);
    const kind = selection ? "faint" : "plain";
    if (this.nodes.showsNames) this.fill(stage.order, new Set([...marked, ...links]), kind);
  }

  suggest(suggestion) {
    const { view, nodes } = this;
    if (suggestion.isNew) {
      const pixel = suggestion.pixelIn(view);
      this.beside(pixel, { row: null, kind: "selected", side: SIDES[1] }, suggestion.name);
      this.taken.takeAround(pixel.x, pixel.y, 7);
    }
    for (const link of suggestion.links.filter(({ row }) => view.shows(row))) {
      const text = `${asProbability(link.chance)} ${nodes.name(link.row)}`;
      this.name(link.row, link === suggestion.doubted ? "doubted" : "suggested", text);
    }
  }

  nameClasses({ view, coloring, isolation }) {
    const captions = view.layout.captions[this.nodes.colorings.indexOf(coloring)] ?? [];
    for (const [row, text] of captions) {
      if (view.shows(row) && (!isolation || isolation.mask[row])) this.name(row, "class", text);
    }
  }

  /** Names the other points. Of those in a crowd only some, or the names would hide them all. */
  fill(order, done, kind) {
    const { view } = this;
    let allowance = Math.min(view.width, view.height) / PIXELS_A_CROWDED_LABEL;
    for (let rank = 0; rank < order.length && this.shown.length < MOST_LABELS; rank++) {
      const row = order[rank];
      const isCrowded = view.rooms[row] < ROOMY;
      if (isCrowded && (allowance <= 0 || rank >= MOST_CROWDED_TRIED)) continue;
      if (!view.shows(row)) continue;
      const x = view.xs[row];
      const y = view.ys[row];
      if (this.near.has(x, y) || this.taken.has(x, y) || done.has(row)) continue;
      if (this.name(row, kind) && isCrowded) allowance--;
    }
  }

  /** Labels a point if there is room, on the same side as before if it can. */
  name(row, kind, text = this.nodes.name(row)) {
    const pixel = this.view.pixelOf(row);
    const isPlaced = this.beside(pixel, { row, kind, side: this.lastSides.get(row) }, text);
    const spread = this.view.rooms[row] >= ROOMY && kind === "plain" ? 10 : SPREAD;
    if (isPlaced) this.taken.takeAround(pixel.x, pixel.y, 2);
    this.near.takeAround(pixel.x, pixel.y, isPlaced ? spread : 6);
    return isPlaced;
  }

  beside(pixel, { row, kind, side: wanted = SIDES[0] }, name) {
    const { text, width } = this.measure(name, kind);
    const { height, gaps } = STYLES[kind];
    return gaps.some((gap) =>
      [wanted, ...SIDES].some((side) => {
        const x = pixel.x + side[0] * (gap + width / 2) - width / 2;
        const y = pixel.y + side[1] * (gap + height / 2) - height / 2;
        const isApart = gap > gaps[0];
        return this.add({ row, pixel, side, isApart, kind, text, box: { x, y, width, height } });
      }),
    );
  }

  /** Writes a ring's distance on it, below the middle if there is room. */
  number({ distance, pixels }) {
    const { middle } = this.view;
    const { text, width } = this.measure(String(distance), "faint");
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

  measure(name, kind) {
    const key = `${kind} ${name}`;
    if (!this.measured.has(key)) {
      const text = forCanvas(name);
      this.context.font = STYLES[kind].font;
      this.measured.set(key, { text, width: this.context.measureText(text).width + 2 * PADDING });
    }
    return this.measured.get(key);
  }

  /** Draws the labels of the selection, or all the others. */
  draw(stage, areMarked) {
    const { context } = stage;
    for (const { row, pixel, isApart, kind, text, box } of this.shown) {
      const { font, color, isMarked = false } = STYLES[kind];
      if (isMarked !== areMarked) continue;
      if (isApart) drawLine(context, pixel, nearestIn(box, pixel), { color, width: 0.6 });
      if (kind === "class") drawMark(context, pixel, 4.5, stage.colorOf(row));
      else if (row !== null && !isMarked)
        drawMark(context, pixel, 3, stage.colorOf(row), color, 0.6);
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

function nearestIn({ x, y, width, height }, pixel) {
  return { x: clamp(pixel.x, x, x + width), y: clamp(pixel.y, y, y + height) };
}

// Joins the controls to the stage.

import { showDetails, showTip } from "./details.js";
import { listenToKeys, listenToPointers, ZOOM_STEP } from "./gestures.js";
import { Layout } from "./layout.js";
import { showLegend } from "./legend.js";
import { Nodes } from "./nodes.js";
import { Search } from "./search.js";
import { selectionOf } from "./selection.js";
import { saveSnapshot } from "./snapshot.js";
import { Stage } from "./stage.js";
import { byId, counted, element } from "./text.js";

export class App {
  constructor(content) {
    this.title = content.title || "Explorer";
    this.nodes = new Nodes(content);
    this.layouts = content.layouts.map((described) => new Layout(described));
    this.stage = new Stage(byId("disk"), byId("tools"), this.nodes, () => this.afterFrame());
    this.fillControls(content);
    this.listen();
    this.recolor();
    this.switchLayout();
  }

  fillControls({ color, scale }) {
    const options = (list) =>
      list.map(({ title }) => element("option", { selected: title === color }, title));
    document.title = this.title;
    byId("title").textContent = this.title;
    byId("layout").append(...options(this.layouts));
    byId("coloring").append(...options(this.nodes.colorings));
    byId("true-disk").checked = scale === "true";
  }

  listen() {
    const actions = {
      select: (row) => this.select(row),
      hover: (row) => showTip(this.stage, row),
      home: () => this.goHome(),
      zoom: (factor) => this.zoom(factor),
      search: () => byId("query").focus(),
    };
    listenToPointers(this.stage, actions);
    listenToKeys(this.stage, actions);
    this.search = new Search(this.nodes, actions.select);
    byId("layout").onchange = () => this.switchLayout();
    byId("true-disk").onchange = () => this.switchScale();
    byId("coloring").onchange = () => this.recolor();
    byId("home").onclick = actions.home;
    byId("zoom-in").onclick = () => this.zoom(ZOOM_STEP);
    byId("zoom-out").onclick = () => this.zoom(1 / ZOOM_STEP);
    byId("save").onclick = () =>
      saveSnapshot(this.stage, `${this.title}, ${this.layout.title}`, byId("caption").textContent);
  }

  get layout() {
    return this.layouts[byId("layout").selectedIndex];
  }

  /** Selects a row and goes there; null clears the selection and stays. */
  select(row) {
    const { stage, nodes, layout } = this;
    stage.select(row === null ? null : selectionOf(row, nodes, layout));
    showDetails(nodes, stage.selection, (other) => this.select(other));
    if (row !== null) stage.pilot.visit(layout.point(row));
  }

  switchLayout() {
    const { stage, layout } = this;
    stage.show(layout, !byId("true-disk").checked);
    this.select(stage.selection?.row ?? null);
    byId("true-disk").disabled = !layout.hyperbolic;
    const kept =
      layout.recall === null ? "" : ` · ${Math.round(100 * layout.recall)}% of neighbours kept`;
    byId("summary").textContent = `${counted(layout.size)} points${kept}`;
  }

  /** Stays at the same place, with the zoom that suits the other scale. */
  switchScale() {
    const { centre } = this.stage.view;
    this.switchLayout();
    if (centre.x || centre.y) this.stage.pilot.visit(centre);
  }

  recolor() {
    this.stage.coloring = this.nodes.colorings[byId("coloring").selectedIndex];
    showLegend(this.stage.coloring);
    this.stage.redraw();
  }

  goHome() {
    this.stage.pilot.goHome();
    this.stage.redraw();
  }

  zoom(factor) {
    this.stage.pilot.zoomAt(this.stage.view.middle, factor);
    this.stage.redraw();
  }

  afterFrame() {
    const { lens, zoom } = this.stage.view;
    const magnified = zoom > 1.05 ? ` Zoom ×${counted(Number(zoom.toPrecision(2)))}.` : "";
    const caption = lens.caption + magnified;
    if (byId("caption").textContent !== caption) byId("caption").textContent = caption;
    showTip(this.stage, null);
  }
}

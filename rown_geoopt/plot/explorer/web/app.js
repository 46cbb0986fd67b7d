// Joins the controls to the stage. Each of them changes one state, which the address follows.

import { Address, choiceField, nodeField, placeField } from "./address.js";
import { showDetails, showTip } from "./details.js";
import { Finder } from "./finder.js";
import { listenToKeys, listenToPointers, ZOOM_STEP } from "./gestures.js";
import { classesOf, isolationOf } from "./isolation.js";
import { Layout } from "./layout.js";
import { showLegend } from "./legend.js";
import { Nodes } from "./nodes.js";
import { Review } from "./review.js";
import { Search } from "./search.js";
import { selectionOf } from "./selection.js";
import { saveSnapshot } from "./snapshot.js";
import { Stage } from "./stage.js";
import { Suggestion } from "./suggestion.js";
import { byId, counted, element, isolated } from "./text.js";

const SCALES = [{ title: "readable" }, { title: "true" }];
const WHOLE = { only: null, below: null };

export class App {
  constructor(content) {
    const nodes = new Nodes(content);
    const finder = new Finder(nodes);
    const suggestions = content.suggestions.map((one, place) => new Suggestion(one, place, nodes));
    const titled = (list, title) => list.find((one) => one.title === title) ?? list[0];
    Object.assign(this, { nodes, title: content.title || "Explorer", state: {} });
    this.layouts = content.layouts.map((described) => new Layout(described));
    this.classes = classesOf(nodes);
    this.stage = new Stage(byId("disk"), nodes, () => this.afterFrame());
    this.search = new Search(nodes, finder, (node) => this.select(node));
    const open = (suggestion) => this.change({ suggestion, node: suggestion.subject });
    const search = () => this.search.open();
    this.review = suggestions.length ? new Review(suggestions, open, search) : null;
    this.address = new Address({
      node: nodeField(nodes, finder),
      layout: choiceField(this.layouts, this.layouts[0]),
      color: choiceField(nodes.colorings, titled(nodes.colorings, content.color)),
      scale: choiceField(SCALES, titled(SCALES, content.scale)),
      only: choiceField(this.classes),
      below: nodeField(nodes, finder),
      suggestion: choiceField(suggestions),
      at: placeField(),
    });
    this.fillControls();
    this.listen();
    this.followAddress();
  }

  fillControls() {
    document.title = this.title;
    byId("title").textContent = this.title;
    const menus = [
      ["layout", "layout", this.layouts],
      ["coloring", "color", this.nodes.colorings],
    ];
    for (const [id, field, choices] of menus) {
      byId(id).append(...choices.map(({ title }) => element("option", {}, title)));
      byId(id).onchange = () => this.change({ [field]: choices[byId(id).selectedIndex] });
    }
  }

  listen() {
    const actions = {
      select: (node) => this.select(node),
      clear: () => this.clear(),
      hover: (row) => showTip(this.stage, row),
      home: () => this.goHome(),
      zoom: (factor) => this.zoom(factor),
      search: () => this.search.open(),
      review: this.review?.commands,
    };
    listenToPointers(this.stage, actions);
    listenToKeys(this.stage, actions);
    addEventListener("hashchange", () => this.followAddress());
    byId("true-disk").onchange = ({ target }) => this.change({ scale: SCALES[+target.checked] });
    byId("show-all").onclick = () => this.change(WHOLE);
    byId("home").onclick = actions.home;
    byId("zoom-in").onclick = () => this.zoom(ZOOM_STEP);
    byId("zoom-out").onclick = () => this.zoom(1 / ZOOM_STEP);
    byId("enlarge").onclick = () =>
      byId("enlarge").setAttribute("aria-pressed", document.body.classList.toggle("reading"));
    byId("save").onclick = () =>
      saveSnapshot(this.stage, `${this.title}, ${this.layout.title}`, byId("caption").textContent);
  }

  get layout() {
    return this.state.layout;
  }

  /** While the review waits for a parent, it gets the node. */
  select(node) {
    if (this.review?.isPicking && node !== null) this.review.pick(node);
    else this.change({ node });
  }

  /** Goes to a node that is among the changes, even if it was selected before. */
  change(changes) {
    this.notePlace();
    const mustGo = (changes.node ?? null) !== null;
    const at = mustGo || "layout" in changes ? null : this.state.at;
    this.show({ ...this.state, at, ...changes }, mustGo);
    this.address.write(this.state, true);
    byId("unknown").replaceChildren();
  }

  /** Puts the view's place in the address, unless the selection, or home, implies it. */
  notePlace() {
    const { view, pilot, selection } = this.stage;
    const { node, layout, at } = this.state;
    if (pilot.flight || pilot.isDragging) return;
    const implied = node === null ? layout.home : selection.vantage;
    const isThere =
      !view.plane.distance(view.centre, implied) && (node !== null || view.zoom === 1);
    if (!pilot.isSteered && (isThere || at)) return;
    this.state.at = { ...view.plane.coordinates(view.centre), zoom: view.zoom, turn: view.turn };
    this.address.write(this.state, false);
  }

  /** The search for a parent first, then the selection, and then the isolation. */
  clear() {
    const { node, suggestion } = this.state;
    if (this.review?.isPicking) return this.review.chooseOther();
    this.change(node === null && !suggestion ? WHOLE : { node: null, suggestion: null });
  }

  followAddress() {
    const { state, unknown } = this.address.read();
    state.node ??= state.suggestion?.subject ?? null;
    const isElsewhere = state.node !== this.state.node || this.state.at !== null;
    this.show(state, isElsewhere && state.node !== null);
    if (isElsewhere && state.node === null && !state.at) this.stage.pilot.goHome();
    const complaint = ([field, text]) => [
      `The address's ${field}, `,
      isolated(text),
      ", is unknown or ambiguous. ",
    ];
    byId("unknown").replaceChildren(...Object.entries(unknown).flatMap(complaint));
    if (unknown.node) this.search.open(unknown.node);
  }

  show(state, mustGo) {
    const { stage, nodes, state: before } = this;
    const { node, layout, color, scale, only, suggestion, at } = state;
    const differs = (...fields) => fields.some((field) => state[field] !== before[field]);
    const centre = stage.view?.centre;
    this.state = state;
    if (differs("layout", "scale")) stage.show(layout, scale.title === "readable");
    if (differs("only", "below")) stage.isolation = isolationOf(nodes, state);
    stage.coloring = color;
    stage.select(node === null ? null : selectionOf(node, nodes, layout, suggestion), suggestion);
    if (at && differs("at", "layout", "scale")) stage.pilot.goTo(at);
    else if (node !== null && (mustGo || differs("layout")))
      this.visit(stage.selection.vantage, [node]);
    else if (differs("scale") && !differs("layout") && centre !== layout.home) this.visit(centre);

    this.showSettings();
    showLegend(color, this.classes, only, (one) => this.change({ ...WHOLE, only: one }));
    this.review?.show(suggestion, node);
    showDetails(stage, state, this);
    if (mustGo) reveal(node === suggestion?.subject ? "review" : "about");
    else if (node === null && (before.node ?? null) !== null)
      reveal(suggestion ? "review" : "settings");
  }

  showSettings() {
    const { layout, color, scale } = this.state;
    const { isolation } = this.stage;
    byId("layout").selectedIndex = this.layouts.indexOf(layout);
    byId("coloring").selectedIndex = this.nodes.colorings.indexOf(color);
    byId("true-disk").checked = scale.title === "true";
    byId("true-disk").disabled = !layout.hyperbolic;
    const kept =
      layout.recall === null ? "" : ` · ${Math.round(100 * layout.recall)}% of neighbours kept`;
    const all = [`${counted(layout.size)} points${kept}`];
    const part = isolation && [isolated(isolation.title, "value"), `: ${isolation.count}`];
    if (isolation?.remark) part.push(`. ${isolation.remark}`);
    byId("count").replaceChildren(...(part ?? all));
    byId("show-all").hidden = !isolation;
  }

  /** Keeps in sight the rows `kept`, and the nodes that an open suggestion is about. */
  visit(point, kept = []) {
    const links = this.state.suggestion?.links ?? [];
    this.stage.pilot.visit(point, [...kept, ...links.map(({ row }) => row)]);
  }

  goHome() {
    const { plane, home } = this.layout;
    const at = { ...plane.coordinates(home), zoom: 1, turn: 0 };
    this.change({ at: this.state.node === null ? null : at });
    if (this.state.node === null) this.stage.pilot.goHome();
  }

  zoom(factor) {
    this.stage.pilot.zoomAt(this.stage.view.middle, factor);
    this.stage.redraw();
  }

  afterFrame() {
    const { view, selection } = this.stage;
    const zoomed = view.zoom > 1.05 && `Zoom ×${counted(Number(view.zoom.toPrecision(2)))}.`;
    const magnified = selection?.contours?.caption ?? "";
    const caption = [view.lens.caption, zoomed, magnified].filter(Boolean).join(" ");
    for (const [id, text] of Object.entries({ caption, magnified })) {
      if (byId(id) && byId(id).textContent !== text) byId(id).textContent = text;
    }
    showTip(this.stage, null);
    if (!this.stage.isWaiting) this.notePlace();
  }
}

/** Scrolls to the top of a panel, which on a phone shares its room with the others. */
function reveal(id) {
  byId("about").scrollTop = 0;
  byId("panels").scrollTop = byId(id).offsetTop;
}

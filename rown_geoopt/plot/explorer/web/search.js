// The search box, and its matches as the user types.

import { byId, counted, element, isolated, note } from "./text.js";

const PAGE = 30; // matches that are listed at a time
const LEAST_ANCESTORS = 2;

export class Search {
  constructor(nodes, finder, onChoice) {
    Object.assign(this, { nodes, finder, onChoice, box: byId("query"), list: byId("matches") });
    this.close();
    this.box.addEventListener("input", () => this.offer());
    this.box.addEventListener("focus", () => this.offer());
    this.box.addEventListener("blur", () => this.close());
    this.box.addEventListener("keydown", (event) => this.press(event));
    this.list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
    this.list.addEventListener("scroll", () => {
      const { scrollTop, scrollHeight, clientHeight } = this.list;
      if (scrollTop && scrollTop + clientHeight > scrollHeight - 20) this.listMore();
    });
  }

  open(text = this.box.value) {
    this.box.value = text;
    this.box.focus();
    this.offer();
  }

  offer() {
    if (!this.box.value.trim()) return this.close();
    const found = this.finder.find(this.box.value);
    const byName = Map.groupBy(found.keys(), (row) => this.nodes.name(row));
    Object.assign(this, { rows: [], found, byName });
    const none = `Nothing matches${this.nodes.whole ? " in this sample" : ""}.`;
    const status = { className: "note", role: "status", onclick: () => this.listMore() };
    this.list.replaceChildren(element("div", status, none));
    this.listMore();
    this.list.hidden = false;
    this.box.setAttribute("aria-expanded", true);
    this.highlight(0);
  }

  listMore() {
    const { rows, found } = this;
    if (rows.length === found.size) return;
    const status = this.list.lastChild;
    for (const row of [...found.keys()].slice(rows.length, rows.length + PAGE)) {
      status.before(this.option(row, rows.push(row) - 1));
    }
    if (rows.length === found.size) return status.remove();
    const more = counted(found.size - rows.length);
    const advice = this.nodes.hasParents ? ", or narrow them as in “ancestor > name”" : "";
    status.textContent = `Show ${more} more${advice}`;
  }

  /** A whole name, with what tells it from its namesakes. */
  option(row, place) {
    const { nodes } = this;
    const name = nodes.name(row);
    const namesakes = this.byName.get(name).filter((other) => other !== row);
    const reason = this.finder.reason(row, this.found.get(row));
    const isShown = [nodes.id(row), nodes.kind(row)].includes(reason);
    const context = this.ancestry(row, namesakes) || (nodes.names && nodes.kind(row));
    const line = (word, text) => note(text && element("span", {}, word), isolated(text));
    return element(
      "div",
      { id: `match-${place}`, role: "option", onclick: () => this.choose(row) },
      isolated(name, "name"),
      " ",
      isolated(nodes.furtherId(row), "note"),
      line(nodes.related(row).includes(reason) ? "related: " : "also ", !isShown && reason),
      line("in ", context),
      note(namesakes.length && nodes.definition(row)),
    );
  }

  /** The nearest ancestors, and as many more as it takes to part from the namesakes' paths. */
  ancestry(row, namesakes) {
    const { nodes } = this;
    if (nodes.parents[row] < 0) return "";
    const [own, ...others] = [row, ...namesakes].map((one) =>
      nodes.pathAbove(one).map((up) => nodes.name(up)),
    );
    const partings = others.map((path) => 1 + own.findIndex((name, i) => name !== path[i]));
    return own.slice(0, Math.max(LEAST_ANCESTORS, ...partings)).join(" ‹ ");
  }

  highlight(place) {
    this.place = place;
    for (const [other, option] of this.list.querySelectorAll("[id]").entries()) {
      option.setAttribute("aria-selected", other === place);
      if (other === place) option.scrollIntoView({ block: "nearest" });
    }
    this.box.setAttribute("aria-activedescendant", this.rows.length ? `match-${place}` : "");
  }

  press(event) {
    const { rows, place } = this;
    if (event.key === "ArrowDown" && place === rows.length - 1) this.listMore();
    const step = { ArrowDown: 1, ArrowUp: rows.length - 1 }[event.key];
    if (event.isComposing) return;
    if (event.key === "Escape") byId("disk").focus();
    else if (rows.length && event.key === "Enter") this.choose(rows[place]);
    else if (rows.length && step !== undefined) this.highlight((place + step) % rows.length);
    else return;
    event.preventDefault();
  }

  choose(row) {
    this.box.value = "";
    byId("disk").focus();
    this.onChoice(row);
  }

  close() {
    Object.assign(this, { rows: [], found: new Map() });
    this.list.hidden = true;
    this.box.setAttribute("aria-expanded", false);
  }
}

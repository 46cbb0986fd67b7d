// Finds nodes by name as the user types.

import { byId, counted, element, isolated } from "./text.js";

const MOST_MATCHES = 30;

/** Without case or accents, and with spaces between words. */
function folded(text) {
  return text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[\s_]+/g, " ")
    .trim();
}

export class Search {
  constructor(nodes, onChoice) {
    Object.assign(this, { nodes, onChoice, box: byId("query"), list: byId("matches") });
    this.texts = null;
    this.close();
    this.box.addEventListener("input", () => this.offer());
    this.box.addEventListener("focus", () => this.offer());
    this.box.addEventListener("blur", () => this.close());
    this.box.addEventListener("keydown", (event) => this.press(event));
    this.list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
  }

  /** Whole names first, then beginnings of names, of words, and any parts; each by importance. */
  find(query) {
    const { nodes } = this;
    this.texts ??= Array.from(nodes.order, (row) => {
      const texts = [nodes.name(row), nodes.id(row), nodes.value("label", row)];
      return `\n${texts.filter(Boolean).map(folded).join("\n")}\n`;
    });
    const patterns = [`\n${query}\n`, `\n${query}`, ` ${query}`, query];
    const groups = patterns.map(() => []);
    for (const [rank, text] of this.texts.entries()) {
      if (!text.includes(query)) continue;
      groups[patterns.findIndex((pattern) => text.includes(pattern))].push(nodes.order[rank]);
    }
    return groups.flat();
  }

  offer() {
    const query = folded(this.box.value);
    if (!query) return this.close();
    const found = this.find(query);
    const more = found.length - MOST_MATCHES;
    const note = found.length ? more > 0 && `and ${counted(more)} more` : "No name matches.";
    this.rows = found.slice(0, MOST_MATCHES);
    this.list.replaceChildren(...this.rows.map((row, place) => this.option(row, place)));
    if (note) this.list.append(element("div", { className: "note", role: "status" }, note));
    this.list.hidden = false;
    this.box.setAttribute("aria-expanded", true);
    this.highlight(0);
  }

  /** A name, with its parent or label to tell it from its namesakes. */
  option(row, place) {
    const { nodes } = this;
    const parent = nodes.parents[row];
    const context = parent < 0 ? nodes.value("label", row) : nodes.name(parent);
    const properties = { id: `match-${place}`, role: "option", onclick: () => this.choose(row) };
    return element("div", properties, isolated(nodes.name(row)), isolated(context, "note"));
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
    this.rows = [];
    this.list.hidden = true;
    this.box.setAttribute("aria-expanded", false);
  }
}

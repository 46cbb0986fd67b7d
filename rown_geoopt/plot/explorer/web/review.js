// The list of suggestions, and the card on which one is accepted or rejected.

import { sheetOf } from "./sheet.js";
import { ARE_MARKS_KEPT } from "./suggestion.js";
import { asProbability, byId, counted, download, element, isolated, note, refill } from "./text.js";

const SIGNS = { accepted: "✓", rejected: "✗", "": "" };
const UNKEPT = "This browser keeps no marks here, so download them before you leave.";

export class Review {
  /** `onOpen` is called with the suggestion to show. */
  constructor(suggestions, title, onOpen) {
    Object.assign(this, { suggestions, onOpen, current: null });
    /** By key. A double click or a held key would mark the next one unseen. */
    this.commands = {
      a: (event) => event.repeat || event.detail > 1 || this.decide("accepted"),
      r: (event) => event.repeat || event.detail > 1 || this.decide("rejected"),
      p: () => this.step(-1),
      n: () => this.step(1),
    };
    const buttons = { a: "accept", r: "reject", p: "previous", n: "next" };
    for (const [key, id] of Object.entries(buttons)) byId(id).onclick = this.commands[key];
    byId("download").onclick = () => {
      const file = new Blob([sheetOf(suggestions)], { type: "text/csv" });
      download(`${title.split(":")[0]} marks.csv`, URL.createObjectURL(file));
    };
    this.entries = suggestions.map((one) => this.entry(one));
    for (const entry of this.entries) byId("queue").append(entry);
    byId("review").hidden = false;
    addEventListener("storage", () => this.recall()); // another tab has marked one
  }

  entry(suggestion) {
    const properties = { tabIndex: -1, onclick: () => this.onOpen(suggestion) };
    const parts = [isolated(suggestion.name), isolated(suggestion.kind, "note")];
    return element("button", properties, element("span", { className: "sign" }), ...parts);
  }

  show(suggestion) {
    this.entries[this.current?.place]?.removeAttribute("aria-current");
    this.current = suggestion;
    this.refresh();
    if (!suggestion) return;
    const [queue, entry] = [byId("queue"), this.entries[suggestion.place]];
    entry.setAttribute("aria-current", true);
    const top = entry.offsetTop - queue.scrollTop;
    const isInSight = top >= 0 && top + entry.offsetHeight <= queue.clientHeight;
    if (!isInSight) queue.scrollTop = entry.offsetTop - queue.clientHeight / 3;
  }

  step(by) {
    const { suggestions, current } = this;
    const place = current ? (current.place + by) % suggestions.length : Math.min(by, 0);
    this.onOpen(suggestions.at(place));
  }

  /** Marks the current one and goes to the next without a mark. The same mark again undoes it. */
  decide(mark) {
    const { suggestions, current } = this;
    if (!current) return;
    current.decide(mark === current.mark ? "" : mark);
    const next = suggestions.slice(current.place).find((one) => !one.mark);
    this.onOpen(next ?? current);
  }

  recall() {
    for (const one of this.suggestions) one.recall();
    this.refresh();
  }

  refresh() {
    const { suggestions, current } = this;
    const counts = { accepted: 0, rejected: 0, "": 0 };
    for (const { mark, place } of suggestions) {
      const sign = this.entries[place].firstChild;
      if (sign.title !== mark) Object.assign(sign, { title: mark, textContent: SIGNS[mark] });
      counts[mark]++;
    }
    const tally = Object.entries(counts).map(([mark, n]) => `${counted(n)}\xa0${mark || "open"}`);
    byId("progress").textContent = `${tally.join(", ")}. ${ARE_MARKS_KEPT ? "" : UNKEPT}`;
    byId("download").disabled = counts[""] === suggestions.length;
    for (const id of ["accept", "reject"]) {
      byId(id).disabled = !current;
      byId(id).setAttribute("aria-pressed", current?.mark === `${id}ed`);
    }
    const hint = note(
      "Choose a suggestion, or press N. When you are done, give the marks to rown update.",
    );
    refill(byId("card"), ...(current ? this.card(current) : [hint]));
  }

  card(suggestion) {
    const { nodes, kind, title, name, row, score, text, doubted, namesakes, isNew } = suggestion;
    const rank = `${title} of ${counted(this.suggestions.length)} · ${kind}`;
    const options = suggestion.candidates.map((one, place) => {
      const onchange = () => {
        suggestion.decide(suggestion.mark, one);
        this.onOpen(suggestion);
      };
      const radio = { type: "radio", name: "candidate", id: `candidate-${place}`, onchange };
      const input = element("input", { ...radio, checked: one === suggestion.chosen });
      return element("label", { className: "candidate" }, input, ...described(nodes, one));
    });
    return [
      note(score === null ? rank : `${rank} · score ${score.toFixed(2)}`),
      element("p", {}, isolated(name, "name"), " ", isolated(nodes.furtherId(row), "note")),
      element("p", { dir: "auto" }, text === name ? "" : text),
      note(namesakes && "The hierarchy has this name already: ", isolated(namesakes)),
      note(isNew && row !== null && "Accepting links that node to the chosen parent."),
      ...(doubted ? [element("h3", { className: "doubted" }, "Doubted parent")] : []),
      doubted ? element("p", { className: "candidate" }, ...described(nodes, doubted)) : "",
      element("h3", { className: "suggested" }, suggestion.question),
      ...options,
    ];
  }
}

function described(nodes, { row, chance }) {
  const title = nodes.definition(row);
  const names = [isolated(nodes.name(row)), " ", isolated(nodes.furtherId(row), "note")];
  const probability = element("span", { title: "probability" }, asProbability(chance));
  return [element("span", { title }, ...names), probability];
}

// The list of suggestions, and the controls that accept or reject one.

import { cardOf } from "./card.js";
import { sheetOf } from "./sheet.js";
import { ARE_MARKS_KEPT } from "./suggestion.js";
import { byId, counted, download, element, isolated, note, refill } from "./text.js";

const SIGNS = { accepted: "✓", rejected: "✗", "": "" };
const UNKEPT = "This browser keeps no marks here, so download them before you leave.";
const BUTTONS = { a: "accept", r: "reject", u: "unmark", o: "other", p: "previous", n: "next" };

export class Review {
  /** `onOpen` is called with the suggestion to show, and `search` opens the search box. */
  constructor(suggestions, onOpen, search) {
    Object.assign(this, { suggestions, onOpen, search, current: null, selected: null });
    /** Whether the next node to be selected becomes the parent. */
    this.isPicking = false;
    /** The marks that were just cleared, until the user gives another. */
    this.cleared = [];
    /** By key. A double click or a held key would mark the next one unseen. */
    this.commands = {
      a: (event) => event.repeat || event.detail > 1 || this.decide("accepted"),
      r: (event) => event.repeat || event.detail > 1 || this.decide("rejected"),
      u: () => this.decide(""),
      o: () => this.chooseOther(),
      p: () => this.step(-1),
      n: () => this.step(1),
    };
    for (const [key, id] of Object.entries(BUTTONS)) byId(id).onclick = this.commands[key];
    byId("clear-marks").onclick = ({ detail }) => detail > 1 || this.clearOrRestore();
    byId("download").onclick = () => {
      const file = new Blob([sheetOf(suggestions)], { type: "text/csv" });
      download("marks.csv", URL.createObjectURL(file));
    };
    this.entries = suggestions.map((one) => this.entry(one));
    for (const entry of this.entries) byId("queue").append(entry);
    byId("review").hidden = false;
    addEventListener("storage", () => this.recall()); // another tab has marked one
  }

  entry(suggestion) {
    const { name, kind, status, twins } = suggestion;
    const properties = { tabIndex: -1, onclick: () => this.onOpen(suggestion) };
    const tag = twins.length ? "exists" : status === "fits nowhere" ? status : kind;
    const parts = [isolated(name), isolated(tag, "note")];
    return element("button", properties, element("span", { className: "sign" }), ...parts);
  }

  /** `selected` is the row that the page shows, which may be any. */
  show(suggestion, selected) {
    this.entries[this.current?.place]?.removeAttribute("aria-current");
    this.isPicking &&= suggestion === this.current;
    Object.assign(this, { current: suggestion, selected });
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

  /** Marks the current one and goes to the next without a mark, which after "" is itself. */
  decide(mark) {
    const { suggestions, current } = this;
    if (!current) return;
    current.decide(mark);
    this.cleared = [];
    this.onOpen(suggestions.slice(current.place).find((one) => !one.mark) ?? current);
  }

  choose(choice) {
    this.current.decide(this.current.mark, choice);
    this.isPicking = false;
    this.onOpen(this.current);
  }

  /** Whether the user has gone on from the current suggestion to another node. */
  get isElsewhere() {
    return this.selected !== null && this.selected !== this.current?.subject;
  }

  /** Takes the selected node as the parent or, without one, starts or ends the search for one. */
  chooseOther() {
    if (!this.current?.asksForParent) return;
    if (this.isElsewhere && !this.isPicking) return this.pick(this.selected);
    this.isPicking = !this.isPicking;
    this.refresh();
    if (this.isPicking) this.search();
  }

  pick(row) {
    const objection = this.current.objectionTo(row);
    if (objection) byId("advice").textContent = objection;
    else this.choose(this.current.candidateFor(row));
  }

  clearOrRestore() {
    const marked = this.suggestions.filter(({ mark }) => mark).map((one) => [one, one.mark]);
    for (const [one, mark] of marked.length ? marked : this.cleared) {
      one.decide(marked.length ? "" : mark);
    }
    this.cleared = marked;
    this.refresh();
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
    const isBlank = counts[""] === suggestions.length;
    const canRestore = isBlank && this.cleared.length > 0;
    byId("progress").textContent = `${tally.join(", ")}. ${ARE_MARKS_KEPT ? "" : UNKEPT}`;
    byId("download").disabled = isBlank;
    byId("clear-marks").disabled = isBlank && !canRestore;
    byId("clear-marks").textContent = canRestore ? "Restore marks" : "Clear marks";
    byId("unmark").disabled = !current?.mark;
    for (const id of ["accept", "reject"]) {
      byId(id).disabled = !current;
      byId(id).setAttribute("aria-pressed", current?.mark === `${id}ed`);
    }
    this.showCard();
  }

  showCard() {
    const { suggestions, current, isPicking } = this;
    const hint =
      "Choose a suggestion, or press N. When you are done, give the marks to rown update.";
    const choose = (choice) => this.choose(choice);
    refill(byId("card"), ...(current ? cardOf(current, suggestions.length, choose) : [note(hint)]));
    // The arrow keys go on from the button that has the focus, so that must be the checked one.
    if (document.activeElement.type === "radio") byId("card").querySelector(":checked").focus();
    const found = current && this.isElsewhere && !isPicking && current.nodes.name(this.selected);
    const words = found ? ["Choose ", isolated(found, "name"), " as parent"] : ["Another parent…"];
    byId("other").replaceChildren(...words);
    byId("other").hidden = !current?.asksForParent;
    byId("other").setAttribute("aria-pressed", isPicking);
    byId("advice").textContent = isPicking ? "Search for the parent, or click it." : "";
  }
}

// One suggestion, with the mark that the user gave it. The browser keeps that.

const QUESTIONS = {
  "new term": "Suggested parents",
  "missing parent": "Suggested further parent",
  "doubtful link": "Suggested instead",
  duplicate: "Perhaps the same; the one to keep",
};
const NEW_TERM_OFFSET = 80; // pixels below the chosen parent

const STORE = openStore();
export const ARE_MARKS_KEPT = STORE !== null;

/** A notebook's frame has none, and a browser may refuse it. */
function openStore() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

export class Suggestion {
  /** `described` comes from review.py. A new term's `row` is null. */
  constructor(described, place, nodes) {
    Object.assign(this, described, { place, nodes, title: String(place + 1) });
    this.isNew = this.kind === "new term";
    this.name = this.row === null ? this.node || this.text : nodes.name(this.row);
    this.question = QUESTIONS[this.kind];
    /** To the other nodes that it is about. */
    this.links = [...this.candidates, this.doubted].filter(Boolean);
    if (this.kind === "duplicate") this.candidates.push({ row: this.row, chance: null });
    this.chosen = this.candidates[0];
    this.recall();
  }

  /** The row to go to. */
  get subject() {
    return this.row ?? this.chosen.row;
  }

  /** No layout holds a new term, so it is drawn beside its chosen parent. */
  pixelIn(view) {
    const { x, y } = view.pixelOf(this.subject);
    return { x, y: this.row === null ? y + Math.min(NEW_TERM_OFFSET, view.height / 4) : y };
  }

  /** `mark` is "accepted", "rejected" or "". */
  decide(mark, chosen = this.chosen) {
    Object.assign(this, { mark, chosen });
    if (mark) STORE?.setItem(`rown ${this.key}`, JSON.stringify([mark, this.nodes.id(chosen.row)]));
    else STORE?.removeItem(`rown ${this.key}`);
  }

  recall() {
    const [mark, id] = JSON.parse(STORE?.getItem(`rown ${this.key}`) ?? "[]");
    const chosen = this.candidates.find(({ row }) => this.nodes.id(row) === id);
    Object.assign(this, chosen ? { mark, chosen } : { mark: "" });
  }
}

// One suggestion, with the mark that the user gave it. The browser keeps that.

const QUESTIONS = {
  "new term": "Suggested parents",
  "missing parent": "Suggested further parent",
  "doubtful link": "Suggested instead",
  duplicate: "Perhaps the same; the one to keep",
  "shared definition": "Has the same definition",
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
    const blanks = { row: null, namesakes: [], presentParents: "" };
    Object.assign(this, blanks, described, { place, nodes, title: String(place + 1), mark: "" });
    this.isNew = this.kind === "new term";
    this.name = this.isNew ? this.term || this.text : nodes.name(this.row);
    this.question = QUESTIONS[this.kind];
    this.asksForParent = !["duplicate", "shared definition"].includes(this.kind);
    /** The nodes that have a new term's name. To choose one says that the term is not new. */
    this.twins = this.namesakes.map((row) => ({ row, chance: null, isTwin: true }));
    this.itself = this.kind === "duplicate" ? [{ row: this.row, chance: null }] : [];
    this.chosen = this.choices[0];
    this.recall();
  }

  get choices() {
    return [...this.twins, ...this.candidates, ...this.itself];
  }

  /** To the other nodes that it is about. */
  get links() {
    return [...this.candidates, this.doubted].filter(Boolean);
  }

  /** The row to go to. */
  get subject() {
    return this.row ?? this.chosen.row;
  }

  /** No layout holds a new term, so it is drawn beside its chosen parent. */
  pixelIn(view) {
    const { x, y } = view.pixelOf(this.subject);
    const isApart = this.isNew && !this.chosen.isTwin;
    return { x, y: isApart ? y + Math.min(NEW_TERM_OFFSET, view.height / 4) : y };
  }

  /** Why a node cannot be the parent, or "" if it can. */
  objectionTo(row) {
    if (row === this.doubted?.row) return "That is the doubted parent. To keep it, reject this.";
    const isBelow = !this.isNew && this.nodes.subtree(this.row).has(row);
    return isBelow ? "A node cannot go below itself or one of its descendants." : "";
  }

  /** The candidate for any node. One that the user picked takes the place of the last such. */
  candidateFor(row) {
    const listed = this.candidates.find((one) => one.row === row);
    if (listed) return listed;
    const own = { row, chance: null, isOwn: true };
    this.candidates = [...this.candidates.filter(({ isOwn }) => !isOwn), own];
    return own;
  }

  /** `mark` is "accepted", "rejected" or "". */
  decide(mark, chosen = this.chosen) {
    Object.assign(this, { mark, chosen });
    if (mark) STORE?.setItem(this.key, JSON.stringify([mark, chosen.row, Boolean(chosen.isTwin)]));
    else STORE?.removeItem(this.key);
  }

  recall() {
    const [mark = "", row, isTwin] = JSON.parse(STORE?.getItem(this.key) ?? "[]");
    this.mark = mark;
    if (!mark) return;
    const unlisted = isTwin ? this.twins : this.itself;
    this.chosen = unlisted.find((one) => one.row === row) ?? this.candidateFor(row);
  }
}

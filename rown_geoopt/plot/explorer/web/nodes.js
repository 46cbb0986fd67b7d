// What is known of each point, whatever the layout.

export class Nodes {
  /** `content` comes from nodes.py. */
  constructor({ size, root, names, ids, order, edges, neighbours, colorings }) {
    Object.assign(this, { size, root, names, ids, order, neighbours, colorings });
    this.below = edges.subarray(0, edges.length / 2);
    this.above = edges.subarray(edges.length / 2);
    /** The next node on each one's path to the root, or -1. */
    this.parents = new Int32Array(size).fill(-1);
    for (const [edge, child] of this.below.entries()) this.parents[child] = this.above[edge];
    this.ranks = new Int32Array(size);
    for (let rank = 0; rank < size; rank++) this.ranks[order[rank]] = rank;
  }

  name(row) {
    return this.names?.[row] || `row ${row}`;
  }

  /** The name in the model, where that says more. */
  id(row) {
    return this.ids && this.ids[row] !== this.name(row) ? this.ids[row] : "";
  }

  /** A point's value under the colouring of this title, as text. */
  value(title, row) {
    return this.colorings.find((coloring) => coloring.title === title)?.values[row] ?? "";
  }

  /** From a node's parent up to its root. Without edges, the root is every point's parent. */
  pathAbove(row) {
    if (!this.below.length) return this.root === null || this.root === row ? [] : [this.root];
    const path = new Set([row]);
    for (let up = this.parents[row]; up >= 0 && !path.has(up); up = this.parents[up]) path.add(up);
    return [...path].slice(1);
  }

  otherParents(row) {
    return [
      ...this.above.filter((up, edge) => this.below[edge] === row && up !== this.parents[row]),
    ];
  }

  /** The most important first. */
  children(row) {
    const found = [...this.below.filter((_, edge) => this.above[edge] === row)];
    return found.sort((a, b) => this.ranks[a] - this.ranks[b]);
  }

  /** In the original space, the nearest first. */
  nearest(row) {
    const count = this.neighbours.length / this.size;
    return [...this.neighbours.subarray(count * row, count * (row + 1))];
  }
}

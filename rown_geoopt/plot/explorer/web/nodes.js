// What is known of each point, whatever the layout.

export class Nodes {
  /** `content` comes from nodes.py. Only a model has `words`, and only a sample has `whole`. */
  constructor({ size, root, names, words, whole, order, edges, neighbours, colorings, ...more }) {
    const { network, showsNames } = more;
    Object.assign(this, {
      size,
      root,
      names,
      words,
      whole,
      order,
      neighbours,
      colorings,
      showsNames,
    });
    /** A network's edges lead from `below` to `above`, but it has no paths or subtrees. */
    this.network = network;
    this.hasParents = !network && edges.length > 0;
    this.below = edges.subarray(0, edges.length / 2);
    this.above = edges.subarray(edges.length / 2);
    /** The next node on each one's path to the root, or -1. */
    this.parents = new Int32Array(size).fill(-1);
    /** With `earlierEdges`, a linked list of the edges below each node. */
    this.lastEdges = new Int32Array(size).fill(-1);
    this.earlierEdges = new Int32Array(this.below.length);
    for (const [edge, parent] of this.above.entries()) {
      if (!network) this.parents[this.below[edge]] = parent;
      this.earlierEdges[edge] = this.lastEdges[parent];
      this.lastEdges[parent] = edge;
    }
    this.ranks = new Int32Array(size);
    for (let rank = 0; rank < size; rank++) this.ranks[order[rank]] = rank;
    /** The colouring that says what kind of thing a point is. A node's path says that. */
    this.kinds = words ? undefined : colorings.find(({ classes }) => classes);
  }

  name(row) {
    const kind = this.kind(row);
    return this.names?.[row] || (kind ? `${kind} (${this.id(row)})` : this.id(row));
  }

  kind(row) {
    return this.kinds?.values[row] ?? "";
  }

  /** The name in the model, or else the number of the row in the input. */
  id(row) {
    return this.words?.ids[row] ?? `row ${this.whole?.rows[row] ?? row}`;
  }

  /** The id, where that says more than the name. */
  furtherId(row) {
    return this.names?.[row] && this.id(row) !== this.name(row) ? this.id(row) : "";
  }

  /** What tells a point from all others: its name if it has no id and no namesake. */
  key(row) {
    const name = this.words ? "" : this.names?.[row];
    const isOwn = name && this.names.indexOf(name) === this.names.lastIndexOf(name);
    return isOwn ? name : this.id(row);
  }

  /** The inverse of `key`, which also takes any id. */
  withKey(text) {
    const named = this.names?.indexOf(text) ?? -1;
    if (named >= 0 && this.key(named) === text) return named;
    return this.order.find((row) => this.id(row) === text);
  }

  definition(row) {
    return this.words?.definitions[row] ?? "";
  }

  synonyms(row) {
    const all = this.words?.synonyms[row].split("\n") ?? [];
    return all.filter((text) => text && text !== this.name(row));
  }

  /** An ontology's related, broad and narrow synonyms, which are no names of the node. */
  related(row) {
    return this.words?.related[row].split("\n").filter(Boolean) ?? [];
  }

  /** All by which a point is found, besides its name. */
  aliases(row) {
    if (!this.words) return [this.names?.[row] ? "" : this.id(row), this.kind(row)];
    return [...this.synonyms(row), this.id(row), ...this.words.formerIds[row].split("\n")];
  }

  /** From a node's parent up to its root. Without edges, the root is every point's parent. */
  pathAbove(row) {
    const hasNoEdges = !this.below.length && !this.words;
    if (hasNoEdges) return this.root === null || this.root === row ? [] : [this.root];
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
    const found = [];
    for (let edge = this.lastEdges[row]; edge >= 0; edge = this.earlierEdges[edge]) {
      found.push(this.below[edge]);
    }
    return found.sort((a, b) => this.ranks[a] - this.ranks[b]);
  }

  /** A network's edges at a node, the heaviest first. */
  ties(row) {
    const { below, above, network } = this;
    const found = [];
    for (const [edge, source] of below.entries()) {
      if (source !== row && above[edge] !== row) continue;
      const other = source === row ? above[edge] : source;
      found.push({ edge, other, isOutgoing: source === row, weight: network.weights?.[edge] ?? 1 });
    }
    return found.sort((a, b) => b.weight - a.weight || this.ranks[a.other] - this.ranks[b.other]);
  }

  /** The set of a node, or of several, and of all below. */
  subtree(rows) {
    const found = new Set([rows].flat());
    for (const one of found) for (const child of this.children(one)) found.add(child);
    return found;
  }

  /** In the original space, the nearest first. */
  nearest(row) {
    const count = this.neighbours.length / this.size;
    return [...this.neighbours.subarray(count * row, count * (row + 1))];
  }
}

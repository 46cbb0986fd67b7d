// The part of the points that keeps its colours: a class, or a subtree.

import { counted } from "./text.js";

/** Every class of every colouring. */
export function classesOf({ colorings }) {
  return colorings.flatMap((coloring) =>
    (coloring.classes ?? []).map((name, shade) => {
      return { title: `${coloring.title}:${name}`, name, coloring, shade };
    }),
  );
}

export function isolationOf(nodes, { only, below }) {
  if (!only && below === null) return null;
  const subtree = only ? null : nodes.subtree(below);
  const holds = (row) => (only ? only.coloring.shades[row] === only.shade : subtree.has(row));
  const order = nodes.order.filter(holds);
  const mask = new Uint8Array(nodes.size);
  for (const row of order) mask[row] = 1;
  const title = only ? only.name : `${nodes.name(below)} and below`;
  const count = `${counted(order.length)} of ${counted(nodes.size)} points`;
  return { order, mask, title, count, remark: only ? remarkOn(only, order, nodes) : "" };
}

/** Why a branch has fewer points than the subtree of its top, which is the first of its `rows`. */
function remarkOn({ coloring, name }, rows, nodes) {
  const isBranch = coloring.title === "branch" && nodes.hasParents;
  if (!isBranch || ![nodes.name(rows[0]), nodes.id(rows[0])].includes(name)) return "";
  const { size } = nodes.subtree(rows[0]);
  if (size <= rows.length) return "";
  return `Its subtree has ${counted(size)}, but a node with several parents is in one branch only.`;
}

// Words about one node: the tip under the pointer, and the panel of the selection.

import { byId, counted, element, isolated, note, refill } from "./text.js";

const FIRST_CHILDREN = 24;

/** Shows a node's name, class, depth and colouring beside it; hides the tip if `row` is null. */
export function showTip({ nodes, view, coloring, canvas }, row) {
  const tip = byId("tip");
  const halo = byId("halo");
  for (const part of [tip, halo]) part.hidden = row === null;
  canvas.classList.toggle("pointing", row !== null);
  if (row === null) return;
  const told = nodes.colorings.filter((one) => one.title === "depth" || one === nodes.kinds);
  tip.replaceChildren(isolated(nodes.name(row), "name"), facts(new Set([...told, coloring]), row));
  const { x, y } = view.pixelOf(row);
  Object.assign(halo.style, { left: `${x}px`, top: `${y}px` });
  const top = y - tip.offsetHeight - 12;
  tip.style.left = `${Math.max(0, Math.min(x + 12, view.width - tip.offsetWidth - 4))}px`;
  tip.style.top = `${top < 0 ? y + 16 : top}px`;
}

/** `below` is the top of the isolated subtree. */
export function showDetails({ nodes, selection }, { below }, app) {
  const panel = byId("details");
  if (!selection && panel.contains(document.activeElement)) byId("disk").focus();
  panel.hidden = !selection;
  byId("hint").hidden = Boolean(selection);
  if (!selection) return;
  const { row, path, otherParents, children, ties, neighbours, layoutRanks } = selection;
  const change = (changes) => app.change(changes);
  const small = (text) => text && isolated(text, "note");
  const listed = new Set([row, ...path, ...otherParents, ...children, ...neighbours]);
  const byName = Map.groupBy(listed, (one) => nodes.name(one));
  const link = (node, ...more) => {
    const name = nodes.name(node);
    const hasNamesake = byName.get(name).length > 1;
    const own = hasNamesake ? small(nodes.furtherId(node)) : "";
    const properties = { title: nodes.definition(node), onclick: () => app.select(node) };
    return element("button", properties, isolated(name), own, ...more);
  };
  const links = (rows) => rows.map((other) => link(other));
  const isUnlinked = (other) => nodes.network && !children.includes(other);
  const rank = (other, place) =>
    small(counted(layoutRanks[place]) + (isUnlinked(other) ? " · no edge" : ""));
  const kept = layoutRanks.filter((place) => place <= neighbours.length).length;
  const clear = {
    className: "clear",
    ariaLabel: "Clear the selection",
    onclick: () => change({ node: null }),
  };
  const synonyms = nodes.synonyms(row).join("; ");
  const related = nodes.related(row).join("; ");
  const nChildren = nodes.whole?.children[row] ?? children.length;
  const family = () => [
    nChildren ? subtreeButton(nodes, row, row === below, change) : "",
    group("path", "Path to the root", links(path)),
    group("parents", "Other parents", links(otherParents)),
    group(
      "children",
      `Children (${partOf(children.length, nChildren)})`,
      foldedLinks(children, links),
      nChildren,
    ),
  ];
  const weighed = (some) =>
    some.map(({ other, weight }) =>
      link(other, nodes.network.weights ? small(String(Number(weight.toPrecision(4)))) : ""),
    );
  const edges = (id, title, some) => {
    const count = `${counted(some.length)}${nodes.whole ? " in this sample" : ""}`;
    const words = `${title} (${count})${nodes.network.weights ? ", with weights" : ""}`;
    return group(id, words, foldedLinks(some, weighed));
  };
  const linked = () => {
    if (!nodes.network.isDirected) return [edges("children", "Linked nodes", ties)];
    const { true: out = [], false: into = [] } = Object.groupBy(ties, (tie) => tie.isOutgoing);
    return [edges("children", "Edges to", out), edges("sources", "Edges from", into)];
  };
  refill(
    panel,
    element("button", clear, "×"),
    element("h2", {}, isolated(nodes.name(row))),
    note(isolated(nodes.furtherId(row))),
    element("p", { id: "definition", dir: "auto" }, nodes.definition(row)),
    note(synonyms && "Synonyms: ", isolated(synonyms, "value")),
    note(related && "Related synonyms: ", isolated(related, "value")),
    facts(nodes.colorings, row),
    note(
      selection.contours && "The contours enclose 50% and 90% of its distribution. ",
      element("span", { id: "magnified" }),
    ),
    ...(nodes.network ? linked() : family()),
    group(
      "neighbours",
      "Nearest in the original space",
      neighbours.map((other, place) => link(other, rank(other, place))),
    ),
    note(
      `Each has its rank in this layout${nodes.whole ? " of the sample" : ""}, which keeps ` +
        `${kept} of the ${neighbours.length}.`,
    ),
  );
}

function subtreeButton(nodes, row, isPressed, change) {
  const { size } = nodes.subtree(row);
  const count = partOf(size, 1 + (nodes.whole?.descendants?.[row] ?? size - 1));
  const onclick = () => change({ only: null, below: isPressed ? null : row });
  const button = element("button", { id: "subtree", onclick }, `Isolate its subtree (${count})`);
  button.setAttribute("aria-pressed", isPressed);
  return button;
}

function partOf(shown, all) {
  return counted(all) + (shown < all ? `, with ${counted(shown)} in this sample` : "");
}

function facts(colorings, row) {
  const fact = ({ title, meaning, values }) =>
    element("span", { title: meaning }, isolated(title), " ", isolated(values[row], "value"));
  const known = [...colorings].filter(({ values }) => values[row]);
  return element("p", { className: "facts" }, ...known.map(fact));
}

function group(id, title, buttons, count = buttons.length) {
  if (!count) return "";
  const list = element("div", { className: "links" }, ...buttons);
  return element("section", { id, tabIndex: -1 }, element("h3", {}, title), list);
}

/** Links to the first rows, and a button that brings more. */
function foldedLinks(rows, links, count = FIRST_CHILDREN) {
  if (rows.length <= count + 1) return links(rows);
  const onclick = () => {
    const rest = foldedLinks(rows.slice(count), links, 1000);
    more.replaceWith(...rest);
    rest[0].focus();
  };
  const more = element(
    "button",
    { className: "more", onclick },
    `${counted(rows.length - count)} more`,
  );
  return [...links(rows.slice(0, count)), more];
}

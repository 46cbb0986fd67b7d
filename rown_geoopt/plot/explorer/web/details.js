// Words about one node: the tip under the pointer, and the panel of the selection.

import { byId, counted, element, isolated } from "./text.js";

const FIRST_CHILDREN = 24;

/** Shows a node's name, depth and colouring beside it; hides the tip if `row` is null. */
export function showTip({ nodes, view, coloring, canvas }, row) {
  const tip = byId("tip");
  const halo = byId("halo");
  for (const part of [tip, halo]) part.hidden = row === null;
  canvas.classList.toggle("pointing", row !== null);
  if (row === null) return;
  const titles = new Set(["depth", coloring.title]);
  tip.replaceChildren(isolated(nodes.name(row), "name"), facts(nodes, row, [...titles]));
  const [x, y] = [view.xs[row], view.ys[row]];
  Object.assign(halo.style, { left: `${x}px`, top: `${y}px` });
  const top = y - tip.offsetHeight - 12;
  tip.style.left = `${Math.max(0, Math.min(x + 12, view.width - tip.offsetWidth - 4))}px`;
  tip.style.top = `${top < 0 ? y + 16 : top}px`;
}

export function showDetails(nodes, selection, select) {
  const panel = byId("details");
  if (panel.contains(document.activeElement)) byId("disk").focus();
  panel.hidden = !selection;
  byId("hint").hidden = Boolean(selection);
  if (!selection) return;
  const { row, path, otherParents, children, neighbours, layoutRanks } = selection;
  const link = (other, ...more) =>
    element("button", { onclick: () => select(other) }, isolated(nodes.name(other)), ...more);
  const links = (rows) => rows.map((other) => link(other));
  const rank = (place) => element("span", { className: "note" }, counted(layoutRanks[place]));
  const kept = layoutRanks.filter((place) => place <= neighbours.length).length;
  const clear = {
    className: "clear",
    ariaLabel: "Clear the selection",
    onclick: () => select(null),
  };
  const titles = nodes.colorings.map(({ title }) => title);
  panel.replaceChildren(
    element("button", clear, "×"),
    element("h2", {}, isolated(nodes.name(row))),
    element("p", { className: "note" }, isolated(nodes.id(row))),
    facts(nodes, row, titles),
    selection.contours.length ? note("The contours enclose 50% and 90% of its density.") : "",
    group("path", "Path to the root", links(path)),
    group("parents", "Other parents", links(otherParents)),
    group("children", `Children (${counted(children.length)})`, foldedLinks(children, links)),
    group(
      "neighbours",
      "True neighbours",
      neighbours.map((other, place) => link(other, rank(place))),
      note(
        `The nearest in the original space, with their ranks in this layout. It keeps ${kept} ` +
          `of ${neighbours.length}.`,
      ),
    ),
  );
  panel.parentElement.scrollTop = 0;
}

function facts(nodes, row, titles) {
  const known = titles.filter((title) => nodes.value(title, row));
  const fact = (title) =>
    element("span", {}, isolated(title), " ", isolated(nodes.value(title, row), "value"));
  return element("p", { className: "facts" }, ...known.map(fact));
}

function note(text) {
  return element("p", { className: "note" }, text);
}

function group(id, title, buttons, after = "") {
  if (!buttons.length) return "";
  const list = element("div", { className: "links" }, ...buttons);
  return element("section", { id }, element("h3", {}, title), list, after);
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

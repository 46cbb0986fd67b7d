// The card that shows one suggestion, with its choices.

import { asProbability, counted, element, isolated, note } from "./text.js";

/** `choose` is called with one of the suggestion's choices. */
export function cardOf(suggestion, count, choose) {
  const { nodes, kind, title, name, row, score, text, doubted, twins } = suggestion;
  const rank = `${title} of ${counted(count)} · ${kind}`;
  const options = suggestion.choices.map((one, place) => {
    const radio = { type: "radio", name: "candidate", id: `candidate-${place}` };
    const state = { checked: one === suggestion.chosen, onchange: () => choose(one) };
    const parts = described(nodes, one, one.isTwin || !suggestion.asksForParent);
    const input = element("input", { ...radio, ...state });
    return element("label", { className: "candidate" }, input, ...parts);
  });
  const heading = (className, words) => element("h3", { className }, words);
  const warning = warningOf(suggestion);
  return [
    note(score === null ? rank : `${rank} · score ${score.toFixed(2)}`),
    element("p", {}, isolated(name, "name"), " ", isolated(nodes.furtherId(row), "note")),
    element("p", { dir: "auto" }, text === name ? "" : text),
    warning && element("p", { className: "warning" }, warning),
    twins.length && heading("twin", "It exists already; add nothing"),
    ...options.slice(0, twins.length),
    doubted && heading("doubted", "Doubted parent"),
    doubted && element("p", { className: "candidate" }, ...described(nodes, doubted)),
    heading("suggested", twins.length ? "Or it is another thing, below" : suggestion.question),
    ...options.slice(twins.length),
  ].filter(Boolean);
}

/** What the user should know before accepting. */
function warningOf({ nodes, kind, status, choices, chosen }) {
  if (status === "fits nowhere") return "It fits nowhere: none of these parents is likely.";
  if (kind === "shared definition")
    return "Accepting only notes this, and merges nothing. Reword one of them in your file.";
  if (kind !== "duplicate") return "";
  const other = choices.find((one) => one !== chosen);
  const [kept, lost] = [chosen, other].map(({ row }) => nodes.definition(row));
  return kept && lost && kept !== lost ? "Accepting drops the other one's definition." : "";
}

/** With `isInFull`, also the node's parent and its definition, which tell namesakes apart. */
function described(nodes, { row, chance }, isInFull) {
  const title = nodes.definition(row);
  const names = [isolated(nodes.name(row)), " ", isolated(nodes.furtherId(row), "note")];
  const [parent] = nodes.pathAbove(row).map((up) => isolated(nodes.name(up)));
  const more = isInFull ? [note("in ", parent), note(title)] : [];
  const probability = element("span", { title: "probability" }, asProbability(chance));
  return [element("span", { title }, ...names, ...more), probability];
}

// Users' text, as text: on the canvas and in the document.

export const FONT = 'system-ui, -apple-system, "Segoe UI", Roboto, sans-serif';
const LONGEST = 32;

/** On one line, cut if it is long, and in its own direction of writing. */
export function forCanvas(text) {
  const letters = [...text.trim().replace(/\s+/g, " ")];
  const kept = letters.length > LONGEST ? [...letters.slice(0, LONGEST - 1), "…"] : letters;
  return inOwnDirection(kept.join(""));
}

/** Whole, as lines of at most `width` pixels in the context's font. */
export function wrapped(context, text, width) {
  const fits = (line) => context.measureText(line.trim()).width <= width;
  const words = text
    .trim()
    .replace(/\s+/g, " ")
    .split(/(?<= )/);
  const lines = [""];
  for (const part of words.flatMap((word) => (fits(word) ? word : [...word]))) {
    if (!fits(lines.at(-1) + part)) lines.push("");
    lines[lines.length - 1] += part;
  }
  return lines.map((line) => inOwnDirection(line.trim()));
}

function inOwnDirection(text) {
  return `\u2068${text}\u2069`;
}

/** A new element. Strings among its children are never read as markup. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Text whose direction of writing does not disturb what is around it. */
export function isolated(text, className = "") {
  return element("bdi", { className }, text);
}

/** A paragraph of small print, or nothing if it would be empty. */
export function note(...parts) {
  return parts.every(Boolean) ? element("p", { className: "note" }, ...parts) : "";
}

/** Replaces a container's content. If it had the focus, the part with the same id gets it. */
export function refill(container, ...children) {
  const focused = container.querySelector(":focus");
  const preventScroll = !focused?.matches(":focus-visible");
  const id = focused?.closest("[id]").id;
  container.replaceChildren(...children);
  if (!focused) return;
  const same = container.querySelector(`#${id}`);
  (same?.querySelector("button") ?? same ?? container).focus({ preventScroll });
}

export function download(name, href) {
  element("a", { href, download: name }).click();
}

export function byId(id) {
  return document.getElementById(id);
}

export function asProbability(chance) {
  if (chance === null) return "";
  return chance < 0.005 ? "<0.01" : chance.toFixed(2);
}

export function counted(number) {
  return number.toLocaleString("en");
}

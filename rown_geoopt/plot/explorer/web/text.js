// Users' text, as text: on the canvas and in the document.

export const FONT = 'system-ui, -apple-system, "Segoe UI", Roboto, sans-serif';
const LONGEST = 32;

/** On one line, cut if it is long, and in its own direction of writing. */
export function forCanvas(text) {
  const letters = [...text.trim().replace(/\s+/g, " ")];
  const kept = letters.length > LONGEST ? [...letters.slice(0, LONGEST - 1), "…"] : letters;
  return `\u2068${kept.join("")}\u2069`;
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

export function byId(id) {
  return document.getElementById(id);
}

export function counted(number) {
  return number.toLocaleString("en");
}

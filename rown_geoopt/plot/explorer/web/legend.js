// The key to the colours, in the document.

import { byId, element, isolated, refill } from "./text.js";

/** `classes` are those of all colourings, and `only` is the isolated one. */
export function showLegend(coloring, classes, only, isolate) {
  const entry = (one) => {
    const onclick = () => isolate(one === only ? null : one);
    const properties = {
      id: `class-${one.shade}`,
      className: "class",
      title: "Isolate these",
      onclick,
    };
    const dot = swatch("swatch", coloring.palette[one.shade]);
    const button = element("button", properties, dot, isolated(one.name));
    button.setAttribute("aria-pressed", one === only);
    return element("li", {}, button);
  };
  const own = classes.filter((one) => one.coloring === coloring);
  refill(byId("legend"), ...(coloring.ramp ? [bar(coloring)] : own.map(entry)));
  byId("meaning").textContent = explanationOf(coloring);
}

/** What the colours stand for, if their title does not say it all. */
export function explanationOf({ title, meaning, isLogarithmic }) {
  const scale = isLogarithmic ? ", on a logarithmic scale" : "";
  return meaning || scale ? `${title}${meaning && `: ${meaning}`}${scale}` : "";
}

function bar({ ramp, ticks }) {
  const numbers = ticks.map(([share, text]) => {
    const tick = element("span", { className: "tick" }, text);
    tick.style.left = `${100 * share}%`;
    return tick;
  });
  const colors = swatch("ramp", ramp[1] ? `linear-gradient(to right, ${ramp})` : ramp[0]);
  return element("li", { className: "bar" }, colors, ...numbers);
}

function swatch(className, background) {
  const made = element("span", { className });
  made.style.background = background;
  return made;
}

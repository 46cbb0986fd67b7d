// What the page shows, in its address: #node=dog.n.01&layout=HoroPCA&color=depth.

import { folded } from "./finder.js";

/** A field for one of some things with titles. */
export function choiceField(choices, usual = null) {
  const plain = (text) => folded(text).replaceAll(" ", "");
  const read = (text) =>
    choices.find(({ title }) => title === text) ??
    choices.find(({ title }) => plain(title) === plain(text));
  return { usual, read, write: ({ title }) => title };
}

export function nodeField(nodes, finder) {
  return { usual: null, read: (text) => finder.only(text), write: (row) => nodes.key(row) };
}

/** A field for a place that was reached by hand: the middle's coordinates, the zoom and the turn. */
export function placeField() {
  const read = (text) => {
    const [x, y, zoom, turn] = text.split(",").map(Number);
    return [x, y, zoom, turn].every(Number.isFinite) ? { x, y, zoom, turn } : undefined;
  };
  const short = (number) => Number(number.toPrecision(6));
  return {
    usual: null,
    read,
    write: ({ x, y, zoom, turn }) => `${[x, y, short(zoom), short(turn)]}`,
  };
}

export class Address {
  /** Each of `fields` reads and writes one value of a state, and has a usual one. */
  constructor(fields) {
    this.fields = Object.entries(fields);
  }

  /** The state, and by field the texts that stand for nothing on this page. */
  read() {
    const given = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
    const [state, unknown] = [{}, {}];
    for (const [name, { usual, read }] of this.fields) {
      const text = given.get(name);
      // A plus is itself in a typed address, and a space in one from a form.
      const value = text ? (read(text) ?? read(text.replaceAll("+", " "))) : usual;
      state[name] = value ?? usual;
      if (value === undefined) unknown[name] = text;
    }
    return { state, unknown };
  }

  /** Adds a step to the history, or amends the last. A notebook's frame has no address. */
  write(state, isNewStep) {
    const encoded = (text) =>
      encodeURIComponent(text.toWellFormed()).replace(/%3A|%2C/g, decodeURIComponent);
    const parts = this.fields
      .filter(([name, { usual }]) => state[name] !== usual)
      .map(([name, { write }]) => `${name}=${encoded(write(state[name]))}`);
    const url = new URL(location.href);
    url.hash = parts.join("&");
    if (url.hash === location.hash || url.protocol === "about:") return;
    history[isNewStep ? "pushState" : "replaceState"](null, "", url);
  }
}

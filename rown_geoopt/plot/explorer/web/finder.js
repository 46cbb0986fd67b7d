// Finds nodes by their names, synonyms and ids.

/** Without case or accents, and with one space for whatever joins words. Lines stay apart. */
export function folded(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/(?:[^\S\n]|[\p{Pd}_:])+/gu, " ")
    .replace(/^ | $/gm, "");
}

/** For texts with each name on a line: a test for any match, and those of the best kinds. */
function patternsOf(query) {
  const letters = [...folded(query)].map((letter) => letter.replace(/[$()*+.?[\\\]^{|}]/, "\\$&"));
  const loose = letters.filter((letter) => letter !== " ").join(" ?");
  const kinds = [`^\n${loose}\n`, `\n${loose}\n`, `^\n${loose}`, `\n${loose}`, ` ${loose}`, ""];
  return [`[ \n]${loose}|${letters.join("")}`, ...kinds].map((source) => new RegExp(source));
}

function asLines(texts) {
  return folded(`\n${texts.join("\n")}\n`);
}

export class Finder {
  constructor(nodes) {
    this.nodes = nodes;
    this.texts = null;
  }

  /**
   * Lists of rows, each by importance: with this whole name, with this whole alias, with a name, an
   * alias or a word that begins so, and with any such part. A space may be missing, or spare.
   */
  groups(query) {
    const { nodes } = this;
    this.texts ??= Array.from(nodes.order, (row) =>
      asLines([nodes.name(row).replaceAll("\n", " "), ...nodes.aliases(row)]),
    );
    const [any, ...kinds] = patternsOf(query);
    const groups = kinds.map(() => []);
    for (const [rank, text] of folded(query) ? this.texts.entries() : []) {
      if (any.test(text))
        groups[kinds.findIndex((kind) => kind.test(text))].push(nodes.order[rank]);
    }
    return groups;
  }

  /** The row with this key, or else the only one that goes by this text. */
  only(text) {
    const row = this.nodes.withKey(text);
    if (row !== undefined) return row;
    const found = this.groups(text)
      .slice(0, 2)
      .find((rows) => rows.length);
    return found?.length === 1 ? found[0] : undefined;
  }

  /** The alias by which a row matches best, if that is not its name. */
  reason(row, query) {
    const [any, whole, , start] = patternsOf(query);
    const texts = [this.nodes.name(row), ...this.nodes.aliases(row)];
    const places = [whole, start, any].map((kind) =>
      texts.findIndex((t) => kind.test(asLines([t]))),
    );
    const place = places.find((one) => one >= 0);
    return place ? texts[place] : "";
  }
}

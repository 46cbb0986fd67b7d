// Finds nodes by their names, synonyms and ids, and by those of their ancestors.

const MOST_SPLIT_WORDS = 6;
const N_WHOLE = 4; // of the kinds of match, those in which the query is a whole name or alias

/** Without case, accents or apostrophes, and with one space for whatever joins words. */
export function folded(text) {
  return text
    .replace(/['`´ʼ‘’′]/g, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/(?:[^\S\n]|[\p{Pd}_:.,"“”])+/gu, " ")
    .replace(/^ | $/gm, "");
}

/**
 * For texts as `asLines` gives them: a test for any match, and one for each kind, the best first.
 * The query is the name, is an alias, is either but for its spaces, is a related synonym, or begins
 * the name, an alias or a word. The last kind is any other part.
 */
function patternsOf(query) {
  const letters = [...folded(query)].map((letter) => letter.replace(/[$()*+.?[\\\]^{|}]/, "\\$&"));
  const strict = letters.join("");
  const loose = letters.filter((letter) => letter !== " ").join(" ?");
  const wholes = [strict, loose].flatMap((text) => [`^\n${text}\n`, `\n${text}\n`]);
  const kinds = [...wholes, `\t${loose}\n`, `^\n${loose}`, `\n${loose}`, `[ \t]${loose}`, ""];
  return [`\\s${loose}|${strict}`, ...kinds].map((source) => new RegExp(source));
}

/** Each text on a line. Those that are only related to the node begin with a tab. */
function asLines(texts, related = []) {
  return folded(`\n${texts.join("\n")}\n`) + related.map((text) => `\t${folded(text)}\n`).join("");
}

/** The ways to read a query as a path that ends in the node: "tool > saw", or "saw in tool". */
function pathsOf(query) {
  if (/[>›]/.test(query)) return [query.split(/[>›]/)];
  if (query.includes("/")) return [query.split("/")];
  if (/ in |‹/.test(query)) return [query.split(/ in |‹/).reverse()];
  const words = query.trim().split(/\s+/);
  return words.slice(1, words.length > MOST_SPLIT_WORDS ? 0 : undefined).flatMap((_, place) => {
    const halves = [words.slice(0, place + 1), words.slice(place + 1)].map((h) => h.join(" "));
    return [halves, halves.toReversed()];
  });
}

export class Finder {
  constructor(nodes) {
    this.nodes = nodes;
    this.texts = null;
  }

  /** The rows that match, the best first, and by row the part of the query that each matches. */
  find(query) {
    const found = new Map();
    const add = (rows, text) => {
      for (const row of rows) if (!found.has(row)) found.set(row, text);
    };
    const groups = this.groups(query);
    add(groups.slice(0, 1 + N_WHOLE).flat(), query);
    const isPath = /[>›‹]/.test(query) || !groups.some((rows) => rows.length);
    for (const path of isPath ? pathsOf(query) : []) add(this.along(path), path.at(-1));
    add(groups.flat(), query);
    return found;
  }

  /** The rows that match the last text, below one that matches the text before, and so on. */
  along(path) {
    const { nodes } = this;
    let rows = null;
    for (const text of path.slice(folded(path[0]) ? 0 : 1)) {
      const scope = rows && nodes.subtree(rows.flatMap((row) => nodes.children(row)));
      const matches = folded(text) ? this.groups(text).flat() : [...nodes.order];
      rows = scope ? matches.filter((row) => scope.has(row)) : matches;
    }
    return rows;
  }

  /** Lists of rows, each by importance: those with just this name, and then each kind of match. */
  groups(query) {
    const { nodes } = this;
    this.texts ??= Array.from(nodes.order, (row) =>
      asLines([nodes.name(row).replaceAll("\n", " "), ...nodes.aliases(row)], nodes.related(row)),
    );
    const [any, ...kinds] = patternsOf(query);
    const [typed, hasLetters] = [query.trim(), folded(query) !== ""];
    const [exact, ...groups] = [null, ...kinds].map(() => []);
    for (const [rank, text] of this.texts.entries()) {
      const row = nodes.order[rank];
      if (nodes.name(row) === typed || nodes.words?.ids[row] === typed) exact.push(row);
      else if (hasLetters && any.test(text))
        groups[kinds.findIndex((kind) => kind.test(text))].push(row);
    }
    return [exact, ...groups];
  }

  /** The row with this key, or else the only one that goes by this text. */
  only(text) {
    const row = this.nodes.withKey(text);
    if (row !== undefined) return row;
    const found = this.groups(text)
      .slice(0, 1 + N_WHOLE)
      .find((rows) => rows.length);
    return found?.length === 1 ? found[0] : undefined;
  }

  /** The alias or the related synonym by which a row matches best, if that is not its name. */
  reason(row, query) {
    const { nodes } = this;
    const texts = [nodes.name(row), ...nodes.aliases(row), ...nodes.related(row)];
    const [any, ...kinds] = patternsOf(query);
    const places = [...kinds.slice(0, -1), any].map((kind) =>
      texts.findIndex((text) => kind.test(asLines([text]))),
    );
    const place = places.find((one) => one >= 0);
    return place ? texts[place] : "";
  }
}

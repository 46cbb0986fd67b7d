// The marks as CSV, which placement/review/reading.py reads.

const ROLES = ["node", "suggested", "doubted"].flatMap((role) => [role, `${role}_label`]);
const OF_TERMS = ["definition", "synonyms", "differs_from"];
const HEADER = ["mark", "finding", ...ROLES, ...OF_TERMS, "present_parents"];

export function sheetOf(suggestions) {
  const rows = [HEADER, ...suggestions.filter(({ mark }) => mark).map(cellsOf)];
  // Without the mark of its encoding, Excel would garble the names.
  return `\ufeff${rows.map((cells) => `${cells.map(asText)}\r\n`).join("")}`;
}

/** Of duplicates, the node is the one to give up. */
function cellsOf(suggestion) {
  const { nodes, mark, kind, isNew, term, row, candidates, chosen, doubted } = suggestion;
  const { text, synonyms, namesakes, presentParents } = suggestion;
  const named = (one) => (one === undefined ? ["", ""] : [nodes.id(one), nodes.name(one)]);
  const others = chosen.isTwin ? [] : namesakes.map((one) => nodes.id(one));
  return [
    mark,
    chosen.isTwin ? "existing term" : kind,
    ...(isNew ? [term, ""] : named(chosen.row === row ? candidates[0].row : row)),
    ...named(chosen.row),
    ...named(doubted?.row),
    ...(isNew ? [text, synonyms.join(" | "), others.join(" | ")] : ["", "", ""]),
    presentParents,
  ];
}

/** As in io/sheets.py: in quotes, and with an apostrophe before what could be a formula. */
function asText(cell) {
  return `"${cell.replace(/^(?=['\t\r]|\s*[=+@-])/, "'").replaceAll('"', '""')}"`;
}

// The marks as CSV, which io/reviews.py reads.

const ROLES = ["node", "suggested", "doubted"].flatMap((role) => [role, `${role}_label`]);
const HEADER = ["mark", "finding", ...ROLES, "definition", "synonyms"];

export function sheetOf(suggestions) {
  const rows = [HEADER, ...suggestions.filter(({ mark }) => mark).map(cellsOf)];
  // Without the mark of its encoding, Excel would garble the names.
  return `\ufeff${rows.map((cells) => `${cells.map(asText)}\r\n`).join("")}`;
}

/** Of duplicates, the node is the one to give up. */
function cellsOf({ nodes, mark, kind, isNew, node, row, links, chosen, doubted, text, synonyms }) {
  const named = (one) => (one === undefined ? ["", ""] : [nodes.id(one), nodes.name(one)]);
  const subject = isNew ? [node, node] : named(chosen.row === row ? links[0].row : row);
  const words = isNew ? [text, synonyms] : ["", ""];
  return [mark, kind, ...subject, ...named(chosen.row), ...named(doubted?.row), ...words];
}

/** As in io/sheets.py: in quotes, and with an apostrophe before what could be a formula. */
function asText(cell) {
  return `"${cell.replace(/^(?=['\t\r]|\s*[=+@-])/, "'").replaceAll('"', '""')}"`;
}

export const code = (text) => `\`${text}\``;

export const listed = (items, type = 'conjunction') => new Intl.ListFormat('en-GB', { type }).format(items);

export function table(headings, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [headings, headings.map(() => '---'), ...rows].map(line).join('\n');
}

/** Groups the items by name, in the order in which they come, and writes each group. */
export function blocksOf(items, nameOf, write) {
  const names = new Set(items.map(nameOf));
  return Object.fromEntries(
    [...names].map((name) => [name, write(items.filter((item) => nameOf(item) === name))]),
  );
}

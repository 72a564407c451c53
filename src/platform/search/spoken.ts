// A caller says more than the record holds, as in "pedido nº 260.090.003", or less: a CNPJ without its first zero.

/** Words that only say what kind of number follows. */
const LABELS = [
  'pedido|ped|compra|pagamento|venda|requisi[cç][aã]o|autoriza[cç][aã]o|c[oó]digo|c[oó]d|n[uú]mero|n[uú]m|nro|nr|n\\.?[º°o]|n',
  'order|purchase|payment|request|authorization|code|number|id|cpf|cnpj|tid|nsu',
  'o|a|d[aeo]|meu|minha|my|the',
].join('|');

const LABEL = new RegExp(
  `(?<=^|[\\s#])(?:(?:${LABELS})[\\s.:#]+|(?:pedido|compra|n\\.?[º°])(?=\\d))+|#`,
  'giu',
);

/** "pedido nº 260.090.003" gives "260.090.003". */
export function withoutLabels(search: string): string {
  return search.replace(LABEL, '').trim();
}

/** The id that a search may be as a whole: "pedido nº 260.090.003" gives "260090003". */
export function idIn(search: string): string {
  const id = withoutLabels(search);
  return /^[\d\s.,/-]+$/.test(id) ? id.replace(/\D/g, '') : id;
}

/** A spreadsheet drops a tax number's first zeros, before the caller reads it or before it reached Vigia. */
export function withOtherZeros(word: string): string[] {
  if (!/^\d{7,14}$/.test(word)) return [];
  const others = [
    `0${word}`,
    word.padStart(11, '0'),
    word.padStart(14, '0'),
    word.replace(/^0+(?=\d{9})/, ''),
  ];
  return others.filter((other) => other !== word && other.length <= 14);
}

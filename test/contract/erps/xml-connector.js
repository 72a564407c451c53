// For the stand-in beside it.

const ESCAPES = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&apos;' };
const KINDS = { ok: 'inserted', recusado: 'rejected', negado: 'turned-away' };

const field = (name, text) =>
  `<${name}>${(text ?? '').replace(/[&<>"']/g, (found) => ESCAPES[found])}</${name}>`;

const textsOf = (xml, name) =>
  [...xml.matchAll(new RegExp(`<${name}>([^<]*)</${name}>`, 'g'))].map(([, text]) =>
    text.replace(/&\w+;/g, (entity) => Object.keys(ESCAPES).find((key) => ESCAPES[key] === entity) ?? entity),
  );

function read({ status, text }) {
  const [verdict] = textsOf(text, 'status');
  // An answer cut short would read as a list with no ids, which means absence.
  if (status !== 200 || !text.endsWith('</resposta>')) throw new Error(`HTTP ${status}: ${text}`);
  return { verdict, ids: textsOf(text, 'id'), words: textsOf(text, 'mensagem')[0] };
}

/** @type {import('vigia/connector').ConnectorFactory} */
export default function xml({ env, call }) {
  const requestFor = (root, ...fields) => ({
    method: 'POST',
    url: env.ERP_URL,
    headers: { 'content-type': 'application/xml; charset=utf-8' },
    body: `<?xml version="1.0" encoding="UTF-8"?><${root}>${field('senha', env.XML_SENHA)}${fields.join('')}</${root}>`,
  });

  return {
    async prepare({ code, customer, items }) {
      const lines = items.map(({ sku, name }) => `<item>${field('sku', sku)}${field('nome', name)}</item>`);
      return {
        request: requestFor('incluir', field('codigo', code), field('cliente', customer.name), ...lines),
      };
    },

    readInsert(answer) {
      const { verdict, ids, words } = read(answer);
      return { kind: KINDS[verdict] ?? 'unknown', erpId: ids[0], words };
    },

    async lookUp(code) {
      const { verdict, ids, words } = read(await call(requestFor('consultar', field('codigo', code))));
      if (verdict !== 'ok') throw new Error(words);
      return ids.length > 0 ? { kind: 'found', erpId: ids[0], copies: ids.length } : { kind: 'not-found' };
    },
  };
}

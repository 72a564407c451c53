import { replying } from '../../../sandbox/server.ts';
import { AWKWARD, openBooks, startStandIn } from './stand-in.ts';

const ENTITIES = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
const TOKEN = /<(\/?)(\w+)>|&(amp|lt|gt|quot|apos);|&#(\d+);|([^<&]+)|(.)/gs;

/** Reads elements and text, and gives nothing for a document that is not well formed. */
function parse(xml) {
  const open = [{ children: [], text: '' }];
  for (const [, closing, name, entity, point, text, stray] of xml
    .replace(/^<\?xml.*?\?>/, '')
    .matchAll(TOKEN)) {
    const parent = open.at(-1);
    if (stray || (closing && open.pop().name !== name)) return undefined;
    if (!name) parent.text += text ?? ENTITIES[entity] ?? String.fromCodePoint(Number(point));
    else if (!closing) {
      open.push({ name, children: [], text: '' });
      parent.children.push(open.at(-1));
    }
  }
  return open.length === 1 ? open[0].children[0] : undefined;
}

const all = (element, name) => element.children.filter((child) => child.name === name);
const textOf = (element, name) => all(element, name)[0]?.text;

const reply = (status, inner) => ({
  status: 200,
  headers: { 'content-type': 'application/xml; charset=utf-8' },
  body: `<resposta><status>${status}</status>${inner}</resposta>`,
});
const failure = (status, words) =>
  reply(status, `<mensagem>${words.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</mensagem>`);
const idsOf = (entries) => reply('ok', entries.map(({ id }) => `<id>${id}</id>`).join(''));

/** No one ERP's style: XML both ways, with the password in the body and the verdict inside HTTP 200. */
export function startXml() {
  const books = openBooks();
  const login = { XML_SENHA: books.newSecret(AWKWARD) };

  return startStandIn(books, './xml-connector.js', login, ({ headers, body }) => {
    if (!headers['content-type']?.includes('xml')) return replying(415);
    const root = parse(body);
    if (!root) return { act: () => failure('recusado', 'XML malformado') };
    const [password, code] = [textOf(root, 'senha'), textOf(root, 'codigo')];
    if (password !== login.XML_SENHA) return { act: () => failure('negado', `Senha inválida: ${password}`) };
    if (root.name === 'consultar') return books.lookingUp(code, idsOf);

    const items = all(root, 'item').map((item) => ({ sku: textOf(item, 'sku'), name: textOf(item, 'nome') }));
    return books.inserting(
      code,
      { customer: { name: textOf(root, 'cliente') }, items },
      { refuse: (words) => failure('recusado', words), accept: (entry) => idsOf([entry]) },
    );
  });
}

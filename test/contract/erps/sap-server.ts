import { replying } from '../../../sandbox/server.ts';
import { AWKWARD, openBooks, startStandIn } from './stand-in.ts';

export const sapError = (status, code, value) => ({ status, body: { error: { code, message: { value } } } });

/** SAP Business One's style: a login that gives two cookies, which expire. */
export async function startSap() {
  const books = openBooks();
  const login = { SAP_COMPANY: 'SOLAR', ERP_USER: 'manager', ERP_PASSWORD: books.newSecret(AWKWARD) };
  const sessions = new Set();

  function logIn({ CompanyDB, UserName, Password }) {
    if (CompanyDB !== login.SAP_COMPANY || UserName !== login.ERP_USER || Password !== login.ERP_PASSWORD) {
      return sapError(401, 100_000_027, `No login for ${UserName} with ${Password}`);
    }
    const session = books.newSecret();
    sessions.add(session);
    const cookies = [`B1SESSION=${session}; Path=/b1s; HttpOnly`, 'ROUTEID=.node1; Path=/b1s'];
    return { status: 200, body: { SessionId: session }, headers: { 'set-cookie': cookies } };
  }

  const standIn = await startStandIn(books, './sap-connector.js', login, ({ method, url, headers, body }) => {
    if (url.pathname === '/b1s/v1/Login') return { act: () => logIn(JSON.parse(body)) };
    const cookies = Object.fromEntries((headers.cookie ?? '').split('; ').map((pair) => pair.split('=')));
    if (!sessions.has(cookies.B1SESSION) || !cookies.ROUTEID) {
      return { act: () => sapError(401, 301, `Session ${cookies.B1SESSION} has ended`) };
    }
    if (url.pathname !== '/b1s/v1/Orders') return replying(404);
    if (method === 'GET') {
      const [, code] = /^NumAtCard eq '(.*)'$/.exec(url.searchParams.get('$filter'));
      return books.lookingUp(code, (entries) => ({
        status: 200,
        body: { value: entries.map(({ id }) => ({ DocEntry: id })) },
      }));
    }

    const { NumAtCard, CardName, DocumentLines } = JSON.parse(body);
    const items = DocumentLines.map((line) => ({ sku: line.ItemCode, name: line.ItemDescription }));
    return books.inserting(
      NumAtCard,
      { customer: { name: CardName }, items },
      {
        refuse: (words) => sapError(400, -10, words),
        accept: ({ id }) => ({ status: 201, body: { DocEntry: id } }),
      },
    );
  });
  return { ...standIn, expireSessions: () => sessions.clear() };
}

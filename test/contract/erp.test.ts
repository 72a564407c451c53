import { afterAll, describe, expect, test } from 'vitest';
import { UNKNOWN_SKU } from '../../sandbox/erp.ts';
import { newRequestId } from '../../src/calls/request-id.ts';
import { newCode } from '../support/fixtures.ts';
import { FULL } from '../support/observations.ts';
import { saying } from '../support/saying.ts';
import { startOauthErp } from './erps/oauth-server.ts';
import { sapError, startSap } from './erps/sap-server.ts';
import { startTiny, tinyError } from './erps/tiny-server.ts';
import { startXml } from './erps/xml-server.ts';
import { NO_ANSWERS, wired } from './support.ts';

// Each style has a stand-in that refuses `UNKNOWN_SKU`, and that takes faults on inserts and lookups.
// The default contract's is the sandbox's own. `key` names the setting that holds the login's secret.
const STYLES = {
  contract: { key: 'ERP_TOKEN' },
  tiny: { start: startTiny, key: 'ERP_TOKEN', hasIds: true, countsCopies: true },
  oauth: { start: startOauthErp, key: 'ERP_CLIENT_SECRET', hasIds: true, countsCopies: true },
  sap: { start: startSap, key: 'ERP_PASSWORD', hasIds: true, countsCopies: true },
  xml: { start: startXml, key: 'XML_SENHA', hasIds: true, countsCopies: true },
};

const stylesThat = (ability) => Object.keys(STYLES).filter((name) => STYLES[name][ability]);

const WRONG_KEY = 'a-wrong-key-4f9c2e71';

async function connect(name, { onTestFinished }, settings) {
  const own = await STYLES[name].start?.();
  if (own) onTestFinished(own.stop);
  const { world, systems, call } = await wired({ onTestFinished }, { ...own?.settings, ...settings });
  // Each has one process and one order at a time. connector-tools.test.ts has the real store and lock.
  const values = new Map();
  systems.erp.share?.({
    get: async (key) => values.get(key),
    set: async (key, value) => void values.set(key, value),
    lock: async () => ({ renew: async () => true, release: async () => {} }),
  });
  return {
    erp: systems.erp,
    call,
    standIn: own ?? { ...world.erp, customers: [], secrets: [world.erp.token] },
  };
}

const kept = {};
const endings = [];
afterAll(() => Promise.all(endings.map((end) => end())));

/** With a connector and a stand-in of its own. */
const open = async (name, context, settings) => newOrderAt(await connect(name, context, settings));

/** A connector's thread is slow to start, so tests that need no new customer or session take turns with one. */
async function reopen(name) {
  kept[name] ??= await connect(name, { onTestFinished: (end) => endings.push(end) });
  const { standIn } = kept[name];
  for (const faults of [standIn.inserts, standIn.lookups]) faults.always();
  await standIn.start();
  return newOrderAt(kept[name]);
}

function newOrderAt({ erp, call, standIn }) {
  const code = newCode();
  const { name: _, removed: __, ...content } = FULL;

  const prepare = (fields, preview = false) =>
    erp.prepare(call, { ...content, code, createdAt: null, pied: null, ...fields }, { preview });
  const send = async (prepared) => erp.readInsert(await call(prepared.request(newRequestId())));
  return {
    standIn,
    code,
    prepare,
    send,
    async insert(fields) {
      const prepared = await prepare(fields);
      return prepared.kind === 'ready' ? send(prepared) : prepared;
    },
    lookUp: (other = code) => erp.lookUp(call, other),
  };
}

const secretsIn = (value, secrets) => secrets.filter((secret) => JSON.stringify(value).includes(secret));

describe.for(Object.keys(STYLES))('the ERP "%s"', (name) => {
  test('inserts nothing by preparing, and finds an order once it is inserted, and no other', async () => {
    const { standIn, code, prepare, insert, lookUp } = await reopen(name);
    await prepare();
    expect([(await lookUp()).kind, (await insert()).kind]).toEqual(['not-found', 'inserted']);
    expect([(await lookUp()).kind, (await lookUp(newCode())).kind]).toEqual(['found', 'not-found']);
    expect(standIn.entriesOf(code)).toHaveLength(1);
  });

  test("gives a refusal in the ERP's words", async () => {
    const { standIn, code, insert } = await reopen(name);
    expect(await insert({ items: [{ ...FULL.items[0], sku: UNKNOWN_SKU }] })).toMatchObject({
      kind: 'rejected',
      words: saying(UNKNOWN_SKU),
    });
    expect(standIn.entriesOf(code)).toEqual([]);
  });

  test.for(NO_ANSWERS)('takes %s for no answer, to an insert or a lookup', async ([, fault]) => {
    const { standIn, insert, lookUp } = await reopen(name);
    for (const faults of [standIn.inserts, standIn.lookups]) faults.always(fault);
    expect(await Promise.all([insert(), lookUp()])).toMatchObject([
      { kind: 'unknown' },
      { kind: 'no-answer' },
    ]);
  });

  test('tells a wrong key from an insert that may have landed, and does not repeat the key', async (context) => {
    const { standIn, insert, lookUp } = await open(name, context, { [STYLES[name].key]: WRONG_KEY });
    const results = [await insert(), await lookUp()];
    // A connector that logs in, or looks for the customer, meets the wrong key before the insert.
    expect(results.map(({ kind }) => kind)).toEqual([
      expect.toBeOneOf(['turned-away', 'failed']),
      'no-answer',
    ]);
    expect(secretsIn(results, [WRONG_KEY, ...standIn.secrets])).toEqual([]);
  });

  test('tells a refused connection from an insert that may have landed', async () => {
    const { standIn, prepare, send, lookUp } = await reopen(name);
    const prepared = await prepare();
    await standIn.stop();
    expect([(await send(prepared)).kind, (await lookUp()).kind]).toEqual(['never-left', 'no-answer']);
  });

  test('creates nothing for a preview, and shows the order without a secret', async (context) => {
    const { standIn, code, prepare } = await open(name, context);
    const { shown } = await prepare({}, true);
    expect([standIn.ledger, standIn.customers]).toEqual([[], []]);
    expect(shown.body).toContain(code);
    expect(secretsIn(shown, standIn.secrets)).toEqual([]);
  });

  test('keeps no secret that the ERP quotes back', async () => {
    const { standIn, prepare, send, lookUp } = await reopen(name);
    const prepared = await prepare();
    const { headers, body } = prepared.request(newRequestId());
    const answer = { status: 500, body: `Cannot handle ${JSON.stringify(headers)} ${body}` };
    for (const faults of [standIn.inserts, standIn.lookups]) faults.always({ answer });
    const results = [await send(prepared), await lookUp()];
    expect(results).toMatchObject([{ kind: 'unknown' }, { kind: 'no-answer' }]);
    expect(secretsIn(answer, standIn.secrets)).not.toEqual([]);
    expect(secretsIn([prepared.shown, results], standIn.secrets)).toEqual([]);
  });

  test('delivers markup, quotes and accents as text', async (context) => {
    const { standIn, code, insert } = await open(name, context);
    const text = `</nome><b>Ação & "Luz" d'Água &amp; 5% + \\ ]]>`;
    const fields = { customer: { ...FULL.customer, name: text }, items: [{ ...FULL.items[0], name: text }] };
    expect((await insert(fields)).kind).toBe('inserted');
    expect(standIn.entriesOf(code)).toMatchObject([
      { body: { customer: { name: text }, items: [{ name: text }] } },
    ]);
  });
});

describe('an ERP with ids of its own', () => {
  test.for(stylesThat('hasIds'))('"%s" gives the same id for the insert and the lookup', async (name) => {
    const { standIn, code, insert, lookUp } = await reopen(name);
    standIn.typeIn(newCode());
    const ids = [(await insert()).erpId, (await lookUp()).erpId];
    const id = String(standIn.entriesOf(code)[0].id);
    expect(ids).toEqual([id, id]);
  });

  test.for(stylesThat('countsCopies'))('"%s" counts the copies of an order', async (name) => {
    const { standIn, code, insert, lookUp } = await reopen(name);
    await insert();
    expect(await lookUp()).toMatchObject({ kind: 'found', copies: 1 });
    standIn.typeIn(code);
    expect(await lookUp()).toMatchObject({ kind: 'found', copies: 2 });
  });
});

describe('an ERP that needs the customer first', () => {
  test('has one customer after two orders', async (context) => {
    const { standIn, insert } = await open('oauth', context);
    expect([(await insert()).kind, (await insert({ code: newCode() })).kind]).toEqual([
      'inserted',
      'inserted',
    ]);
    expect(standIn.customers).toMatchObject([{ taxId: FULL.customer.taxId }]);
  });
});

describe.for(['sap', 'oauth'])('a session at "%s" that has expired', (name) => {
  test('turns the insert away, and the next attempt logs in and makes the only copy', async (context) => {
    const { standIn, code, prepare, send, insert } = await open(name, context);
    const prepared = await prepare();
    standIn.expireSessions();
    const results = [await send(prepared), await insert()];
    expect(results).toMatchObject([{ kind: 'turned-away' }, { kind: 'inserted' }]);
    expect(standIn.entriesOf(code)).toHaveLength(1);
    expect(secretsIn(results, standIn.secrets)).toEqual([]);
  });

  test('does not make an order look absent', async (context) => {
    const { standIn, insert, lookUp } = await open(name, context);
    await insert();
    standIn.expireSessions();
    expect((await lookUp()).kind).toBe('found');
  });
});

describe('an answer that looks like another', () => {
  test.for([
    ['tiny', 'its rate limit inside a 200', 'turned-away', tinyError(6, 'API bloqueada')],
    [
      'sap',
      'the error that comes with a saved draft',
      'unknown',
      sapError(400, -2028, 'No matching records'),
    ],
    ['oauth', 'its rate limit', 'turned-away', { status: 429 }],
    ['oauth', 'a 200 with no list', 'unknown', { status: 200, body: { data: '' } }],
  ])('"%s" takes %s for %s, and never for absence', async ([name, , kind, answer]) => {
    const { standIn, insert, lookUp } = await reopen(name);
    for (const faults of [standIn.inserts, standIn.lookups]) faults.always({ answer });
    expect([(await insert()).kind, (await lookUp()).kind]).toEqual([kind, 'no-answer']);
  });
});

describe('the example for an ERP with OAuth', () => {
  test.for([900, 1100])(
    "gives the sale PIED's total of %i, whatever its lines add up to",
    async (totalCents) => {
      const { insert, lookUp } = await reopen('oauth');
      await insert({ totalCents });
      expect(await lookUp()).toMatchObject({ kind: 'found', totalCents });
    },
  );

  test('uses a customer that the ERP already has', async (context) => {
    const { standIn, code, insert } = await open('oauth', context);
    const customer = standIn.addCustomer({ taxId: FULL.customer.taxId, name: 'Typed in' });
    await insert();
    expect([standIn.customers, standIn.entriesOf(code)[0].body.customer]).toEqual([[customer], customer]);
  });

  test.for([
    ['no CPF or CNPJ', { customer: null }],
    ['O nome é obrigatório', { customer: { ...FULL.customer, name: null } }],
    ['lacks its total', { totalCents: null }],
  ])('rejects an order before the insert, saying "%s"', async ([words, fields], context) => {
    const { standIn, prepare } = await open('oauth', context);
    expect(await prepare(fields)).toMatchObject({ kind: 'rejected', words: saying(words) });
    expect(standIn.customers).toEqual([]);
  });

  test('does not start without a setting, and names it', async (context) => {
    await expect(open('oauth', context, { ERP_CLIENT_ID: '' })).rejects.toThrow('ERP_CLIENT_ID');
  });
});

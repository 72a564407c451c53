import { once } from 'node:events';
import { connect } from 'node:net';
import { expect } from 'vitest';
import { thin } from '../../sandbox/pied/orders.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { newCode, sharedFleet, test, times, updated } from '../support/fixtures.ts';

const fleet = await sharedFleet({ env: { PIED_WEBHOOK_SECRET: 'sandbox, next-secret' } });
const MIB = 1024 * 1024;
const budgetOf = (bytes) => '{"event":"budget.created"}'.padEnd(bytes);

test('a wrong or missing secret gets 401, and is no sign of life', async () => {
  const { lastWebhookAt } = await fleet.get('/v1/status');
  const answers = [
    await fleet.webhook('{}', 'wrong'),
    await fleet.request('POST', '/webhooks/pied/wrong', { body: '{}' }),
    await fleet.request('POST', '/webhooks/pied', { body: '{}', headers: { authorization: null } }),
  ];
  expect(answers.map(({ status }) => status)).toEqual([401, 401, 401]);
  expect(await fleet.get('/v1/status')).toMatchObject({ lastWebhookAt });
});

test('either secret works while rotating, as a header or in the path, and neither is logged', async () => {
  const inPath = await fleet.request('POST', '/webhooks/pied/next-secret', { body: budgetOf(0) });
  expect([inPath.status, (await fleet.webhook(budgetOf(0), 'next-secret')).status]).toEqual([200, 200]);
  await fleet.drain();
  expect(await fleet.get('/v1/status')).toMatchObject({
    lastWebhookAt: expect.any(String),
    inbox: { pending: 0 },
  });
  expect(fleet.logs()).not.toContain('next-secret');
});

test('a body of 1 MiB is kept, and one byte more gets 413', async () => {
  expect((await fleet.webhook(budgetOf(MIB))).status).toBe(200);
  expect((await fleet.webhook(budgetOf(MIB + 1))).json).toMatchObject({ status: 413 });
});

test.for([
  ['broken JSON', '{"event": "order.cre', 'not valid JSON'],
  [
    'JSON nested 10,000 deep',
    `{"event":"order.created","data":${'['.repeat(10_000)}${']'.repeat(10_000)}}`,
    'nested',
  ],
  ['an order without a code', JSON.stringify(updated({ name: 'Kit' })), 'has no code'],
  ['raw NUL bytes', '\0\0\0', 'not valid JSON'],
  ['an empty body', '', 'not valid JSON'],
])('%s gets 200, is kept, raises a case and delays no other order', async ([, body, problem]) => {
  const code = newCode();
  const answers = await Promise.all([
    fleet.webhook(body),
    fleet.webhook(updated(thin(fleet.pied.put(code, PAID)))),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([200, 200]);
  await fleet.orderReaches(code, 'delivered');

  const [{ id }] = await fleet.sql(
    "select id from inbox where body = $1 and state <> 'done'",
    Buffer.from(body),
  );
  expect((await fleet.caseOpens('event-unreadable', id)).happened).toContain(problem);
});

test('a webhook in Latin-1 that declares no character set is unreadable, and a poll brings its order', async ({
  start,
}) => {
  const own = await start();
  const order = own.pied.put(newCode(), { ...PAID, invoice: { razaoSocial: 'Construção São João' } });
  expect((await own.webhook(Buffer.from(JSON.stringify(updated(order)), 'latin1'))).status).toBe(200);

  await own.orderReaches(order.code, 'delivered');
  expect(own.erp.ledger).toMatchObject([{ body: { customer: { name: 'Construção São João' } } }]);
  expect((await own.get('/v1/cases?kind=event-unreadable')).items).toMatchObject([
    { happened: expect.stringContaining('not UTF-8') },
  ]);
});

test("PIED's answer to a fetch is used only once it is in the character set that it declares", async ({
  start,
}) => {
  const own = await start();
  const order = own.pied.put(newCode(), { ...PAID, invoice: { razaoSocial: 'Construção São João' } });
  const body = Buffer.from(JSON.stringify({ data: [order], totalItems: 1 }), 'latin1');
  const headers = { 'content-type': 'application/json; charset=ISO-8859-1' };
  own.pied.fetches.plan(
    order.code,
    { answer: { status: 200, body } },
    { answer: { status: 200, body, headers } },
  );
  await own.webhook(updated(thin(order)));
  await own.orderReaches(order.code, 'delivered');
  expect(own.erp.entriesOf(order.code)[0].body.customer.name).toBe('Construção São João');
});

test('with no secret set, the route refuses everyone', async ({ start }) => {
  const closed = await start({ env: { PIED_WEBHOOK_SECRET: '' } });
  expect([(await closed.webhook('{}', '')).status, (await closed.webhook('{}', 'undefined')).status]).toEqual(
    [401, 401],
  );
});

test('a stored webhook whose job was never added is found by the sweep', async ({ start }) => {
  const { sql, pied, orderReaches } = await start();
  const code = newCode();
  const body = Buffer.from(JSON.stringify(updated(pied.put(code, PAID))));
  await sql(
    "insert into inbox (id, source, received_at, body) values (gen_random_uuid(), 'webhook', now(), $1)",
    body,
  );
  expect((await orderReaches(code, 'delivered')).paid).toBe(true);
});

test('events that no worker takes open a case, which closes when one does', async ({ start }) => {
  const idle = await start({ without: ['upsert'], env: { ORDER_STUCK_AFTER: '200ms' } });
  await idle.pied.save(newCode());
  await idle.caseOpens('inbox-stuck');
  await idle.runRoles(['upsert']);
  await idle.until(() =>
    expect(idle.alertsOf('inbox-stuck').map(({ status }) => status)).toEqual(['open', 'closed']),
  );
});

test('a case that closed by itself opens again when the same old event waits again', async ({ start }) => {
  const idle = await start({ without: ['upsert'], env: { ORDER_STUCK_AFTER: '200ms' } });
  await idle.pied.save(newCode());
  const first = await idle.caseOpens('inbox-stuck');
  await idle.sql("update inbox set state = 'done'");
  await idle.until(async () => (await idle.openCases()).length === 0);
  await idle.sql("update inbox set state = 'pending'");
  expect((await idle.caseOpens('inbox-stuck')).id).not.toBe(first.id);
});

test('senders that stop halfway hold up no ordinary webhook and are cut off, and one that hung up behind them leaves no empty event', async ({
  start,
}) => {
  const own = await start();
  async function begin(rest) {
    const socket = connect(new URL(own.url).port, '127.0.0.1').on('error', () => {});
    await once(socket.resume(), 'connect');
    socket.write(
      `POST /webhooks/pied/sandbox HTTP/1.1\r\nHost: vigia\r\nTransfer-Encoding: chunked\r\n\r\n${rest}`,
    );
    return socket;
  }
  const halfway = await Promise.all(times(8, () => begin('1\r\n{\r\n')));
  await own.get('/healthz');
  // They fill the room for large bodies, and an ordinary webhook does not wait for them.
  expect([await own.pied.save(newCode()), halfway.some(({ destroyed }) => destroyed)]).toEqual([200, false]);
  const hungUp = await begin('2\r\n{}\r\n0\r\n\r\n');
  await Promise.all([hungUp.end(), ...halfway].map((socket) => once(socket, 'close')));

  await own.caseOpens('webhook-refused');
  await own.until(() => expect(own.logs().match(/refused a webhook/g)).toHaveLength(9));
  expect(await own.sql("select from inbox where source = 'webhook'")).toHaveLength(1);
});

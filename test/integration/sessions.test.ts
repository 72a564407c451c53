import { describe, expect, test } from 'vitest';
import { TEAM } from '../../sandbox/world.ts';
import { basic } from '../support/client.ts';
import { eventually } from '../support/eventually.ts';
import { sharedLiveFleet, times } from '../support/fixtures.ts';
import { startLiveFleet } from '../support/live-fleet.ts';
import { anotherWeb, loggedIn, visitor } from '../support/visitors.ts';

const fleet = await sharedLiveFleet({ env: { ...TEAM, LOCALE: 'pt-BR' } });
const { url, sql } = fleet;

const age = (column, by) => sql(`update sessions set ${column} = ${column} - $1::interval`, by);
const deedsOf = (entity, operator) =>
  sql('select cause, subject from history where entity = $1 and operator = $2 order by id', entity, operator);

describe('with no login', () => {
  test('a script gets a Basic challenge, and a browser the login page, which leads back', async () => {
    const script = await fleet.request('GET', '/console', { headers: { authorization: null } });
    expect([script.status, script.headers.get('www-authenticate')]).toEqual([
      401,
      expect.stringMatching(/^Basic/),
    ]);

    const person = visitor(url);
    const { to } = await person.get('/console/orders?q=jo%C3%A3o');
    const { text } = await person.get(to);
    expect(text).toMatch(/lang="pt-BR".*Usuário.*Senha/s);
    expect((await person.get('/console/style.css')).status).toBe(200);
    const [, back] = /name="back" value="(.*?)"/.exec(text);
    const entered = await person.post('/console/login', { name: 'admin ', password: 'sandbox', back });
    expect(entered.to).toBe('/console/orders?q=jo%C3%A3o');
    expect(entered.headers.get('set-cookie')).toMatch(/; HttpOnly; SameSite=Lax$/);
  });

  test.for(['/metrics', '/v1/status', '/basic-login'])(
    'a cancelled prompt at %s shows the login page',
    async (path) => {
      const { status, headers, text } = await visitor(url).get(path);
      expect([status, headers.has('www-authenticate'), text]).toEqual([
        401,
        true,
        expect.stringContaining('Senha'),
      ]);
    },
  );

  test.for([
    '//other.example.com/',
    'https://other.example.com/x',
    '/\\other.example.com',
    '/.//x',
    '/console/logout',
  ])('a login does not lead to %s', async (back) => {
    const { to } = await visitor(url).post('/console/login', { name: 'admin', password: 'sandbox', back });
    expect(to).toBe('/console');
  });

  test('a wrong password keeps the name, as text, and starts no session', async () => {
    const person = visitor(url);
    const { status, headers, text } = await person.post('/console/login', {
      name: '"><b>',
      password: 'hunter2',
    });
    expect([status, headers.has('www-authenticate'), person.cookies.size]).toEqual([401, false, 0]);
    expect(text).toMatch(/Usuário ou senha incorretos.*value="&quot;>&lt;b>"/);
    expect(text).not.toContain('hunter2');
  });
});

describe('a session', () => {
  test('works on every web process until logout, is audited, and leaves no token in the database', async (context) => {
    const person = await loggedIn(url, 'payments');
    const elsewhere = person.copy(await anotherWeb(context, fleet));
    expect(await elsewhere.isIn()).toBe(true);
    const stored = await sql("select * from sessions where operator = 'payments'");
    expect(JSON.stringify(stored) + fleet.logs()).not.toContain(person.cookies.get('vigia_session'));
    expect(await visitor(url, new Map([['vigia_session', stored[0].token_hash]])).isIn()).toBe(false);

    const { to } = await person.post('/console/logout');
    expect((await person.get(to)).text).toContain('Você saiu.');
    expect([await elsewhere.isIn(), (await elsewhere.post('/console/logout')).status]).toEqual([false, 303]);
    expect(await deedsOf('login', 'payments')).toEqual([
      { cause: 'login', subject: '127.0.0.1' },
      { cause: 'logout', subject: '127.0.0.1' },
    ]);
  });

  test('has a Secure cookie behind TLS', async () => {
    const headers = { origin: 'https://vigia.example.com', 'sec-fetch-site': 'same-origin' };
    const answer = await visitor(url).post('/console/login', { name: 'admin', password: 'sandbox' }, headers);
    expect(answer.headers.get('set-cookie')).toContain('; Secure');
  });

  test('is kept alive by use, but not by a page or Bull Board refreshing itself', async () => {
    const [busy, away] = [await loggedIn(url, 'admin'), await loggedIn(url, 'admin')];
    const refresh = () => away.get('/console', { 'vigia-refresh': '1' });
    const poll = () => away.get('/queues/api/queues', { accept: 'application/json' });
    await age('used_at', '90 min');
    expect([await busy.isIn(), (await refresh()).status, (await poll()).status]).toEqual([true, 200, 200]);
    await age('used_at', '90 min');
    expect(await busy.isIn()).toBe(true);
    for (const { status, headers } of [await refresh(), await poll()])
      expect([status, headers.has('www-authenticate')]).toEqual([401, false]);
    expect(JSON.parse((await poll()).text).error).toContain('Sua sessão terminou');
    expect((await away.get((await away.get('/console')).to)).text).toContain('Sua sessão terminou');
  });

  test('ends after its lifetime however busy, and a form then says that nothing was done', async () => {
    const person = await loggedIn(url, 'admin');
    await age('started_at', '12 h');
    const { status, text } = await person.post(
      '/console/dispatch/hold',
      {},
      { referer: `${url}/console/cases` },
    );
    expect([status, text]).toEqual([401, expect.stringMatching(/Nada foi feito.*value="\/console\/cases"/)]);
    expect((await fleet.get('/v1/status')).dispatch).toBe('open');
  });

  test('follows the settings: a new role applies, and a dropped password or person ends it for good', async (context) => {
    const names = ['admin', 'viewer', 'orders', 'payments'];
    const [admin, promoted, rotated, removed] = await Promise.all(names.map((name) => loggedIn(url, name)));
    const restarted = await anotherWeb(context, fleet, {
      OPERATORS: 'admin:new,admin:sandbox,viewer:sandbox,orders:new',
      OPERATOR_ROLES: 'admin:viewer,Viewer:Orders,viewer:payments,payments:payments',
    });
    const poll = async (person) => (await person.copy(restarted).post('/v1/poll', '')).status;
    expect([await poll(admin), (await poll(promoted)) < 300, await poll(rotated)]).toEqual([403, true, 401]);
    await eventually(async () => !(await removed.isIn()));
    expect(await rotated.isIn()).toBe(false);
    expect(fleet.logs()).toContain(
      'OPERATOR_ROLES names payments, who cannot log in; these have no role, and so are admins: orders',
    );
  });

  test.for(['/console/login', '/console/logout', '/console/dispatch/hold'])(
    "is of no use to another site's form for %s",
    async (path) => {
      const person = await loggedIn(url, 'admin');
      const form = { name: 'viewer', password: 'sandbox' };
      const { status, headers, text } = await person.post(path, form, { 'sec-fetch-site': 'cross-site' });
      expect([status, headers.has('set-cookie'), await person.isIn()]).toEqual([403, false, true]);
      expect(text).toMatch(/^<!doctype.*Nada foi feito/s);
    },
  );

  test('opens the console with Redis down, says when Postgres is, and outlasts both', async ({
    onTestFinished,
  }) => {
    const own = await startLiveFleet();
    onTestFinished(own.stop);
    await own.redis.stop();
    const person = await loggedIn(own.url, 'admin');
    expect((await person.get('/console')).text).toContain('Redis');
    await own.redis.start();

    await own.postgres.stop();
    const { status, headers, text } = await person.get('/console/cases');
    expect([status, headers.get('refresh')]).toEqual([503, '5']);
    expect(text).toContain('The database is not answering');
    const login = await visitor(own.url).post('/console/login', { name: 'admin', password: 'sandbox' });
    expect([login.status, login.text]).toEqual([
      503,
      expect.stringContaining('The database is not answering'),
    ]);
    expect((await person.get('/metrics', { authorization: basic('admin:sandbox') })).status).toBe(200);
    const pause = await own.request('PUT', '/queues/api/queues/dispatch/pause');
    expect([pause.status, pause.json.error]).toEqual([503, expect.stringContaining('Nothing was done')]);

    await own.postgres.start();
    await eventually(person.isIn);
  });
});

test("ten wrong logins from an office's address shut out only new logins, and are logged", async (context) => {
  const office = await anotherWeb(context, fleet);
  const script = async (login) =>
    (await visitor(office).get('/v1/status', { accept: '*/*', authorization: basic(login) })).status;
  const logIn = (name, password) => visitor(office).post('/console/login', { name, password });
  const person = await loggedIn(office, 'orders');
  expect(await script('admin:sandbox')).toBe(200);
  for (const guess of times(10, (index) => `guess-${index}`))
    await logIn(guess === 'guess-3' ? guess : 'admin', guess);

  expect([await person.isIn(), await script('admin:sandbox'), await script('viewer:sandbox')]).toEqual([
    true,
    200,
    429,
  ]);
  expect(await logIn('viewer', 'sandbox')).toMatchObject({
    status: 429,
    text: expect.stringContaining('Tente de novo em 5 min'),
  });
  expect(fleet.logs()).toMatch(/"address":"127.0.0.1","msg":"too many wrong logins/);
  expect(fleet.logs()).not.toContain('guess-');

  // Otherwise a login that stays open would tell a guesser when they are right.
  for (const login of times(100, (index) => `admin:more-${index}`)) await script(login);
  expect([await script('admin:sandbox'), await person.isIn()]).toEqual([429, true]);
});

test.for([
  ['203.0.113.7', '203.0.113.7'],
  ['[2001:db8::7]', '2001:db8::7'],
])(
  'wrong logins from %s are counted together when a proxy adds the port',
  async ([host, address], context) => {
    const web = await anotherWeb(context, fleet, { TRUSTED_PROXIES: '1' });
    const logIn = async (from, password, person = visitor(web)) =>
      (await person.post('/console/login', { name: 'viewer', password }, { 'x-forwarded-for': from })).status;
    const person = visitor(web);
    expect(await logIn(`${host}:49999`, 'sandbox', person)).toBe(303);
    await person.post('/console/logout', {}, { 'x-forwarded-for': `${host}:49998` });
    for (const index of times(10, (each) => each)) await logIn(`${host}:${50_000 + index}`, `wrong-${index}`);

    expect([
      await logIn(`${host}:50010`, 'another'),
      await logIn(address, 'another'),
      await logIn('203.0.113.8:50000', 'another'),
    ]).toEqual([429, 429, 401]);
    const recorded = await sql(
      'select history::text from history where history::text like $1',
      `%${address}%`,
    );
    expect(recorded.map(({ history }) => /:4999\d/.test(history.split(address)[1].slice(0, 7)))).toEqual([
      false,
      false,
    ]);
  },
);

test('Bull Board has buttons only for an admin, and the audit has each write that it took', async () => {
  const as = (name, method, path) =>
    fleet.request(method, `/queues/api/queues${path}`, {
      headers: { authorization: basic(`${name}:sandbox`), 'vigia-operator': 'viewer' },
    });
  const writable = async (name) =>
    (await as(name, 'GET', '')).json.queues.filter((queue) => !queue.readOnlyMode);
  expect([(await writable('orders')).length, (await writable('admin')).length > 0]).toEqual([0, true]);

  const job = await fleet.ctx.queues.dispatch.add('order 1', { code: '1' }, { delay: 600_000 });
  const paths = [
    '/dispatch/pause',
    '/resume',
    `/dispatch/${job.id}/clean`,
    '/pied/clean/failed',
    '/spool/empty',
    '/dispatch/0/retry',
  ];
  const statuses = [];
  for (const path of paths) statuses.push((await as('admin', 'PUT', path)).status);
  expect(statuses).toEqual([200, 200, 204, 200, 405, 404]);
  expect((await deedsOf('queue', 'admin')).map(({ subject }) => subject)).toEqual([
    'pause dispatch',
    'resume *',
    'clean dispatch order 1',
    'clean pied failed',
  ]);
});

test("a problem's detail is in the operator's language, and in English for the shop and PIED", async () => {
  const answers = [
    await fleet.request('POST', '/v1/poll', { body: '{' }),
    await fleet.asShop('POST', '/v1/payments', '{'),
    await fleet.webhook('{}', 'wrong'),
  ];
  expect(answers.map(({ json }) => json.detail)).toEqual([
    'O conteúdo enviado não é um objeto JSON.',
    'The body is not a JSON object.',
    'The webhook secret is missing or wrong.',
  ]);
});

import { expect, test } from 'vitest';
import { TEAM } from '../../sandbox/world.ts';
import { FEATURES } from '../../src/features.ts';
import { basic } from '../support/client.ts';
import { sharedLiveFleet } from '../support/fixtures.ts';
import { everyRoute, OPEN_PATHS, SHOP_ROUTES } from '../support/routes.ts';
import { anotherWeb, loggedIn, visitor } from '../support/visitors.ts';

const fleet = await sharedLiveFleet({ env: { ...TEAM, SWEEP_INTERVAL: '' } });

// The policy, written apart from the code. The first match counts, and a write that none names is an admin's.
const POLICY = [
  [/^\w+ \/(v1|console)\/privacy/, []],
  [/^GET /, ['viewer', 'orders', 'payments']],
  [/^POST \/(v1|console)\/(orders|bulk|events|poll|dispatch)\b/, ['orders']],
  [/^POST \/(v1|console)\/(payments|statements)\b/, ['payments']],
  // Which of the two depends on the case.
  [/^POST \/(v1|console)\/cases\/:id\/close$/, ['orders', 'payments']],
  [/^POST \/(v1\/proof|console\/proof\/check)$/, ['orders', 'payments']],
  [/^POST \/console\/proof\/erp-export$/, ['orders']],
  [/./, []],
];

const ROUTES = everyRoute(fleet.ctx)
  .filter(([, path]) => !OPEN_PATHS.includes(path))
  .map(([method, pattern]) => {
    const name = `${method} ${pattern}`;
    const isForOperators = !SHOP_ROUTES.includes(name) && !pattern.startsWith('/webhooks');
    const roles = isForOperators ? ['admin', ...POLICY.find(([rule]) => rule.test(name))[1]] : [];
    return { name, method, path: pattern.replace(/:\w+/g, '987654'), roles, isForOperators };
  });

const actsRecorded = async () =>
  (await fleet.sql("select id from history where operator is not null and entity <> 'login'")).length;

/** What each route answers a caller. A write that takes a reason brings one, so that it gets as far as it can. */
async function walk(url, routes, headers) {
  const answers = {};
  for (const { name, method, path } of routes) {
    const reason = path === '/v1/proof' ? {} : { reason: 'a test' };
    const body = path.startsWith('/console') ? new URLSearchParams(reason) : JSON.stringify(reason);
    const answer = await fetch(url + path, {
      method,
      headers,
      redirect: 'manual',
      ...(method !== 'GET' && { body }),
    });
    await answer.arrayBuffer();
    answers[name] = answer.headers.get('location')?.startsWith('/console/login')
      ? 'login page'
      : answer.status;
  }
  return answers;
}

const namesWhere = (answers, check) =>
  Object.entries(answers).filter(([name, answer]) => check(answer, name));
const cookieOf = (person) => ({ cookie: `vigia_session=${person.cookies.get('vigia_session')}` });

test('the walk has the API, the console, Bull Board and the rest', () => {
  expect(ROUTES.map(({ name }) => name)).toEqual(
    expect.arrayContaining([
      ...FEATURES.routes.map(({ method, path }) => `${method.toUpperCase()} ${path}`),
      'GET /console',
      'GET /console/orders/:code',
      'POST /console/orders/:code/enqueue',
      'POST /console/statements',
      'GET /console/proof',
      'POST /console/proof/erp-export',
      'PUT /queues/api/queues/:queueName/obliterate',
      'GET /metrics',
      'GET /openapi.json',
    ]),
  );
});

const WAYS = {
  'a session': async (role) => cookieOf(await loggedIn(fleet.url, role)),
  'HTTP Basic': (role) => ({ authorization: basic(`${role}:sandbox`) }),
};

test.for(
  ['viewer', 'orders', 'payments', 'admin'].flatMap((role) => Object.keys(WAYS).map((way) => [role, way])),
)('the role %s, with %s, opens its own routes and no other', async ([role, way]) => {
  const headers = await WAYS[way](role);
  const routes = ROUTES.filter(({ path }) => path !== '/basic-login' || way === 'HTTP Basic');
  const [own, others] = [true, false].map((isOwn) =>
    routes.filter(({ roles }) => roles.includes(role) === isOwn),
  );

  const before = await actsRecorded();
  expect(await walk(fleet.url, others, headers)).toEqual(
    Object.fromEntries(others.map(({ name, isForOperators }) => [name, isForOperators ? 403 : 401])),
  );
  expect(await actsRecorded()).toBe(before);
  const isRefusal = (answer) => [401, 403, 'login page'].includes(answer) || answer >= 500;
  expect(namesWhere(await walk(fleet.url, own, headers), isRefusal)).toEqual([]);
});

async function session(end) {
  const person = await loggedIn(fleet.url, 'admin');
  const [headers, url] = [cookieOf(person), (await end(person)) ?? fleet.url];
  return { headers, url };
}

const aged = (column, by) => () =>
  session(async () => {
    await fleet.sql(`update sessions set ${column} = now() - $1::interval`, by);
  });

const OUTSIDERS = {
  'no login': () => ({ url: fleet.url, headers: {} }),
  'a made-up session': () => ({
    url: fleet.url,
    headers: cookieOf(visitor('', new Map([['vigia_session', 'x']]))),
  }),
  'a session that logged out': () =>
    session(async (person) => {
      await person.post('/console/logout');
    }),
  'a session that was left idle': aged('used_at', '121 min'),
  'a session past its lifetime': aged('started_at', '721 min'),
  'the session of a person who was removed': (context) =>
    session(() => anotherWeb(context, fleet, { OPERATORS: 'viewer:sandbox' })),
  'a session whose password was changed': (context) =>
    session(() => anotherWeb(context, fleet, { OPERATORS: 'admin:changed' })),
};

test.for(Object.keys(OUTSIDERS))('%s opens nothing, for a script or a browser', async (who, context) => {
  const { url, headers } = await OUTSIDERS[who](context);
  const before = await actsRecorded();
  expect(namesWhere(await walk(url, ROUTES, headers), (answer) => answer !== 401)).toEqual([]);
  const asBrowser = await walk(url, ROUTES, { ...headers, accept: 'text/html' });
  expect(namesWhere(asBrowser, (answer) => answer !== 401 && answer !== 'login page')).toEqual([]);
  expect(await actsRecorded()).toBe(before);
});

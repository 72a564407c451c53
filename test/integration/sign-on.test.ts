import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { wire } from '../../cli/wiring.ts';
import { freePort } from '../../sandbox/stores/daemon.ts';
import { accessChecks } from '../../src/health/doctor/access.ts';
import { vouchedEmail } from '../../src/web/access/vouched-email.ts';
import { CHROMIUM, launchBrowser } from '../support/browser.ts';
import { sharedFleet } from '../support/fixtures.ts';
import { startProvider } from '../support/provider.ts';
import { anotherWeb, loggedIn, visitor } from '../support/visitors.ts';

const PORT = String(await freePort());
const url = `http://127.0.0.1:${PORT}`;
const provider = await startProvider(url);
afterAll(provider.stop);
const OPERATOR_ROLES = 'Karla@example.com:orders,unverified@example.com:admin';
const fleet = await sharedFleet({
  env: { ...provider.settings, PORT, PUBLIC_URL: url, OPERATOR_ROLES, LOCALE: 'pt-BR' },
});

/** Goes to the provider and answers its form. Gives the address to which it sends the person back. */
async function returnFrom(person, form, start = '/console/login/sso?back=/console/orders') {
  const asked = await person.get(start);
  const interaction = new URL((await person.get(asked.to)).to, asked.to);
  return (await person.get((await person.post(interaction, form)).to)).to;
}

async function signOn(form) {
  const person = visitor(url);
  return { person, answer: await person.get(await returnFrom(person, form)) };
}

test('a verified address that has a role is let in with that role, until the role is taken away', async (context) => {
  const { person, answer } = await signOn({ account: 'KARLA@example.com' });
  expect([answer.to, await person.isIn()]).toEqual(['/console/orders', true]);
  expect((await person.post('/v1/payments/hold', '')).status).toBe(403);
  expect(await fleet.sql("select operator from history where cause = 'login'")).toEqual([
    { operator: 'karla@example.com' },
  ]);

  const restarted = await anotherWeb(context, fleet, {
    PORT: '0',
    OPERATOR_ROLES: 'other@example.com:admin',
  });
  expect(await person.copy(restarted).isIn()).toBe(false);
});

test.for([
  ['has no role', { account: 'stranger@example.com' }, 403, 'stranger@example.com não tem acesso'],
  ['only looks like one that has', { account: '\u212Aarla@example.com' }, 403, 'não tem acesso'],
  ['is named like a password login', { account: 'admin' }, 403, 'não tem acesso'],
  ['is not verified', { account: 'unverified@example.com' }, 403, 'não tem um e-mail verificado'],
  ['is not given, since the person cancels', { cancel: '1' }, 401, 'cancelada ou recusada'],
])('an address that %s gets the login page, and no session', async ([, form, status, words]) => {
  const { person, answer } = await signOn(form);
  expect([answer.status, answer.text, await person.isIn()]).toEqual([
    status,
    expect.stringContaining(words),
    false,
  ]);
});

test('a way back from the provider works once, and only in the browser that set out', async () => {
  const [person, other] = [visitor(url), visitor(url)];
  const callback = await returnFrom(person, { account: 'karla@example.com' });
  const repeat = person.copy();
  expect((await other.get(callback)).status).toBe(400);
  await other.get('/console/login/sso');
  expect((await other.get(callback)).status).toBe(400);
  expect((await person.get(callback)).status).toBe(303);
  expect([(await repeat.get(callback)).status, await repeat.isIn(), await other.isIn()]).toEqual([
    502,
    false,
    false,
  ]);
});

test.for(['nonce', 'verifier'])('a code that was issued for another %s is refused', async (field) => {
  const person = visitor(url);
  const callback = await returnFrom(person, { account: 'karla@example.com' });
  const attempt = JSON.parse(Buffer.from(person.cookies.get('vigia_sign_on'), 'base64url'));
  const changed = JSON.stringify({ ...attempt, [field]: 'x'.repeat(43) });
  person.cookies.set('vigia_sign_on', Buffer.from(changed).toString('base64url'));
  expect([(await person.get(callback)).status, await person.isIn()]).toEqual([502, false]);
});

const doctor = async (env) => accessChecks['Single sign-on'](await wire({ ...fleet.env, ...env }));

/** Logs in through another provider. Gives the answer's status, and what the doctor says of that provider. */
async function throughProvider(context, options) {
  const port = String(await freePort());
  const other = await startProvider(`http://127.0.0.1:${port}`, options);
  context.onTestFinished(other.stop);
  const person = visitor(await anotherWeb(context, fleet, { ...other.settings, PORT: port, PUBLIC_URL: '' }));
  const { status } = await person.get(await returnFrom(person, { account: 'karla@example.com' }));
  return [status, await person.isIn(), (await doctor(other.settings)).status];
}

test.for([
  [
    'takes the secret only as HTTP Basic, and puts the address in the ID token',
    { clientAuthMethods: ['client_secret_basic'], conformIdTokenClaims: false },
  ],
  [
    'offers both ways to give the secret, and holds the client to HTTP Basic',
    { holdsTo: 'client_secret_basic' },
  ],
  ['offers both, and holds the client to the form', { holdsTo: 'client_secret_post' }],
])('a provider that %s works too', async ([, options], context) => {
  expect(await throughProvider(context, options)).toEqual([303, true, 'ok']);
});

test.for([
  [true, 303],
  [false, 403],
  [undefined, 403],
])('an ID token like that of Entra ID, whose xms_edov is %s, gets %i', async ([edov, status], context) => {
  const asEntra = {
    conformIdTokenClaims: false,
    claims: { email: ['email', 'xms_edov'] },
    findAccount: (_, email) => ({
      accountId: email,
      claims: (use) => ({ sub: email, email, ...(use === 'id_token' && { xms_edov: edov }) }),
    }),
  };
  expect(await throughProvider(context, asEntra)).toEqual([status, status === 303, 'ok']);
});

test.for([
  [{ email: 'karla@example.com', email_verified: true, hd: 'example.com' }, true],
  [{ email: 'karla@gmail.com', email_verified: true }, true],
  [{ email: 'karla@example.com', email_verified: true }, false],
  [{ email: 'karla@notgmail.com', email_verified: true }, false],
  [{ email: 'karla@example.com', email_verified: false, hd: 'example.com' }, false],
])('Google vouches for %j: %s', ([claims, vouches]) => {
  expect(vouchedEmail('https://accounts.google.com', claims)).toBe(vouches ? claims.email : undefined);
});

test('with the provider down, web starts, passwords and sessions work, and the page and the doctor say so', async (context) => {
  const { person } = await signOn({ account: 'karla@example.com' });
  await provider.stop();
  try {
    const restarted = await anotherWeb(context, fleet, { PORT: '0' });
    expect([await (await loggedIn(restarted, 'admin')).isIn(), await person.copy(restarted).isIn()]).toEqual([
      true,
      true,
    ]);
    const { status, text } = await visitor(url).get('/console/login/sso');
    expect([status, text]).toEqual([502, expect.stringMatching(/não está funcionando agora.*Senha/)]);
    expect(await doctor()).toEqual({ status: 'fail', detail: expect.stringContaining('ECONNREFUSED') });
  } finally {
    await provider.start();
  }
  expect((await signOn({ account: 'karla@example.com' })).answer.status).toBe(303);
});

test('the doctor tries the client and its secret', async () => {
  expect(await doctor()).toEqual({
    status: 'ok',
    detail: expect.stringContaining(`${url}/console/login/sso/callback`),
  });
  for (const env of [{ OIDC_CLIENT_SECRET: 'wrong' }, { OIDC_CLIENT_ID: 'wrong' }])
    expect(await doctor(env)).toEqual({
      status: 'fail',
      detail: expect.stringContaining('OIDC_CLIENT_SECRET'),
    });
  expect((await doctor({ OPERATOR_ROLES: 'admin:admin' })).detail).toContain('names no e-mail address');
});

test.for([
  [
    { OPERATOR_ROLES: 'admin:boss' },
    'OPERATOR_ROLES must be name:role pairs, each role one of viewer, orders',
  ],
  [{ OPERATOR_ROLES: '' }, 'OPERATOR_ROLES is required'],
  [{ OIDC_CLIENT_SECRET: '' }, 'OIDC_CLIENT_SECRET is required'],
  [{ OIDC_ISSUER: 'http://login.example.com' }, "OIDC_ISSUER must be the provider's https://"],
])('the settings %j stop the start', async ([env, words]) => {
  await expect(wire({ ...fleet.env, ...env })).rejects.toThrow(words);
});

describe.skipIf(!CHROMIUM)('in Chromium, on a phone', () => {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
    return () => browser.close();
  });

  /** Each page has cookies and logins of its own. */
  async function openPage({ onTestFinished }) {
    const page = await browser.newPage({ viewport: { width: 320, height: 640 } });
    onTestFinished(() => page.close());
    await page.goto(`${url}/console/cases`);
    return page;
  }

  test('a person logs in by keyboard alone, opens Bull Board, and logs out', async (context) => {
    const page = await openPage(context);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(320);
    await page.keyboard.press('Tab');
    for (const word of ['admin', 'sandbox']) {
      await page.keyboard.press('Tab');
      await page.keyboard.type(word);
    }
    await page.keyboard.press('Enter');
    await page.waitForURL(`${url}/console/cases`);

    const polled = page.waitForResponse(/\/queues\/api\/queues/);
    await page.goto(`${url}/queues`);
    expect((await polled).status()).toBe(200);
    await page.goto(`${url}/console/logout`);
    await page.getByRole('button', { name: 'Sair' }).press('Enter');
    await page.getByText('Você saiu.').waitFor();
    await page.goto(`${url}/queues`);
    expect(page.url()).toBe(`${url}/console/login?back=%2Fqueues`);
  });

  test('a person cancels at the provider, tries again, and lands where they wanted', async (context) => {
    const page = await openPage(context);
    const company = page.getByRole('link', { name: 'Usar a conta da empresa' });
    await company.click();
    await page.getByRole('button', { name: 'Cancel' }).click();
    expect(await page.getByRole('alert').innerText()).toContain('cancelada');
    await company.click();
    await page.getByLabel('Account').fill('karla@example.com');
    await page.getByRole('button', { name: 'Continue' }).click();
    await page.waitForURL(`${url}/console/cases`);
    expect(await page.getByRole('banner').textContent()).toContain('karla@example.com');
  });

  test('a wall display logs in with HTTP Basic, at the page for that', async (context) => {
    const page = await openPage(context);
    await page.goto(`http://admin:sandbox@127.0.0.1:${PORT}/basic-login`);
    await page.goto(`${url}/console/cases`);
    expect(await page.getByRole('banner').textContent()).toContain('admin');
  });
});

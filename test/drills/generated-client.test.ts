import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { freePort } from '../../sandbox/stores/daemon.ts';
import { SHOP_TOKEN } from '../../sandbox/world.ts';
import { eventually } from '../support/eventually.ts';
import { scratchFile } from '../support/fixtures.ts';
import { launch, ROOT, startSandbox } from '../support/processes.ts';

const SHOP = readFileSync(new URL('shop.ts', import.meta.url), 'utf8');

async function compileShop(context, url) {
  const answer = await fetch(`${url}/openapi.json`, { headers: { authorization: `Bearer ${SHOP_TOKEN}` } });
  const folder = dirname(scratchFile(context, await answer.text(), 'openapi.json'));
  writeFileSync(join(folder, 'shop.ts'), SHOP);
  writeFileSync(join(folder, 'package.json'), '{"type": "module"}');
  symlinkSync(`${ROOT}node_modules`, join(folder, 'node_modules'));
  for (const command of [
    'swagger-typescript-api generate --path openapi.json --output . --disable-throw-on-error --silent',
    'tsc --strict --skipLibCheck --types node --module nodenext --target es2022 shop.ts',
  ]) {
    const [program, ...args] = command.split(' ');
    const step = launch(`${ROOT}node_modules/.bin/${program}`, args, {}, { cwd: folder });
    expect([await step.exited, step.stdout + step.stderr]).toEqual([0, '']);
  }
  return import(join(folder, 'shop.js'));
}

test('the shop has no cast, and silences no check', () => {
  expect(SHOP).not.toMatch(/@ts-/);
  expect(SHOP.replace(/^\/\/.*/gm, '')).not.toMatch(/\b(as|any)\b|[\w)\]]!/);
});

test('a shop that is written against a generated client trades with the sandbox, and verifies its events', async (context) => {
  const [port, secret] = [await freePort(), `whsec_${btoa("the developer's own secret")}`];
  const env = {
    SHOP_WEBHOOK_URL: `http://127.0.0.1:${port}/events?key=private`,
    SHOP_WEBHOOK_SECRET: secret,
  };
  const { sandbox, url } = await startSandbox(context, [], env);
  const { openShop, listen } = await compileShop(context, url);
  const shop = openShop(url, SHOP_TOKEN);

  expect(await shop.pay('cart', 'approved')).toBe('202 confirmed');
  await sandbox.printed(/payment.confirmed not taken.*ECONNREFUSED/);
  const { notes, close } = await listen(port, secret);
  context.onTestFinished(close);

  await shop.stock('RARE', 1);
  expect([
    await shop.pay('cart', 'approved'),
    await shop.pay('cart', 'another'),
    await shop.pay('cart', 'approved', { amountCents: 1 }),
    await shop.pay('free', 'approved', { amountCents: 0 }),
    await shop.pay('rare', 'approved', { items: [{ sku: 'RARE', quantity: 2 }] }),
    await shop.pay('poor', 'no-funds'),
    await shop.pay('disputed', 'chargeback'),
    await shop.pay('kept', 'refund-refused'),
    await shop.refund('cart', 1000),
    await shop.refund('cart', 2500),
    await shop.refund('cart', 9000),
    await shop.refund('kept', 500),
  ]).toEqual([
    '200 confirmed',
    'already confirmed',
    'urn:vigia:problem:key-reused',
    'check amountCents',
    'only 1 of RARE',
    '202 declined: the bank said no, try-later',
    '202 confirmed',
    '202 confirmed',
    'pending',
    'pending',
    'at most 6500',
    'pending',
  ]);

  expect([
    await shop.pay('later', 'lost-capture', { capture: 'manual' }),
    await shop.capture('later', 20_000),
    await shop.capture('later', 8000),
    await shop.capture('later'),
    await shop.refund('later', 500),
  ]).toEqual([
    '202 authorized',
    'urn:vigia:problem:more-than-authorized',
    'confirmed for 8000',
    'urn:vigia:problem:wrong-state',
    'pending',
  ]);

  const news = (purchaseId) => notes[purchaseId].filter((note) => note !== 'payment.refund_requested');
  await eventually(() =>
    expect(['cart', 'poor', 'disputed', 'kept', 'later'].map(news)).toEqual([
      ['ship, for 10000', 'gave back 1000, and 1000 in all', 'gave back 2500, and 3500 in all'],
      ['payment.declined'],
      ['ship, for 10000', 'lost 10000 in a dispute'],
      ['ship, for 10000', 'a person must give back 500'],
      ['payment.authorized', 'payment.capturing', 'ship, for 8000', 'gave back 500, and 500 in all'],
    ]),
  );
  expect(sandbox.stdout).toContain('payment.declined taken by the shop');
  expect(sandbox.stdout + sandbox.stderr).not.toMatch(/whsec_|private/);
});

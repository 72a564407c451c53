import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { startSandbox } from '../support/processes.ts';

const run = promisify(execFile);

const PRINTED_URL = 'http://127.0.0.1:3000';

/** Runs the `curl` blocks that a page addresses to the sandbox, and gives what each printed. */
async function runCurls(page, url) {
  const blocks = [...readFileSync(page, 'utf8').matchAll(/```sh\n(curl [^`]+)```/g)];
  const printed = [];
  for (const [, block] of blocks.filter(([text]) => text.includes(PRINTED_URL)))
    printed.push((await run('sh', ['-ec', block.replaceAll(PRINTED_URL, url)])).stdout);
  return printed;
}

async function processTable() {
  const { stdout } = await run('ps', ['-A', '-o', 'pid=,ppid=,stat=']);
  return stdout
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith('Z'));
}

async function descendantsOf(pid) {
  const table = await processTable();
  const below = (parent) =>
    table.filter(([, ppid]) => ppid === parent).flatMap(([child]) => [child, ...below(child)]);
  return below(String(pid));
}

async function expectNoProcessAfter(signal, sandbox) {
  const started = await descendantsOf(sandbox.pid);
  expect(started.length).toBeGreaterThan(3);
  sandbox.signal(signal);
  expect(await sandbox.exited).toBe(signal === 'SIGINT' ? 0 : null);
  await eventually(async () =>
    expect((await processTable()).filter(([pid]) => started.includes(pid))).toEqual([]),
  );
}

/** The settings of a deployment, as a shell that has loaded them holds them. Every address counts who connects. */
async function liveDeployment({ onTestFinished }) {
  let touches = 0;
  const server = createServer((socket) => {
    touches++;
    socket.destroy();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  const address = `127.0.0.1:${server.address().port}`;
  const env = {
    DATABASE_URL: `postgres://${address}/real`,
    REDIS_URL: `redis://${address}`,
    ERP_URL: `http://${address}`,
    CIELO_MERCHANT_ID: 'live',
    CIELO_API_URL: `http://${address}`,
    CIELO_QUERY_URL: `http://${address}`,
    SHOP_WEBHOOK_URL: `http://${address}/events`,
    SHOP_WEBHOOK_SECRET: `whsec_${btoa('the secret of a live shop')}`,
  };
  return { env, touches: () => touches };
}

test.concurrent("the sandbox plays its orders and takes the README's, touches no store that happens to be set, and leaves no process after SIGINT", async (context) => {
  const { env, touches } = await liveDeployment(context);
  const { sandbox, url } = await startSandbox(context, ['--play', 'orders'], env);
  await sandbox.printed(/260090001 × 1, 260090002 × 1, 260090003 × 1, 260090004 × 0/);
  await runCurls('README.md', url);
  await sandbox.printed(/order 260099999 +delivered/);
  expect(touches()).toBe(0);
  await expectNoProcessAfter('SIGINT', sandbox);
});

test.concurrent("the sandbox plays ambiguous payments, answers the payment guides' requests as they say, tells a live shop nothing, and leaves no process after SIGKILL", async (context) => {
  const { env, touches } = await liveDeployment(context);
  const { sandbox, url } = await startSandbox(context, ['--play', 'ambiguous', '--json'], env);
  await sandbox.printed(/3 sales at the acquirer, of which 2 stand/);
  const answersTo = async (page) => (await runCurls(page, url)).map((printed) => JSON.parse(printed));
  const [first, shop] = await Promise.all(
    ['docs/payments/getting-started.md', 'docs/payments/shop.md'].map(answersTo),
  );
  expect(first).toMatchObject([{ state: 'confirmed' }]);
  expect(shop).toMatchObject([
    { available: 10 },
    { state: 'pending' },
    { state: 'confirmed' },
    { state: 'authorized' },
    { state: 'confirmed', capturedCents: 100_000 },
    { state: 'confirmed', refund: { state: 'pending', amountCents: 30_000 } },
  ]);
  await sandbox.printed(new RegExp(`${shop[1].id}.*confirmed`));
  expect(touches()).toBe(0);
  await expectNoProcessAfter('SIGKILL', sandbox);
});

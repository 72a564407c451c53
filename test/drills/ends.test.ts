import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { openSync } from 'node:fs';
import { createServer } from 'node:net';
import { describe, expect, test } from 'vitest';
import { freePort } from '../../sandbox/stores/daemon.ts';
import { scratchFile } from '../support/fixtures.ts';
import { launch, launchVigia, UP, VIGIA } from '../support/processes.ts';

const port = await freePort();
const NOWHERE = {
  DATABASE_URL: `postgres://vigia:senha-do-banco@127.0.0.1:${port}/none`,
  REDIS_URL: `redis://127.0.0.1:${port}`,
  CIELO_API_URL: `http://127.0.0.1:${port}`,
  CIELO_QUERY_URL: `http://127.0.0.1:${port}`,
  PIED_API_URL: `http://127.0.0.1:${port}`,
  PIED_WEBHOOK_SECRET: 'segredo-do-webhook',
  OPERATORS: 'ana:senha-da-ana',
  PORT: '0',
};

const lastLineOf = ({ stdout }) => JSON.parse(stdout.trim().split('\n').at(-1));

const LEAKY = `Object.assign(
  new Error(['no luck with', process.env.DATABASE_URL, process.env.PIED_WEBHOOK_SECRET, 'senha-da-ana'].join(' ')),
  { detail: 'Failing row contains (Cliente Exemplo)' })`;

/** Runs `fault` inside the process once it has a line on its standard input. */
function withFault(context, args, fault, env) {
  const script = `process.stdin.once('data', () => { ${fault} }); process.stdin.unref();`;
  const preload = scratchFile(context, script, 'fault.mjs');
  const running = launch(process.execPath, ['--import', preload, VIGIA, ...args], { ...NOWHERE, ...env });
  context.onTestFinished(running.kill);
  return running;
}

describe('a process says in its last line why it ended', () => {
  test.for([
    ['web', 'SIGTERM', 0, 'info'],
    ['worker', 'SIGHUP', 129, 'fatal'],
  ])('%s, on %s, with code %d, whatever LOG_LEVEL is', async ([type, signal, exitCode, level], context) => {
    const running = launchVigia([type], { ...NOWHERE, LOG_LEVEL: 'error' });
    context.onTestFinished(running.kill);
    await running.printed(/cannot write to Postgres/);
    running.signal(signal);
    expect(await running.exited).toBe(exitCode);
    expect(lastLineOf(running)).toMatchObject({ msg: 'stopped', cause: 'signal', signal, exitCode, level });
  });

  test.for([
    ['web', 'uncaught-error', `throw ${LEAKY}`],
    ['worker', 'unhandled-rejection', `Promise.reject(${LEAKY})`],
  ])('%s, on an %s, with no secret and nothing that was attached', async ([type, cause, fault], context) => {
    const running = await withFault(context, [type], fault).printed(UP);
    running.child.stdin.write('\n');
    expect([await running.exited, running.stderr]).toEqual([1, '']);
    expect(lastLineOf(running)).toMatchObject({
      level: 'fatal',
      cause,
      exitCode: 1,
      error: {
        message: expect.stringMatching(/^no luck with postgres:/),
        stack: expect.stringContaining('fault.mjs'),
      },
    });
    expect(running.stdout).not.toMatch(/senha|segredo|Cliente/);
  });
});

describe('a command that ends early says why', () => {
  /** Runs `migrate` against a Postgres that takes the connection and never answers. */
  async function waitingCommand(context, fault = '') {
    const silent = createServer((socket) => socket.on('error', () => {})).listen(0, '127.0.0.1');
    await once(silent, 'listening');
    context.onTestFinished(() => void silent.close());
    const DATABASE_URL = `postgres://127.0.0.1:${silent.address().port}/none`;
    const running = withFault(context, ['migrate'], fault, { DATABASE_URL });
    await once(silent, 'connection');
    return running;
  }

  test('on a signal, by which it then ends', async (context) => {
    const running = await waitingCommand(context);
    running.signal('SIGTERM');
    await running.exited;
    expect([running.child.signalCode, running.stderr]).toEqual(['SIGTERM', 'vigia: ended early (SIGTERM)\n']);
  });

  test('on an uncaught value that is no error', async (context) => {
    const running = await waitingCommand(context, 'throw null');
    running.child.stdin.write('\n');
    expect([await running.exited, running.stderr]).toEqual([
      1,
      'vigia: ended early (uncaught-error): null\n',
    ]);
  });

  test.skipIf(process.platform !== 'linux')('when its result cannot be written', () => {
    const { status, stderr } = spawnSync(
      process.execPath,
      [VIGIA, 'watchdog', '--last-webhook', '2026-09-18T18:01'],
      {
        env: {},
        stdio: ['ignore', openSync('/dev/full', 'w'), 'pipe'],
        encoding: 'utf8',
      },
    );
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/^vigia: ended early \(output-failed\): ENOSPC.*\n$/),
    ]);
  });

  test('when it waits for something that can never come', async () => {
    const script = `import { printEnd, tellSuddenEnds } from './dist/cli/ending.js';
      tellSuddenEnds(printEnd);
      await new Promise(() => {});`;
    const running = launch(process.execPath, ['--input-type=module', '--eval', script], {});
    expect([await running.exited, running.stderr]).toEqual([1, 'vigia: ended early (nothing-left-to-run)\n']);
  });
});

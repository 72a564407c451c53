import { describe, expect, test } from 'vitest';
import { freePort } from '../../sandbox/stores/daemon.ts';
import { vigia } from '../support/processes.ts';

const port = await freePort();
const NOWHERE = {
  DATABASE_URL: `postgres://127.0.0.1:${port}/none`,
  REDIS_URL: `redis://127.0.0.1:${port}`,
  CIELO_API_URL: `http://127.0.0.1:${port}`,
  CIELO_QUERY_URL: `http://127.0.0.1:${port}`,
  PIED_API_URL: `http://127.0.0.1:${port}`,
};

describe.concurrent('a command that fails says why in one line', () => {
  test.for([
    [['web'], { ...NOWHERE, PORT: 'x', ERP_TIMEOUT: 'soon' }, /PORT .* ERP_TIMEOUT/],
    [['migrate'], NOWHERE, /Postgres is unreachable/],
    [['watchdog', '--last-webhook', '18/09/2026'], {}, /--last-webhook: must be a date/],
    [['mark-entered', 'absent.csv'], NOWHERE, /no such file/],
    [['worker', 'dispach'], NOWHERE, /no role "dispach"/],
    [['sandbox', '--play', 'hamlet'], {}, /Allowed choices are orders/],
  ])('%j', async ([args, env, cause]) => {
    const { code, stdout, stderr } = await vigia(args, env);
    expect([code, stdout, stderr.trim().split('\n')]).toEqual([1, '', [expect.stringMatching(cause)]]);
  });
});

test('vigia watchdog needs no store', async () => {
  const { stdout } = await vigia(['watchdog', '--json', '--last-webhook', '2026-09-18T18:01']);
  expect(JSON.parse(stdout)).toEqual({ alertAt: '2026-09-21T11:45:00.000Z', ruler: 'business' });
});

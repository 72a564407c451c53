import { describe, expect, inject } from 'vitest';
import { connectorErp } from '../../src/adapters/erp/connector/connector.ts';
import { takeLock } from '../../src/calls/shared/lock.ts';
import { shareStores } from '../../src/calls/shared/share.ts';
import { getStored, setStored } from '../../src/calls/shared/store.ts';
import { openDatabase } from '../../src/platform/db/database.ts';
import { createLog } from '../../src/platform/log.ts';
import { inEnglish } from '../../src/platform/message.ts';
import { newDatabase } from '../support/databases.ts';
import { eventually } from '../support/eventually.ts';
import { newCode, scratchFile, sharedFleet, test, times } from '../support/fixtures.ts';
import { PGBOUNCER, startPgBouncer } from '../support/pgbouncer.ts';

const fleet = await sharedFleet();

// The order's code is the script. `say(word)` makes a call, which the test hears and may keep waiting.
const SCRIPTED = `export default ({ call, store, lock }) => {
  const say = (word) => call({ method: 'GET', url: 'http://127.0.0.1/' + word });
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  return {
    prepare: async ({ code }) => ({ rejected: String(await eval('(async () => {' + code + '})()')) }),
    readInsert() {},
  };
};`;

/** One process's connector, on the fleet's stores. */
async function connect(onTestFinished, { timeout = 10_000, hear } = {}) {
  const name = scratchFile({ onTestFinished }, SCRIPTED, 'connector.mjs');
  const erp = await connectorErp({ name, environment: {}, limit: { name: 'erp', timeout } });
  onTestFinished(erp.close);
  shareStores(fleet.ctx, erp);
  async function call({ url }) {
    await hear?.(url.split('/').at(-1));
    return { kind: 'answered', status: 200, headers: {}, text: '' };
  }
  const run = async (code) => inEnglish((await erp.prepare(call, { code }, {})).words);
  return Object.assign(run, { close: erp.close });
}

function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

const locksHeld = async () => (await fleet.sql('select from connector_locks')).length;
const lockIsHeld = () => eventually(async () => (await locksHeld()) === 1);

describe('store', () => {
  test('gives any text back to another process, which masks it, and refuses what is past its limits', async ({
    onTestFinished,
  }) => {
    const [one, other] = await Promise.all(times(2, () => connect(onTestFinished)));
    const odd = JSON.stringify('a\0b \ud800\nç');
    await one(
      `await store.set('odd', ${odd}); await store.set('empty', ''); await store.set('pair', '{"a":"first-half"}')`,
    );
    expect(
      await other(
        `return [await store.get('odd') === ${odd}, await store.get('empty') === '', await store.get('none') === undefined]`,
      ),
    ).toBe('true,true,true');
    expect(await other(`return 'it is ' + JSON.parse(await store.get('pair')).a`)).toBe('it is ***');
    for (const [script, words] of [
      [`store.set('odd', { a: 1 })`, 'must be a string'],
      [`store.set('odd', 'x'.repeat(16001))`, 'at most 16,000'],
      ['store.get()', '1 to 200'],
      [`lock('', () => 1)`, '1 to 200'],
      [`lock('a', () => lock('a', () => 1))`, 'inside a lock of the same name'],
    ])
      expect(await one(`await ${script}`)).toContain(words);
    expect([await getStored(fleet.ctx, 'odd'), await locksHeld()]).toEqual([JSON.parse(odd), 0]);
  });

  test('takes a value while Postgres is away, and gives none until it is back', async ({
    onTestFinished,
  }) => {
    const db = openDatabase({ url: 'postgres://127.0.0.1:1/none' }, createLog('silent'), { size: 1 });
    onTestFinished(() => db.destroy());
    const [key, away] = [newCode(), { ...fleet.ctx, db }];
    await setStored(fleet.ctx, key, 'old');
    await setStored(away, key, 'new');
    await expect(getStored(away, key)).rejects.toThrow('ECONNREFUSED');
    expect(await getStored(fleet.ctx, key)).toBe('new');
    expect(await fleet.sql('select value from connector_store where key = $1', key)).toEqual([
      { value: '"new"' },
    ]);
  });

  test('takes the last value from a process whose clock is behind', async () => {
    const key = newCode();
    await setStored(fleet.ctx, key, 'old');
    await setStored({ ...fleet.ctx, now: () => new Date(0) }, key, 'new');
    expect(await getStored(fleet.ctx, key)).toBe('new');
  });

  test('refuses a new key once it has a thousand, and still changes the others', async ({
    onTestFinished,
  }) => {
    const [{ redis }, key, filling] = [fleet.ctx, newCode(), times(1000, newCode)];
    await setStored(fleet.ctx, key, 'old');
    await redis.hset('vigia:connector-store', Object.fromEntries(filling.map((each) => [each, '1 ""'])));
    onTestFinished(() => redis.hdel('vigia:connector-store', filling));
    await expect(setStored(fleet.ctx, newCode(), 'x')).rejects.toThrow('1000 keys');
    await setStored(fleet.ctx, key, 'new');
    expect(await getStored(fleet.ctx, key)).toBe('new');
  });
});

describe('lock', () => {
  test('lets in one piece of work at a time, of one process or two, and is freed by work that throws', async ({
    onTestFinished,
  }) => {
    const runs = await Promise.all(times(2, () => connect(onTestFinished)));
    const count = `await lock('count', async () => {
      await store.set('count', String(Number(await store.get('count') ?? 0) + 1));
      throw new Error('done');
    })`;
    await Promise.all(times(8, (index) => runs[index % 2](count)));
    expect([await getStored(fleet.ctx, 'count'), await locksHeld()]).toEqual(['8', 0]);
  });

  test('is freed when its thread ends, but only once its last call has', async ({ onTestFinished }) => {
    const [answer, heard] = [gate(), []];
    const hear = (word) => heard.push(word) && word === 'create' && answer.opened;
    const [one, other] = await Promise.all(times(2, () => connect(onTestFinished, { hear })));
    expect(
      await one(`await lock('a', async () => { say('create'); await sleep(50); process.exit(3); })`),
    ).toContain('exited');
    const next = other(`return lock('a', async () => (await say('next')).status)`);
    expect([await other(`return lock('b', () => 'free')`), heard, await locksHeld()]).toEqual([
      'free',
      ['create'],
      1,
    ]);
    answer.open();
    expect([await next, heard]).toEqual(['200', ['create', 'next']]);
  });

  test('is freed from work that hangs, which then makes no call, and still stores its new token', async ({
    onTestFinished,
  }) => {
    const heard = [];
    const run = await connect(onTestFinished, { timeout: 300, hear: (word) => heard.push(word) });
    const hanging = (key) => `await lock('a', async () => {
      await store.get('${key}');
      await new Promise((resolve) => { globalThis.wake = resolve; });
      globalThis.late = Promise.allSettled([say('late'), store.set('${key}', 'late')]);
    })`;
    const wake = `wake(); await sleep(0); return (await late).map(({ status }) => status)`;

    expect(await run(hanging('kept'))).toContain('hung');
    expect([await run(`return lock('a', () => 'free')`), await run(wake)]).toEqual([
      'free',
      'rejected,fulfilled',
    ]);

    expect(await run(hanging('overtaken'))).toContain('hung');
    await run(`await lock('a', () => store.set('overtaken', 'newer'))`);
    expect(await run(wake)).toBe('rejected,rejected');
    expect([await getStored(fleet.ctx, 'kept'), await getStored(fleet.ctx, 'overtaken'), heard]).toEqual([
      'late',
      'newer',
      [],
    ]);
  });

  test('that was taken over while its process was frozen allows no further call', async ({
    onTestFinished,
  }) => {
    const heard = [];
    const hear = (word) =>
      heard.push(word) && fleet.sql('update connector_locks set holder = gen_random_uuid()');
    const run = await connect(onTestFinished, { hear });
    onTestFinished(() => fleet.sql('delete from connector_locks'));
    expect(await run(`await lock('a', async () => { await say('find'); await say('create'); })`)).toContain(
      'lost its lock',
    );
    expect([heard, await locksHeld()]).toEqual([['find'], 1]);
  });

  test('keeps a process that is stopping until the new token is stored', async ({ onTestFinished }) => {
    const answer = gate();
    const run = await connect(onTestFinished, { hear: () => answer.opened });
    const running = run(
      `await lock('a', async () => { await say('refresh'); await store.set('token', 'new'); })`,
    );
    await lockIsHeld();
    const closed = run.close();
    answer.open();
    await Promise.all([closed, running]);
    expect([await getStored(fleet.ctx, 'token'), await locksHeld()]).toEqual(['new', 0]);
  });

  test.skipIf(!PGBOUNCER)(
    'behind PgBouncer keeps others out, and lapses once its process is gone',
    async ({ onTestFinished }) => {
      const database = await newDatabase(inject('postgresUrl'));
      onTestFinished(database.remove);
      const bouncer = await startPgBouncer(database.url);
      onTestFinished(bouncer.stop);
      const [dying, living] = times(2, () =>
        openDatabase({ url: bouncer.url }, createLog('silent'), { size: 1 }),
      );
      onTestFinished(() => living.destroy());
      const lost = await takeLock(dying, 'a', 0, () => true);
      expect(await takeLock(living, 'a', 0, () => false)).toBeUndefined();
      await dying.destroy();
      const taken = await takeLock(living, 'a', 0, () => true);
      await lost.release();
      expect(await taken.renew()).toBe(true);
      await taken.release();
    },
  );
});

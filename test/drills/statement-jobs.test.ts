import { writeFileSync } from 'node:fs';
import pg from 'pg';
import { describe, expect } from 'vitest';
import { dayOf } from '../../sandbox/cielo/days.ts';
import { asFile, cielo03 } from '../../sandbox/cielo/statements.ts';
import { withSftp } from '../../src/payments/statements/sftp.ts';
import { seedPayments } from '../bench/seed.ts';
import { zipOf } from '../support/archives.ts';
import { eventually } from '../support/eventually.ts';
import { test, times } from '../support/fixtures.ts';
import { PAM_MATRIX, SSHD, startSshd } from '../support/sshd.ts';
import { fleetAt, NOON } from '../support/statement-fleet.ts';

const uploadAsync = (fleet, body, query = '') =>
  fleet.request('POST', `/v1/statements${query}`, { body, headers: { prefer: 'respond-async' } });
const countOf = async (fleet, from) => (await fleet.sql(`select from ${from}`)).length;
const finished = (fleet, { headers }) =>
  fleet.until(async () => {
    const answer = await fleet.request('GET', headers.get('location'));
    return answer.status !== 202 && answer;
  });

/** A file that gives each of `count` seeded payments another amount. */
async function fileOfMismatches(fleet, count) {
  const at = Date.now() - 86_400_000;
  await seedPayments(fleet, { count, since: new Date(at), spanSeconds: 0 });
  const digits = times(count, (index) => String(index + 1).padStart(18, '0'));
  return asFile(
    cielo03(
      digits.map((number) => ({
        merchantOrderId: `VG${number}`,
        tid: `T${number}`,
        amount: 1,
        installments: 1,
        status: 2,
        at,
      })),
      dayOf(at, 1),
    ),
  );
}

async function holding(fleet, statement) {
  const client = new pg.Client(fleet.env.DATABASE_URL);
  await client.connect();
  await client.query(`begin; ${statement}`);
  return () => client.end();
}

describe.concurrent('an upload', () => {
  test('waits for a worker, and web changes nothing', async ({ start }) => {
    const fleet = await start({ without: ['scheduler'] });
    const [good, bad] = [
      await uploadAsync(fleet, await fileOfMismatches(fleet, 3)),
      await uploadAsync(fleet, '%PDF'),
    ];
    expect([good.status, good.json.state, await countOf(fleet, 'statements')]).toEqual([202, 'waiting', 0]);
    await fleet.runRoles(['scheduler']);
    expect([(await finished(fleet, good)).json, (await finished(fleet, bad)).json]).toMatchObject([
      { divergenceCount: 3 },
      { status: 422 },
    ]);
    expect(await countOf(fleet, 'upload_chunks')).toBe(0);
  });

  test.for([
    [
      'while it is read has changed nothing',
      'lock table covered_days',
      "pg_locks where not granted and relation = 'covered_days'::regclass",
      0,
    ],
    [
      'between its steps is finished by another',
      "select from payments where purchase_id = 'cart-120' for update",
      'divergences having count(*) = 100',
      100,
    ],
  ])(
    'whose worker is killed %s, and ends applied once',
    async ([, lock, sign, appliedSoFar], { startLive }) => {
      const fleet = await startLive({ apart: ['scheduler'], env: { PAYMENT_DEADLINE: '2s' } });
      const file = await fileOfMismatches(fleet, 150);
      const release = await holding(fleet, lock);
      const upload = await uploadAsync(fleet, file);
      await eventually(async () => (await countOf(fleet, sign)) > 0);
      // Deadlines pass meanwhile.
      await fleet.post('/v1/payments/hold');
      await fleet.paymentReaches(await fleet.pay('approved'), 'declined');
      await fleet.processes[0].kill();
      await release();
      expect(await countOf(fleet, 'divergences')).toBe(appliedSoFar);

      await fleet.runRoles(['scheduler']);
      expect((await finished(fleet, upload)).json).toMatchObject({ divergenceCount: 150, repeated: false });
      expect([
        await countOf(fleet, 'divergences'),
        await countOf(fleet, "cases where kind = 'statement-divergence'"),
      ]).toEqual([150, 150]);
    },
  );

  test('as a trial shows what it would change, and is applied once however often that is asked', async ({
    start,
  }) => {
    const fleet = await start();
    const { id } = (await fleet.upload(await fileOfMismatches(fleet, 2), '?dryRun=true')).json;
    expect([
      (await fleet.request('GET', `/console/statements/${id}`)).text,
      await countOf(fleet, 'divergences'),
    ]).toEqual([expect.stringMatching(/Apply this file.*What it would change.*cart-2/s), 0]);
    await Promise.all(times(2, () => fleet.request('POST', `/console/statements/${id}/apply`)));
    await fleet.until(async () =>
      expect((await fleet.request('GET', `/console/statements/${id}`)).text).toMatch(
        />Applied<.*What it changed/s,
      ),
    );
    expect([await countOf(fleet, 'divergences'), await countOf(fleet, 'statements')]).toEqual([2, 1]);
  });
});

describe.concurrent.skipIf(!SSHD)('from real OpenSSH, the daily file', () => {
  async function withServer({ start, onTestFinished }, settings = () => ({})) {
    const server = await startSshd();
    onTestFinished(server.stop);
    const put = (name, content) => writeFileSync(`${server.folder}/${name}`, content);
    put('CIELO04D_1234567890_20260918_20260918.TXT', 'another type');
    put('CIELO03D_1234567890_20260917_20260917.TXT', asFile(cielo03([], '2026-09-17')));
    const env = {
      STATEMENT_URL: `${server.url}/CIELO03D_*_{yyyymmdd}_*`,
      STATEMENT_HOST_KEY: server.hostKey,
      STATEMENT_SSH_KEY: server.privateKey,
    };
    return { ...server, put, fleet: await fleetAt(start, NOON, { ...env, ...settings(server) }) };
  }

  test('is found by its pattern once it is there, and the doctor tries the login', async ({
    start,
    onTestFinished,
  }) => {
    const { fleet, put } = await withServer({ start, onTestFinished });
    expect((await fleet.caseOpens('statement-missing')).happened).toContain('no such file');
    put(
      'CIELO03D_1234567890_20260918_20260919.zip',
      await zipOf({ 'CIELO03D.TXT': asFile(cielo03([], '2026-09-18')) }),
    );
    await fleet.until(async () =>
      expect([await fleet.sql('select covers from statements'), await fleet.openCases()]).toEqual([
        [{ covers: ['2026-09-17'] }],
        [],
      ]),
    );
    expect((await fleet.vigia('doctor')).stdout).toMatch(/ok +Statements +takes the login/);
  });

  test('is not fetched from a server with another key, and the case names its keys', async ({
    start,
    onTestFinished,
  }) => {
    const { fleet, fingerprints, logins } = await withServer({ start, onTestFinished }, ({ url }) => ({
      STATEMENT_URL: `${url}/CIELO03D_*`,
      STATEMENT_HOST_KEY: `SHA256:${'A'.repeat(43)}`,
    }));
    const { happened } = await fleet.caseOpens('statement-missing');
    for (const fingerprint of Object.values(fingerprints)) expect(happened).toContain(fingerprint);
    expect([logins(), await fleet.sql('select from statements')]).toEqual([0, []]);
  });
});

describe.skipIf(!SSHD)('real OpenSSH', () => {
  async function serverWithFile({ onTestFinished }, options) {
    const server = await startSshd(options);
    onTestFinished(server.stop);
    writeFileSync(`${server.folder}/a.txt`, 'a');
    return server;
  }

  const namesAt = (settings) =>
    withSftp(settings, { withinMs: 20_000 }, async ({ list }) =>
      (await list(`${settings.url}/*`)).map(({ name }) => name),
    );

  test('is let in whichever of its keys is pinned', async ({ onTestFinished }) => {
    const { url, fingerprints, privateKey } = await serverWithFile({ onTestFinished });
    for (const pinned of Object.values(fingerprints))
      expect(await namesAt({ url, privateKey, hostKeys: [pinned] })).toEqual(['a.txt']);
  });

  test.skipIf(!PAM_MATRIX)('may ask for the password by keyboard-interactive', async ({ onTestFinished }) => {
    const { url, fingerprints } = await serverWithFile({ onTestFinished }, { password: 's3nh@' });
    const withPassword = (password) =>
      namesAt({ url: url.replace('@', `:${password}@`), hostKeys: [fingerprints.rsa, fingerprints.ed25519] });
    expect(await withPassword('s3nh%40')).toEqual(['a.txt']);
    await expect(withPassword('wrong')).rejects.toThrow('authentication methods failed');
  });
});

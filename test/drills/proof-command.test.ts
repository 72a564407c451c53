import { DateTime } from 'luxon';
import { expect } from 'vitest';
import { asFile, cielo03 } from '../../sandbox/cielo/statements.ts';
import { eventually, latch } from '../support/eventually.ts';
import { scratchFile, test } from '../support/fixtures.ts';
import { busiestSecond } from '../support/load.ts';
import { deliver, exportOf, NO_PAYMENTS } from '../support/paid-orders.ts';
import { launchVigia, vigia } from '../support/processes.ts';
import { proofOf } from '../support/proof.ts';

// The command runs on the real clock, so its fleet lives at noon yesterday.
const dayFromNow = (days) => DateTime.now().setZone('America/Sao_Paulo').plus({ days }).toISODate();

async function startYesterday(start, env) {
  const day = dayFromNow(-1);
  return { ...(await start({ at: `${day}T12:00`, env })), day, period: ['--from', day, '--to', day] };
}

test('with no worker, it prints both wings, and each difference with both amounts', async ({
  start,
  onTestFinished,
}) => {
  const fleet = await startYesterday(start);
  const [code] = await deliver(fleet, 2);
  await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
  await fleet.stopRoles();
  const file = (content) => scratchFile({ onTestFinished }, content);

  const lacking = await fleet.vigia('proof');
  expect([lacking.code, lacking.stderr]).toEqual([0, expect.stringContaining('2/2 orders')]);
  expect(lacking.stdout).toMatch(/Orders: agree\n +Paid in PIED +2 +R\$300.00/);
  expect(lacking.stdout).toMatch(/Payments: cannot tell.*no daily file/s);

  const { stdout } = await fleet.vigia('reconcile', file(asFile(cielo03(fleet.cielo.sales, dayFromNow(0)))));
  expect(stdout).toMatch(/charged +1 +R\$1,299.00.*fees.*net/s);

  fleet.erp.entriesOf(code)[0].totalCents = 9950;
  const list = file(exportOf(fleet).replace('Valor total', 'Líquido'));
  const differing = await fleet.vigia(
    'proof',
    ...fleet.period,
    '--erp-list',
    list,
    '--total-column',
    'líquido',
  );
  expect(differing.code).toBe(1);
  expect(differing.stdout).toContain(
    `${code} has another total in the ERP: PIED R$100.00, ERP R$99.50 (case `,
  );
  expect(differing.stdout).toContain('Payments: agree');

  const json = await fleet.vigia('proof', ...fleet.period, '--json');
  fleet.clock.moveTo(Date.now());
  expect([json.code, JSON.parse(json.stdout)]).toEqual([1, await proofOf(fleet, fleet.day)]);

  for (const [option, value, cause] of [
    ['--erp-list', list, 'No column plainly holds the totals'],
    ['--from', '17/09/2026', '--from: '],
    ['--to', dayFromNow(2), 'in the future'],
    ['--since', fleet.day, 'unknown option'],
  ])
    expect(await fleet.vigia('proof', option, value)).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining(cause),
    });
});

test("killed and run again, it goes on with the same check, within the ERP's limit", async ({
  start,
  onTestFinished,
}) => {
  const fleet = await startYesterday(start, NO_PAYMENTS);
  const codes = await deliver(fleet, 24);
  await fleet.stopRoles();
  const [asked, reached] = [[], latch()];
  fleet.erp.lookups.always((code) => {
    asked.push({ code, at: performance.now() });
    if (code === codes[21]) reached.open();
  });
  const env = { ...fleet.env, ERP_RATE_LIMIT: '10' };
  const first = launchVigia(['proof', ...fleet.period], env);
  onTestFinished(first.kill);
  await reached.opened;
  await first.kill();
  const pages = fleet.pied.calls.length;

  const { code, stdout, stderr } = await vigia(['proof', ...fleet.period, '--json'], env);
  expect([code, stderr]).toEqual([0, expect.stringContaining('Going on with the check')]);
  expect(JSON.parse(stdout).orders).toMatchObject({ verdict: 'agrees', inErp: { count: 24 } });
  expect(await fleet.sql('select from proof_checks')).toHaveLength(1);
  expect([fleet.pied.calls.length, asked.filter((call) => call.code === codes[0]).length]).toEqual([
    pages,
    1,
  ]);
  expect(busiestSecond(asked.map(({ at }) => at))).toBeLessThanOrEqual(10);
});

test("it says when it waits for PIED's budget, and finishes the listing of a check that was left halfway", async ({
  start,
  onTestFinished,
}) => {
  const fleet = await startYesterday(start, NO_PAYMENTS);
  await deliver(fleet, 1);
  await fleet.stopRoles();
  await fleet.sql(
    "insert into pied_calls (purpose, at, cost_ms, paused_until) values ('poll', $1, 1, $2)",
    new Date(),
    new Date(Date.now() + 3_600_000),
  );
  const first = launchVigia(['proof', '--from', dayFromNow(-2)], fleet.env);
  onTestFinished(first.kill);
  await eventually(() => first.stderr.includes("waiting for PIED's budget until"));
  await eventually(
    async () =>
      (
        await fleet.sql(
          "select from proof_checks where due_at > $1::timestamptz + interval '30 min'",
          new Date(),
        )
      ).length > 0,
  );
  await first.kill();

  // The hour has passed.
  await fleet.sql('delete from pied_calls');
  for (const table of ['polls', 'proof_checks'])
    await fleet.sql(`update ${table} set due_at = started_at where finished_at is null`);
  expect(await fleet.vigia('proof', ...fleet.period)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Orders: agree'),
  });
});

import { describe, expect } from 'vitest';
import { asFile, cielo03 } from '../../sandbox/cielo/statements.ts';
import { test } from '../support/fixtures.ts';
import { saying } from '../support/saying.ts';
import { fleetAt, NOON } from '../support/statement-fleet.ts';

describe('the daily file', () => {
  const applied = (fleet) => fleet.sql('select name, matched from statements order by id');

  test('is fetched at its time, retried, reported an hour late, and applied once it comes', async ({
    start,
  }) => {
    const fleet = await fleetAt(start, NOON, ({ cielo }) => ({
      STATEMENT_URL: `${cielo.files.url}/cielo03/{date}`,
    }));
    await fleet.paid();
    await fleet.until(async () => (await applied(fleet)).length === 1);
    fleet.cielo.fileFaults.always({ answer: { status: 404 } });
    await fleet.skipTo('2026-09-19T04:00:00');
    await fleet.until(
      async () => (await fleet.sql('select from expected_statements where attempts > 1')).length === 1,
    );
    expect(await fleet.openCases()).toEqual([]);

    await fleet.skipTo('2026-09-19T05:00:00');
    expect(await fleet.caseOpens('statement-missing')).toMatchObject({
      subject: '2026-09-19',
      happened: expect.stringContaining('HTTP 404'),
    });
    fleet.cielo.fileFaults.always();
    await fleet.until(async () =>
      expect(await applied(fleet)).toEqual([
        { name: '2026-09-18', matched: 0 },
        { name: '2026-09-19', matched: 1 },
      ]),
    );
    await fleet.until(async () => expect(await fleet.openCases()).toEqual([]));
  });

  test('of a missed day is still missing when the URL gives only the newest file', async ({ start }) => {
    const fleet = await fleetAt(start, NOON, ({ cielo }) => ({
      STATEMENT_URL: `${cielo.files.url}/cielo03/{date}`,
    }));
    await fleet.until(async () => (await applied(fleet)).length === 1);
    fleet.cielo.fileFaults.always({ answer: { status: 200, body: asFile(cielo03([], '2026-09-20')) } });
    await fleet.skipTo('2026-09-20T06:00:00');
    await fleet.until(async () =>
      expect(await fleet.sql('select day, last_error from expected_statements where not arrived')).toEqual([
        { day: '2026-09-19', last_error: saying("the URL gave another day's file") },
      ]),
    );
    await fleet.caseOpens('statement-missing', '2026-09-19');
  });

  test('is expected, with no URL, only once one has been uploaded', async ({ start }) => {
    const fleet = await fleetAt(start, NOON);
    await fleet.apply([], '2026-09-18');
    await fleet.skipTo('2026-09-19T05:00:00');
    await fleet.caseOpens('statement-missing');
    expect((await fleet.openCases()).map(({ subject }) => subject)).toEqual(['2026-09-19']);
    await fleet.apply([]);
    expect(await fleet.openCases()).toEqual([]);
  });
});

import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect } from 'vitest';
import { asFile, cielo03 } from '../../sandbox/cielo/statements.ts';
import { redirected } from '../../src/payments/statements/http.ts';
import { basic } from '../support/client.ts';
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

  /** Sends /DAY on to where `to` says, and has the file at /file/DAY. */
  async function fleetSentTo(to, { start, onTestFinished }) {
    const asked = [];
    const server = createServer(({ url, headers }, response) => {
      asked.push([url, headers.authorization]);
      if (url.startsWith('/file/')) response.end(asFile(cielo03([], url.slice(-10))));
      else response.writeHead(302, { location: to(url, server.address().port) }).end('Moved');
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    const STATEMENT_URL = `http://loja:senha@127.0.0.1:${server.address().port}/{date}`;
    return { asked, fleet: await fleetAt(start, NOON, { STATEMENT_URL }) };
  }

  test('is followed, with its login, through a redirect on its own host', async ({
    start,
    onTestFinished,
  }) => {
    const to = (path, port) => `http://127.0.0.1:${port}/file${path}`;
    const { fleet, asked } = await fleetSentTo(to, { start, onTestFinished });
    await fleet.until(async () => (await applied(fleet)).length === 1);
    expect(asked).toEqual([
      ['/2026-09-18', basic('loja:senha')],
      ['/file/2026-09-18', basic('loja:senha')],
    ]);
  });

  test.for([
    [
      'to another host',
      (path, port) => `http://localhost:${port}/file${path}?key=1`,
      /leads to http:..localhost:\d+,/,
    ],
    ['that never ends', (path) => path, /redirects more than 5 times/],
  ])(
    'is not followed through a redirect %s, and the case says so',
    async ([, to, words], { start, onTestFinished }) => {
      const { fleet, asked } = await fleetSentTo(to, { start, onTestFinished });
      expect((await fleet.caseOpens('statement-missing')).happened).toMatch(words);
      expect(asked.filter(([path]) => path.startsWith('/file/'))).toEqual([]);
    },
  );

  test('may be redirected up to HTTPS, and never down from it', () => {
    const [plain, secure] = [new URL('http://files.test/a'), new URL('https://files.test/b')];
    expect(redirected(plain, secure.href)).toEqual(secure);
    expect(redirected(secure, 'c').href).toBe('https://files.test/c');
    expect(() => redirected(secure, plain.href)).toThrow('leads to http://files.test,');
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

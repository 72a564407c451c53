import { describe, expect } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { ago, newCode, sharedLiveFleet, test, times, updated } from '../support/fixtures.ts';
import { buttonOn } from '../support/forms.ts';

const fleet = await sharedLiveFleet({ postgresUrl: null, env: { PIED_POLL_INTERVAL_SILENT: '300ms' } });
const { pied, erp, ctx } = fleet;
const UNAVAILABLE = { answer: { status: 503 } };

const wordsIn = (html) => html.replace(/<.*?>/g, ' ').replace(/ +/g, ' ');
const read = async (path, on = fleet) => wordsIn((await on.request('GET', path)).text);

async function tile(title, on = fleet) {
  const { text } = await on.request('GET', '/console');
  const [, tone, html] = new RegExp(`<section class="card ?(\\w*)"><h3>${title}</h3>(.*?)</section>`).exec(
    text,
  );
  return `${tone}:${wordsIn(html)}`;
}
const tileSays = (title, words, on) => eventually(async () => expect(await tile(title, on)).toMatch(words));

/** Gives the notice that follows a press, after its tone. */
async function noticeAfter(press, on = fleet) {
  const answer = await press();
  const { text } = answer.status === 303 ? await on.request('GET', answer.headers.get('location')) : answer;
  const [, tone, html] = /<div class="notice (\w+)".*?>(.*?)<\/div>/.exec(text);
  return `${tone}: ${wordsIn(html).trim()}`;
}
const pollNow = async (on = fleet) => noticeAfter(await buttonOn(on, '/console', '/console/poll'), on);

describe('the home page and "Poll now"', () => {
  test('say that all is well only when it is', async () => {
    await tileSays('Dispatch', /^good: Running/);
    await tileSays('Card payments', /^good: Running/);
    const calls = pied.calls.length;
    await eventually(async () => expect(await pollNow()).toMatch(/^good: Done/));
    expect(pied.calls.length).toBeGreaterThan(calls);
  });

  test('name a paused queue at once, and advise no new worker', async () => {
    const queues = ['dispatch', 'pied', 'authorize', 'upsert'].map((name) => ctx.queues[name]);
    await Promise.all(queues.map((queue) => queue.pause()));
    expect(await tile('Dispatch')).toMatch(/^bad: Queue paused The queue dispatch is paused/);
    expect(await tile('Card payments')).toMatch(/^bad: Queue paused The queue authorize is paused/);
    expect(await tile('Last webhook')).toMatch(/^warn:.*not processed. The queue upsert is paused/);
    expect(await tile('Last poll')).toMatch(/^bad:.*No poll can run now. The queue pied is paused/);
    expect(await pollNow()).toMatch(/^warn:.*No poll can run now. The queue pied is paused/);
    expect(await read('/console')).not.toMatch(/Start a worker|Nothing\. No case/);

    const calls = pied.calls.length;
    await Promise.all(queues.map((queue) => queue.resume()));
    await eventually(() => pied.calls.length > calls);
    await tileSays('Dispatch', /^good: Running/);
  });

  test('say that polls fail, from the first failure', async () => {
    pied.pages.always(UNAVAILABLE);
    await eventually(async () => expect(await pollNow()).toMatch(/^warn:.*Polling is failing.*503/));
    expect(await tile('Last poll')).toMatch(/^bad: Failing.*503/);
    pied.pages.always();
    await tileSays('Last poll', /^: \d+ s ago/);
  });

  test('say that the ERP is down, with one order waiting and with a case open', async () => {
    const codes = times(3, newCode);
    erp.lookups.always(UNAVAILABLE);
    await pied.pay(codes[0]);
    await tileSays('Dispatch', /^warn: Calls are failing.*503/);
    for (const code of codes.slice(1)) await pied.pay(code);
    await fleet.caseOpens('erp-unreachable');
    expect(await tile('Dispatch')).toMatch(/^bad: The ERP is failing/);
    erp.lookups.always();
    await tileSays('Dispatch', /^good: Running/);
  });

  test('open with Redis down and say so, and recover after either store', async () => {
    await fleet.redis.stop();
    for (const title of ['Dispatch', 'Card payments', 'Last poll'])
      expect(await tile(title)).toMatch(/^bad: Waiting for Redis/);
    expect(await read('/console')).toContain('Redis takes no writes');
    expect(await read('/console')).not.toContain('Start a worker');
    expect(await pollNow()).toMatch(/^warn:.*No poll can run now. Redis is down/);
    await fleet.redis.start();
    await tileSays('Dispatch', /^good: Running/);

    await fleet.postgres.stop();
    expect((await fleet.request('GET', '/console')).status).toBe(503);
    await fleet.postgres.start();
    await tileSays('Dispatch', /^good: Running/);
  });

  test.for([
    ['pied-unreachable', (own) => Promise.all(times(3, () => own.pied.pay(newCode())))],
    [
      'order-stuck',
      (own) =>
        own.webhook(updated({ code: newCode(), orderCreated: ago(0), payment: { status: 'received' } })),
    ],
    ['event-unreadable', (own) => own.webhook('broken')],
  ])('offer it on the card of %s, which advises it', async ([kind, cause], { start }) => {
    const own = await start({ env: { ORDER_STUCK_AFTER: '300ms' } });
    own.pied.fetches.always(UNAVAILABLE);
    await cause(own);
    const { id, toDo } = await own.caseOpens(kind);
    const page = `/console/cases/${id}`;
    expect([toDo, await read(page, own)]).toEqual([
      expect.stringContaining('poll now'),
      expect.stringContaining('Poll now'),
    ]);
    const press = await buttonOn(own, page, '/console/poll');
    expect((await press()).status).toBe(303);
  });

  test('advise starting a worker only where none runs, and the cards agree', async ({ startLive }) => {
    const own = await startLive({
      without: ['dispatch'],
      env: { ORDER_STUCK_AFTER: '300ms', FLEET_STALLED_AFTER: '' },
    });
    expect(await tile('Dispatch', own)).toMatch(/^bad: No worker No process is running for: dispatch/);
    await own.runRoles(['dispatch']);
    await own.ctx.queues.pied.pause();
    await own.post('/v1/poll');
    for (const found of [
      await own.caseOpens('poll-failing'),
      await own.caseOpens('fleet-stalled', 'queue pied'),
    ])
      expect(found).toMatchObject({
        happened: expect.stringContaining('The queue pied is paused'),
        toDo: 'Resume it under Queues.',
      });

    await own.sql("update watchdog set last_run_at = now() - interval '1 day'");
    const words = await read('/console', own);
    expect(words).toMatch(/watchdog is not running.*The scheduler is running/);
    expect(words).not.toContain('Start a worker');
  });
});

describe('an unreadable event', () => {
  async function unreadable() {
    await fleet.webhook(`broken ${newCode()}`);
    const { id, subject } = await fleet.caseOpens('event-unreadable');
    const page = `/console/events/${subject}`;
    return { caseId: id, id: subject, page, button: () => buttonOn(fleet, page, `${page}/reprocess`) };
  }

  test('that fails again says so and keeps its one case, and looks dealt with once that is closed', async () => {
    const { caseId, id, page, button } = await unreadable();
    expect(await noticeAfter(await button())).toMatch(/^warn: The event still cannot be read/);
    expect(await fleet.post(`/v1/events/${id}/reprocess`)).toMatchObject({
      status: 202,
      json: { id, state: 'unreadable' },
    });
    await fleet.drain();
    expect(await fleet.sql('select status from cases where subject = $1', id)).toEqual([{ status: 'open' }]);
    expect(await read('/console/events')).not.toContain('Dealt with');

    await fleet.post(`/v1/cases/${caseId}/close`, { reason: 'only noise' });
    expect(await read('/console/events')).toMatch(
      /No event from PIED needs a person.*Dealt with.*admin: only noise/,
    );
    expect(await read(page)).toMatch(
      /Event from PIED Dealt with.*still unreadable.*Case closed. admin: only noise/,
    );
  });

  test('that can now be read is processed, and a page left open is told who did it', async () => {
    const { id, page, button } = await unreadable();
    const [code, stale] = [newCode(), await button()];
    await fleet.sql(
      'update inbox set body = $1 where id = $2',
      JSON.stringify({ event: 'order.created', data: { code } }),
      id,
    );
    expect(await noticeAfter(await button())).toMatch(/^good: Done/);
    expect((await fleet.order(code)).state).toBe('captured');
    expect(await fleet.sql('select status, closed_by from cases where subject = $1', id)).toEqual([
      { status: 'closed', closed_by: 'admin' },
    ]);
    expect(await noticeAfter(stale)).toMatch(
      /^bad: This event has been processed already. admin had it processed/,
    );
    expect(await read(page)).toContain('Event from PIED Processed');
  });

  test('that Postgres refuses again says so too', async () => {
    const code = newCode();
    await fleet.sql(`alter table orders add constraint refuses check (code <> '${code}')`);
    await fleet.webhook({ event: 'order.created', data: { code } });
    const { subject } = await fleet.caseOpens('event-unreadable');
    const page = `/console/events/${subject}`;
    expect(await noticeAfter(await buttonOn(fleet, page, `${page}/reprocess`))).toMatch(
      /^warn:.*Postgres refused it/,
    );
    expect(await fleet.sql('select status from cases where subject = $1', subject)).toEqual([
      { status: 'open' },
    ]);
  });
});

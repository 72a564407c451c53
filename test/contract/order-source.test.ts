import { describe, expect, test } from 'vitest';
import { thin } from '../../sandbox/pied/orders.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { DAY } from '../../src/platform/time.ts';
import { isFull } from '../../src/ports/observation.ts';
import { ago, newCode, times, updated } from '../support/fixtures.ts';
import { NO_ANSWERS, wired } from './support.ts';

const pied = (envelope) => async (context) => {
  const { world, systems, call } = await wired(context);
  const standIn = world.pied;
  standIn.readings.envelope = envelope;
  return {
    source: systems.orderSource,
    call,
    faults: standIn.pages,
    /** Gives the body of the order's webhook. */
    putPaid: (code, changedMsAgo = 0) =>
      JSON.stringify(updated(thin(standIn.put(code, { ...PAID, lastUpdate: ago(changedMsAgo) })))),
  };
};

const ADAPTERS = { 'PIED v1': pied('v1'), 'PIED v2': pied('v2') };

const eventOf = (source, body) => ({ id: 'event', source, receivedAt: new Date(), body: Buffer.from(body) });

describe.concurrent.for(Object.keys(ADAPTERS))('the order source "%s"', (name) => {
  test('shows one order alike by webhook and by its code, and in full by its code', async ({
    onTestFinished,
  }) => {
    const { source, call, putPaid } = await ADAPTERS[name]({ onTestFinished });
    const code = newCode();
    const hooked = source.readEvent(eventOf('webhook', putPaid(code))).observation;
    const { orders } = await source.api.list(call, { page: 1, filter: { code } });
    const fetched = source.readEvent(
      eventOf('fetch', orders.find((order) => order.code === code).body),
    ).observation;

    const same = { code, eventId: 'event', paid: true, content: { totalCents: fetched.content.totalCents } };
    expect([hooked, fetched]).toMatchObject([same, same]);
    expect([isFull(fetched.content), fetched.content.totalCents > 0]).toEqual([true, true]);
  });

  test('lists every order that changed since a time, over its pages, and none much older', async ({
    onTestFinished,
  }) => {
    const { source, call, putPaid } = await ADAPTERS[name]({ onTestFinished });
    const { pageSize, filterSlack, list } = source.api;
    const codes = times(pageSize + 1, newCode);
    for (const code of codes) putPaid(code, 1000);
    putPaid(newCode(), filterSlack + DAY);

    const filter = { changedSince: new Date(ago(2000)) };
    const pages = await Promise.all([1, 2].map((page) => list(call, { page, filter })));
    expect(pages.map(({ total, orders }) => [total, orders.length])).toEqual([
      [codes.length, pageSize],
      [codes.length, 1],
    ]);
    expect(new Set(pages.flatMap(({ orders }) => orders.map(({ code }) => code)))).toEqual(new Set(codes));
  });

  test.for(NO_ANSWERS)(
    'takes %s for a failure, and never for an empty page',
    async ([, fault], { onTestFinished }) => {
      const { source, call, faults } = await ADAPTERS[name]({ onTestFinished });
      faults.always(fault);
      expect((await source.api.list(call, { page: 1, filter: { changedSince: new Date() } })).kind).toBe(
        'failed',
      );
    },
  );

  test('passes on the wait that a 429 asks for', async ({ onTestFinished }) => {
    const { source, call, faults } = await ADAPTERS[name]({ onTestFinished });
    faults.always({ answer: { status: 429, headers: { 'retry-after': '7' } } });
    expect(await source.api.list(call, { page: 1, filter: { changedSince: new Date() } })).toMatchObject({
      kind: 'throttled',
      waitMs: 7000,
    });
  });

  test('calls bytes that are no event unreadable, and never throws', async ({ onTestFinished }) => {
    const { source } = await ADAPTERS[name]({ onTestFinished });
    const kinds = ['', '\0', '{', 'null', '[]', '['.repeat(1000) + ']'.repeat(1000)].flatMap((body) =>
      ['webhook', 'poll'].map((way) => source.readEvent(eventOf(way, body)).kind),
    );
    expect(new Set(kinds)).toEqual(new Set(['unreadable']));
  });
});

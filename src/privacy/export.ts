import { z } from 'zod';
import { findCases } from '../cases/queries.ts';
import { contentsOf } from '../orders/erased.ts';
import { knownContent } from '../orders/known-content.ts';
import type { StoredOrder } from '../orders/order.ts';
import { lastAnswerOf } from '../orders/order.ts';
import { ORDER_STATES } from '../orders/states.ts';
import type { StoredPayment } from '../payments/payment.ts';
import { PAYMENT_STATES } from '../payments/states.ts';
import { viewOf } from '../payments/view.ts';
import { ERASED } from '../platform/erased.ts';
import { historyViewOf, readHistory } from '../platform/history/history.ts';
import type { Action } from '../platform/http/route.ts';
import type { Message } from '../platform/message.ts';
import { inEnglish } from '../platform/message.ts';
import { isNamed } from '../ports/observation.ts';
import type { Skimmed } from '../ports/order-source.ts';
import type { Runtime } from '../ports/runtime.ts';
import { recordPrivacyDeed } from './deed.ts';
import { readEvents } from './events.ts';
import { distinct, findHoldings, type Holdings, partiesIn, recognizer } from './find.ts';
import { mentions } from './mentions.ts';
import { customerOf, type Details, type IsTheirs, isPerson, type Lookup } from './person.ts';
import { keysOf, type Ticked, tickable } from './ticked.ts';

// A customer gets the whole of an order but its installer. Any other party, present or former, gets only their own details.

const anyObject = z.record(z.string(), z.unknown());
const whole = anyObject.nullable().describe("All that Vigia holds of it. Null where it is another person's");

export const possiblyTheirsView = z.object({
  orders: z.array(z.string()),
  payments: z.array(z.string()),
  hasMore: z.literal(true).optional().describe('Older records have the name too, and are not listed'),
});

export const personExport = z
  .object({
    exportedAt: z.date(),
    details: z.array(anyObject).describe('Each version of their name, tax number, contacts and address'),
    orders: z.array(
      z.object({
        code: z.string(),
        state: z.enum(ORDER_STATES),
        as: z.enum(['customer', 'installer', 'mentioned']).describe('`mentioned` is a former party'),
        record: whole,
      }),
    ),
    payments: z.array(z.object({ id: z.uuid(), state: z.enum(PAYMENT_STATES), record: whole })),
    events: z
      .array(
        z.object({
          id: z.uuid(),
          source: z.string(),
          receivedAt: z.date(),
          code: z.string().nullable(),
          parts: z.array(z.unknown()),
        }),
      )
      .describe('What PIED sent about them, in its own fields. An event that repeats another is left out'),
    possiblyTheirs: possiblyTheirsView.describe(
      'Records that may be theirs, and are not exported. Name those that are in `orders` and `payments`',
    ),
  })
  .meta({ title: 'PersonExport' });

type PersonExport = z.infer<typeof personExport>;

type Part = PersonExport['orders'][number]['as'];

export function partIn(order: StoredOrder, { person, tickedCodes }: Holdings): Part {
  if (tickedCodes.includes(order.code)) return 'customer';
  const contents = contentsOf(order);
  if (contents.some(({ customer }) => isPerson(person, customer))) return 'customer';
  return contents.some(({ installer }) => isPerson(person, installer)) ? 'installer' : 'mentioned';
}

export async function exportPerson(
  ctx: Runtime,
  lookup: Lookup,
  ticked: Ticked,
  action: Action,
): Promise<PersonExport> {
  const { db } = ctx;
  const holdings = await findHoldings(ctx, lookup, ticked);
  const { person, details, possiblyTheirs } = holdings;
  const exported: PersonExport = {
    exportedAt: ctx.now(),
    details,
    orders: [],
    payments: [],
    events: [],
    // An export is passed on, so it says nothing of a record that another's tax number holds.
    possiblyTheirs: {
      ...keysOf(tickable(person, possiblyTheirs)),
      ...(possiblyTheirs.hasMore && { hasMore: true }),
    },
  };
  for (const order of holdings.orders) {
    const { code, state } = order;
    exported.orders.push({
      code,
      state,
      as: partIn(order, holdings),
      record: await orderRecord(ctx, order, holdings),
    });
  }
  for (const payment of holdings.payments) {
    const record = await paymentRecord(ctx, payment);
    exported.payments.push({ id: payment.id, state: payment.state, record });
  }
  const ownCodes = exported.orders.filter(({ record }) => record).map(({ code }) => code);
  exported.events = await eventsOf(ctx, holdings, ownCodes);
  await recordPrivacyDeed({ db, now: ctx.now() }, 'export-person', holdings, action);
  return exported;
}

/** Operators' names are their own data, and are left out. */
async function trailOf(
  ctx: Runtime,
  entity: 'order' | 'payment',
  subject: string,
): Promise<{ history: object[]; cases: object[] }> {
  const history = historyViewOf(await readHistory(ctx.db, entity, subject));
  const ids = await ctx.db.selectFrom('cases').select('id').where('subject', '=', subject).execute();
  const cases = await findCases(
    ctx,
    ids.map(({ id }) => id),
  );
  return {
    history: history.map(({ at, from, to, cause, detail }) => ({ at, from, to, cause, detail })),
    cases: cases.map(({ kind, status, details, openedAt, closedAt, closeReason }) => {
      const { answer } = details as { answer?: Message | null };
      const worded = answer ? { ...details, answer: inEnglish(answer) } : details;
      return { kind: kind.name, status, details: worded, openedAt, closedAt, closeReason };
    }),
  };
}

async function orderRecord(
  ctx: Runtime,
  order: StoredOrder,
  holdings: Holdings,
): Promise<Record<string, unknown> | null> {
  const { code, facts, baseline, firstSeenAt, call, sentBody, deliveredAt, erpId, paid } = order;
  if (!facts || partIn(order, holdings) !== 'customer') return null;

  const isTheirs = recognizer(holdings);
  const isAnother = (party: Details | null | undefined): boolean =>
    isNamed(party ?? null) && party?.name !== ERASED && !isTheirs(party);
  // An order that was once billed to another holds that person's details too.
  const billed = [
    ...contentsOf(order).map(({ customer }) => customer),
    ...holdings.parties.filter((party) => party.code === code && party.role === 'customer'),
  ];
  if (billed.some(isAnother)) return null;

  const { installer: _installer, ...content } = knownContent(facts, baseline);
  const others = partiesIn(order).filter(isAnother);
  const namesAnother = (key: string, text: unknown): boolean =>
    QUOTING.includes(key) && typeof text === 'string' && others.some((other) => mentions(text, other));
  const answer = lastAnswerOf(order);
  const texts = { sentBody, lastAnswer: answer && inEnglish(answer), ...(await trailOf(ctx, 'order', code)) };
  const quoted = JSON.parse(JSON.stringify(texts), (key, part: unknown) =>
    namesAnother(key, part) ? ERASED : part,
  ) as object;
  return { ...content, paid, firstSeenAt, sentAt: call.sentAt, deliveredAt, erpId, ...quoted };
}

/** The texts about an order that may give either party. */
const QUOTING = ['sentBody', 'lastAnswer', 'detail', 'answer', 'closeReason'];

async function paymentRecord(ctx: Runtime, payment: StoredPayment): Promise<Record<string, unknown>> {
  return {
    customer: customerOf(payment),
    ...viewOf(ctx.settings, payment, 'operator'),
    items: payment.items,
    ...(await trailOf(ctx, 'payment', payment.id)),
  };
}

async function eventsOf(
  ctx: Runtime,
  holdings: Holdings,
  ownCodes: readonly string[],
): Promise<PersonExport['events']> {
  const { person, orderEventIds, otherEventIds } = holdings;
  const isTheirs = recognizer(holdings);
  const events = new Map<string, PersonExport['events'][number]>();
  for await (const event of readEvents(ctx.db, [...orderEventIds, ...otherEventIds])) {
    const reading = ctx.systems.orderSource.readEvent(event);
    const observation = reading.kind === 'order' ? reading.observation : undefined;
    const customer = observation?.content.customer ?? null;
    const isOwn = ownCodes.includes(observation?.code ?? '') && (!isNamed(customer) || isTheirs(customer));
    const { parties } = ctx.systems.orderSource.skimEvent(event);
    const parts = isOwn
      ? [withoutOthers(isTheirs, ctx.systems.orderSource.originalOf(event), parties)]
      : distinct(parties.filter(({ party }) => isPerson(person, party)).map(({ original }) => original));
    const { id, source, receivedAt } = event;
    const key = JSON.stringify(parts);
    if (parts.length > 0 && !events.has(key))
      events.set(key, { id, source, receivedAt, code: observation?.code ?? null, parts });
  }
  return [...events.values()];
}

/** PIED's own fields, less those that give or mention another party. */
function withoutOthers(isTheirs: IsTheirs, original: object, parties: Skimmed['parties']): object {
  const others = parties.filter(({ party }) => !isTheirs(party));
  const fields = Object.entries(original).filter(([name, value]) => {
    const given = parties.find(({ field }) => field === name);
    return given
      ? !others.includes(given)
      : !others.some(({ party }) => mentions(JSON.stringify(value), party));
  });
  return Object.fromEntries(fields);
}

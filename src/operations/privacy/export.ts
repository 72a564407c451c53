import { z } from 'zod';
import type { Runtime } from '../../calls/runtime.ts';
import type { CaseDetails } from '../../cases/kinds.ts';
import { contentsOf } from '../../orders/erased.ts';
import { blocksWith, codesIn, textOf } from '../../orders/inbox/raw-text.ts';
import { knownContent } from '../../orders/known-content.ts';
import type { StoredOrder } from '../../orders/order.ts';
import { ORDER_STATES } from '../../orders/states.ts';
import type { StoredPayment } from '../../payments/payment.ts';
import { PAYMENT_STATES } from '../../payments/states.ts';
import { viewOf } from '../../payments/view.ts';
import type { Database } from '../../platform/db/database.ts';
import type { Action } from '../../platform/http/route.ts';
import { isNamed } from '../../ports/observation.ts';
import type { RawEvent } from '../../ports/order-source.ts';
import { readHistory } from '../../records/history.ts';
import { recordPrivacyDeed } from './deed.ts';
import { distinct, findHoldings, type Holdings, isPayer, partiesIn, readEvents } from './find.ts';
import {
  closeMarksOf,
  customerOf,
  type Details,
  identifierMark,
  type Mark,
  marksOf,
  masked,
  matcherOf,
  matches,
  withTexts,
} from './marks.ts';
import { isPerson, type Lookup, type Person } from './person.ts';

// A customer gets the whole of an order but its installer. Anyone else whom it names gets only the parts that name them.

const anyObject = z.record(z.string(), z.unknown());
const whole = anyObject.nullable().describe("All that Vigia holds of it. Null where it is another person's");

export const personExport = z
  .object({
    exportedAt: z.date(),
    details: z.array(anyObject).describe('Each version of their name, tax number, contacts and address'),
    orders: z.array(
      z.object({
        code: z.string(),
        state: z.enum(ORDER_STATES),
        as: z.enum(['customer', 'installer', 'mentioned']),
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
  })
  .meta({ title: 'PersonExport' });

export type PersonExport = z.infer<typeof personExport>;

export type Part = PersonExport['orders'][number]['as'];

export function partIn(order: StoredOrder, person: Person): Part {
  const contents = contentsOf(order);
  if (contents.some(({ customer }) => isPerson(person, customer))) return 'customer';
  return contents.some(({ installer }) => isPerson(person, installer)) ? 'installer' : 'mentioned';
}

export async function exportPerson(ctx: Runtime, lookup: Lookup, action: Action): Promise<PersonExport> {
  const { db } = ctx;
  const holdings = await findHoldings(ctx, lookup);
  const { person, details } = holdings;
  const exported: PersonExport = { exportedAt: ctx.now(), details, orders: [], payments: [], events: [] };
  for (const order of holdings.orders) {
    const { code, state } = order;
    exported.orders.push({
      code,
      state,
      as: partIn(order, person),
      record: await orderRecord(db, order, holdings),
    });
  }
  for (const payment of holdings.payments) {
    const record = isPayer(person, payment) ? await paymentRecord(ctx, payment) : null;
    exported.payments.push({ id: payment.id, state: payment.state, record });
  }
  const ownCodes = exported.orders.filter(({ record }) => record).map(({ code }) => code);
  exported.events = await eventsOf(ctx, holdings, ownCodes);
  await recordPrivacyDeed({ db, now: ctx.now() }, 'export-person', holdings, action);
  return exported;
}

/** Operators' names are their own data, and are left out. */
async function trailOf(
  db: Database,
  entity: 'order' | 'payment',
  subject: string,
): Promise<{ history: object[]; cases: { kind: string; details: unknown }[] }> {
  const history = await readHistory(db, entity, subject);
  return {
    history: history.map(({ at, from, to, cause, detail }) => ({ at, from, to, cause, detail })),
    cases: await db
      .selectFrom('cases')
      .select(['kind', 'status', 'details', 'openedAt', 'closedAt', 'closeReason'])
      .where('subject', '=', subject)
      .orderBy('id')
      .execute(),
  };
}

/** What gives these others away, and is not the person's own as well. */
function matcherOfOthers(others: readonly Details[], own: readonly Details[]): RegExp {
  const shared = new Set(own.flatMap(closeMarksOf).map(({ pattern }) => pattern));
  // With no name, since one word of it may as well be the person's.
  const marks = others.flatMap((other): Mark[] => [
    ...marksOf(other),
    ...closeMarksOf({ ...other, name: null }),
  ]);
  return matcherOf(marks.filter(({ pattern }) => !shared.has(pattern)));
}

async function orderRecord(
  db: Database,
  order: StoredOrder,
  { person, details, marks }: Holdings,
): Promise<Record<string, unknown> | null> {
  const { code, facts, baseline, firstSeenAt, sentAt, sentBody, lastAnswer, deliveredAt, erpId, paid } =
    order;
  const customers = contentsOf(order).map(({ customer }) => customer);
  if (!facts || partIn(order, person) !== 'customer') return null;
  if (customers.some((customer) => customer?.taxId && !isPerson(person, customer))) return null;

  const trail = await trailOf(db, 'order', code);
  // An order that was once billed to another holds that person's details too.
  const billed = trail.cases.flatMap((found) => {
    const { before, after } = found.details as CaseDetails['order-changed'];
    return [before?.customer, after?.customer].filter((customer) => customer !== undefined);
  });
  if (billed.some((customer) => !matches(customer, matcherOf(marks)))) return null;

  const { installer: _installer, ...content } = knownContent(facts, baseline);
  const others = partiesIn(order).filter((party) => !isPerson(person, party));
  const matcher = matcherOfOthers(others, [...details, { address: content.freight?.address ?? null }]);
  const quoted = withTexts({ sentBody, lastAnswer, ...trail }, (text) => masked(text, matcher));
  return { ...content, paid, firstSeenAt, sentAt, deliveredAt, erpId, ...quoted };
}

async function paymentRecord(
  { db, settings }: Runtime,
  payment: StoredPayment,
): Promise<Record<string, unknown>> {
  return {
    customer: customerOf(payment),
    ...viewOf(settings, payment),
    items: payment.items,
    ...(await trailOf(db, 'payment', payment.id)),
  };
}

async function eventsOf(
  ctx: Runtime,
  { person, orderEventIds, otherEventIds }: Holdings,
  ownCodes: readonly string[],
): Promise<PersonExport['events']> {
  const namesThem = matcherOf(person.identifiers.map(identifierMark));
  const events = new Map<string, PersonExport['events'][number]>();
  for await (const event of readEvents(ctx.db, [...orderEventIds, ...otherEventIds])) {
    const reading = ctx.systems.orderSource.readEvent(event);
    const observation = reading.kind === 'order' ? reading.observation : undefined;
    const { customer = null, installer = null } = observation?.content ?? {};
    const isOwn =
      ownCodes.includes(observation?.code ?? '') && (!isNamed(customer) || isPerson(person, customer));
    const parts = isOwn
      ? [withoutParty(ctx, event, isPerson(person, installer) ? null : installer, namesThem)]
      : blocksNaming(event, namesThem);
    const { id, source, receivedAt } = event;
    const key = JSON.stringify(parts);
    if (parts.length > 0 && !events.has(key))
      events.set(key, { id, source, receivedAt, code: observation?.code ?? null, parts });
  }
  return [...events.values()];
}

/** PIED's own fields, less those that are about the other party. */
function withoutParty(
  { systems }: Runtime,
  event: RawEvent,
  other: Details | null,
  namesThem: RegExp,
): object {
  const { name, tradeName, taxId } = other ?? {};
  const namesOther = matcherOf(marksOf({ name, tradeName, taxId }));
  const fields = Object.entries(systems.orderSource.originalOf(event)).filter(([, value]) => {
    const text = JSON.stringify(value);
    const isOthers = matches(text, namesOther) || Boolean(name && text.includes(JSON.stringify(name)));
    return !isOthers || matches(text, namesThem);
  });
  return Object.fromEntries(fields);
}

/** Where the brackets are broken, one block may run over several orders. */
function blocksNaming({ body }: RawEvent, namesThem: RegExp): string[] {
  return distinct(blocksWith(textOf(body), namesThem).filter((block) => codesIn(block).length <= 1));
}

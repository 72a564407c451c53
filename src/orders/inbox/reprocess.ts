import { sql } from 'kysely';
import { z } from 'zod';
import { closeCases } from '../../cases/cases.ts';
import type { Context } from '../../platform/context.ts';
import { type Tx, transact } from '../../platform/db/transaction.ts';
import {
  actionIn,
  type HistoryEntry,
  lastActionOn,
  readHistory,
  recordHistory,
} from '../../platform/history/history.ts';
import { type Problem, wrongState } from '../../platform/http/problem.ts';
import { type Action, type Route, reasonBody, route } from '../../platform/http/route.ts';
import { inBoth, type Language, type Text } from '../../platform/language.ts';
import type { Message } from '../../platform/message.ts';
import { asStored, inEnglish, inWords } from '../../platform/message.ts';
import { describeError } from '../../platform/text.ts';
import type { RawEvent } from '../../ports/order-source.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { readingsOf } from '../intake/normalize.ts';
import { upsertOrders } from '../intake/upsert.ts';
import { normalizeNudges } from './events.ts';
import { CASE_SUBJECT, findEvent } from './queries.ts';
import { EVENT_UNREADABLE } from './unreadable-case.ts';

// An unreadable event is read again on the spot, so the operator learns how it went. Its case stays open
// until it has been read, so a second failure opens no other.

export const eventParams = z.object({ id: z.guid() });

const outcome = eventParams.extend({
  state: z.enum(['done', 'unreadable', 'pending']).describe('`unreadable` if it has failed again'),
  problem: z.string().nullable(),
});

type Outcome = Omit<z.infer<typeof outcome>, 'problem'> & { problem: Message | null };

/** Gives how things stand, unless the event has now been processed. */
export async function reprocessEvent(ctx: Runtime, id: string, action: Action): Promise<Text | undefined> {
  const earlier = (await readHistory(ctx.db, 'event', id)).findLast(
    ({ operator }) => operator && operator !== action.operator,
  );
  const { state, problem } = await readAgain(ctx, id, action);
  if (state === 'done') return undefined;
  return inBoth(ctx.settings, (language) => {
    const { say } = language;
    if (state === 'pending')
      return say('The event waits to be processed again.', 'O evento aguarda ser processado de novo.');
    const why = inWords(language, problem ?? '');
    const failed = say(`The event still cannot be read: ${why}.`, `O evento continua ilegível: ${why}.`);
    return earlier ? `${failed} ${whoTried(language, earlier)}` : failed;
  });
}

async function readAgain(ctx: Runtime, id: string, action: Action): Promise<Outcome> {
  const events = await transact(ctx, (tx) => takeUp(ctx, tx, id, action));
  try {
    if (events.length > 0) await upsertOrders(ctx, await readingsOf(ctx, events));
  } catch (error) {
    ctx.log.warn({ eventId: id, reason: describeError(error) }, 'left an event to the workers');
    ctx.nudge(normalizeNudges(events));
  }
  const { state = 'done', problem = null } = (await findEvent(ctx.db, id)) ?? {};
  if (state === 'done') await closeCasesOfReadEvents(ctx);
  return { id, state, problem };
}

/** Records the attempt. Unless the event is as unreadable as before, gives it and those that share its case, now pending. */
async function takeUp(ctx: Runtime, tx: Tx, id: string, action: Action): Promise<RawEvent[]> {
  const event = await tx.db
    .selectFrom('inbox')
    .selectAll()
    .where('id', '=', id)
    .forUpdate()
    .executeTakeFirst();
  if (event?.state !== 'unreadable') throw await refusal(tx, id, event?.state);

  const read = ctx.systems.orderSource.readEvent(event);
  const problem = read.kind === 'unreadable' ? read.problem : null;
  const state = problem === null ? 'pending' : 'unreadable';
  await tx.db
    .updateTable('inbox')
    .set({ state, problem: asStored(problem) })
    .where('id', '=', id)
    .execute();
  const why = { cause: 'operator', operator: action.operator, detail: action.reason };
  await recordHistory(tx, 'event', [{ subject: id, from: 'unreadable', to: state, ...why }]);
  if (state !== 'pending') return [];
  const later = await tx.db
    .updateTable('inbox')
    .set({ state, problem: null })
    .where('state', '=', 'unreadable')
    .where('firstEventId', '=', id)
    .returningAll()
    .execute();
  return [event, ...later];
}

async function refusal(tx: Tx, id: string, state: 'pending' | 'done' | undefined): Promise<Problem> {
  const last = await lastActionOn(tx.db, 'event', id);
  return wrongState(
    inBoth(tx.settings, (language) => {
      const { say } = language;
      if (!state || !last)
        return say(`There is no unreadable event ${id}.`, `Não existe evento ilegível ${id}.`);
      const stands =
        state === 'done'
          ? say('This event has been processed already.', 'Este evento já foi processado.')
          : say('This event is being processed already.', 'Este evento já está sendo processado.');
      return `${stands} ${whoTried(language, last)}`;
    }),
  );
}

function whoTried({ say, time }: Language, { operator, at }: HistoryEntry): string {
  return say(
    `${operator} had it processed again at ${time(at)}.`,
    `${operator} mandou processá-lo de novo em ${time(at)}.`,
  );
}

/**
 * A case closes once each of its events has been read, or its order has been read or delivered since. A webhook is thin,
 * so it does not stand in for a listing. One that was read again closes in the name of whoever asked for that.
 */
export async function closeCasesOfReadEvents(ctx: Context): Promise<void> {
  const { rows } = await sql<{ id: string; state: string }>`
    with told as materialized (
      select subject, details ->> 'code' as order_code from cases where kind = 'event-unreadable' and status = 'open')
    select id, state from told join inbox on id = subject::uuid
    where state <> 'pending' and subject not in (
      select subject from inbox join told on subject = ${CASE_SUBJECT}
      where state = 'unreadable'
        and not exists (
          select from inbox as later where later.order_code = told.order_code and later.received_at >= inbox.received_at
            and (later.source <> 'webhook' or inbox.source = 'webhook'))
        and not exists (
          select from orders where code = told.order_code and delivered_at >= inbox.received_at and missing_since is null))
  `.execute(ctx.db);
  for (const { id, state } of rows) {
    const by = state === 'done' ? actionIn(await readHistory(ctx.db, 'event', id)) : undefined;
    await transact(ctx, (tx) => closeCases(tx, [{ kind: EVENT_UNREADABLE, subject: id }], { by }));
  }
}

export const reprocessRoute: Route<Runtime> = route({
  method: 'post',
  path: '/v1/events/:id/reprocess',
  caller: 'operator',
  role: 'orders',
  summary: 'Process an unreadable event again',
  params: eventParams,
  body: reasonBody,
  status: 202,
  response: outcome,
  refuses: { 409: ['wrong-state'] },
  async handle(ctx: Runtime, { params, body, caller }) {
    const { problem, ...event } = await readAgain(ctx, params.id, { operator: caller, reason: body.reason });
    return { json: { ...event, problem: problem && inEnglish(problem) } };
  },
});

/** For a row of `inbox`: whether it was read, or has no open case that needs its body. */
export const IS_DEALT_WITH = sql<boolean>`(state = 'done' or not exists (
  select from cases where kind = 'event-unreadable' and status = 'open' and subject = ${CASE_SUBJECT}))`;

import { sql } from 'kysely';
import { z } from 'zod';
import { closeCases } from '../../cases/cases.ts';
import type { Context } from '../../platform/context.ts';
import { type Tx, transact } from '../../platform/db/transaction.ts';
import { type HistoryEntry, readHistory, recordHistory } from '../../platform/history/history.ts';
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
import { findEvent } from './queries.ts';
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
  const event = await transact(ctx, (tx) => takeUp(ctx, tx, id, action));
  try {
    if (event) await upsertOrders(ctx, await readingsOf(ctx, [event]));
  } catch (error) {
    ctx.log.warn({ eventId: id, reason: describeError(error) }, 'left an event to the workers');
    ctx.nudge(normalizeNudges([{ id }]));
  }
  const { state = 'done', problem = null } = (await findEvent(ctx.db, id)) ?? {};
  if (state === 'done') await closeCasesOfReadEvents(ctx);
  return { id, state, problem };
}

/** Records the attempt. Gives the event, now pending, unless it is as unreadable as before. */
async function takeUp(ctx: Runtime, tx: Tx, id: string, action: Action): Promise<RawEvent | undefined> {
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
  return state === 'pending' ? event : undefined;
}

async function refusal(tx: Tx, id: string, state: 'pending' | 'done' | undefined): Promise<Problem> {
  const last = (await readHistory(tx.db, 'event', id)).findLast(({ operator }) => operator);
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

/** Each closes in the name of whoever had its event read again. The sweep does this for one that the workers finished. */
export async function closeCasesOfReadEvents(ctx: Context): Promise<void> {
  const { rows } = await sql<{ id: string }>`
    select subject as id from cases
    where kind = 'event-unreadable' and status = 'open'
      and (select state from inbox where id = (case when kind = 'event-unreadable' then subject end)::uuid) = 'done'`.execute(
    ctx.db,
  );
  for (const { id } of rows) {
    const last = (await readHistory(ctx.db, 'event', id)).findLast(({ operator }) => operator);
    const closing = last?.operator
      ? { by: { operator: last.operator, reason: inEnglish(last.detail ?? '') } }
      : {};
    await transact(ctx, (tx) => closeCases(tx, [{ kind: EVENT_UNREADABLE, subject: id }], closing));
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
  async handle(ctx: Runtime, { params, body, caller }) {
    const { problem, ...event } = await readAgain(ctx, params.id, { operator: caller, reason: body.reason });
    return { json: { ...event, problem: problem && inEnglish(problem) } };
  },
});

/** For a row of `inbox`: whether it was read, or has no open case that needs its body. */
export const IS_DEALT_WITH = sql<boolean>`(state = 'done' or not exists (
  select from cases where kind = 'event-unreadable' and status = 'open' and subject = inbox.id::text))`;

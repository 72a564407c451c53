import { createHash, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { z } from 'zod';
import type { Context } from '../platform/context.ts';
import type { Database } from '../platform/db/database.ts';
import { Problem } from '../platform/http/problem.ts';
import { MINUTE, plus, SECOND } from '../platform/time.ts';
import type { Notice } from './page.ts';

// Versions keep a second press from acting twice. This file only decides what it is told: the
// first press's result, where a refusal would look like a failure.

const KEPT = 2 * MINUTE;
// Under a router's 30 seconds.
const PATIENCE = 25 * SECOND;

/**
 * Runs `act` unless the same press has just worked or is under way, and gives a ticket for its notice.
 * A press that fails leaves nothing, so its repeat runs by itself.
 */
export async function pressOnce(ctx: Context, press: unknown, act: () => Promise<Notice>): Promise<string> {
  const { db } = ctx;
  const key = createHash('sha256').update(JSON.stringify(press)).digest('base64url');
  const ticket = randomUUID();
  await db.deleteFrom('formSubmissions').where('pressedAt', '<', plus(ctx.now(), -KEPT)).execute();

  const giveUpAt = Date.now() + PATIENCE;
  while (!(await isFirst(ctx, key, ticket))) {
    if (await joinFinished(db, key, ticket)) return ticket;
    if (Date.now() > giveUpAt) throw underWay();
    await sleep(100);
  }
  try {
    const notice = JSON.stringify(await act());
    await db.updateTable('formSubmissions').set({ notice }).where('key', '=', key).execute();
    return ticket;
  } catch (error) {
    // If this fails too, the row runs out by itself.
    await Promise.allSettled([db.deleteFrom('formSubmissions').where('key', '=', key).execute()]);
    throw error;
  }
}

async function isFirst({ db, now }: Context, key: string, ticket: string): Promise<boolean> {
  const { numInsertedOrUpdatedRows } = await db
    .insertInto('formSubmissions')
    .values({ key, pressedAt: now(), tickets: [ticket] })
    .onConflict((conflict) => conflict.doNothing())
    .executeTakeFirstOrThrow();
  return Boolean(numInsertedOrUpdatedRows);
}

async function joinFinished(db: Database, key: string, ticket: string): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable('formSubmissions')
    .set({ tickets: sql`array_append(tickets, ${ticket})` })
    .where('key', '=', key)
    .where('notice', 'is not', null)
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

function underWay(): Problem {
  return new Problem(409, 'under-way', {
    en: 'You have pressed this already, and its result is not known yet. Look at how things stand before you press again.',
    ptBR: 'Você já apertou este botão, e o resultado ainda não é conhecido. Veja a situação antes de apertar de novo.',
  });
}

/** A ticket shows its notice once, so a reload or a copied address shows none. */
export async function takeNotice(db: Database, ticket: string): Promise<Notice | undefined> {
  if (!z.uuid().safeParse(ticket).success) return undefined;
  const press = await db
    .updateTable('formSubmissions')
    .set({ tickets: sql`array_remove(tickets, ${ticket})` })
    .where(sql<boolean>`${ticket} = any(tickets)`)
    .returning('notice')
    .executeTakeFirst();
  return (press?.notice ?? undefined) as Notice | undefined;
}

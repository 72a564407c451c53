import { sql } from 'kysely';
import { safeCallIn } from '../../calls/engine.ts';
import { Paused } from '../../calls/pause.ts';
import { dayInSql, spanOf } from '../../platform/days.ts';
import { isTrue } from '../../platform/db/rows.ts';
import { isWithin } from '../../platform/http/period.ts';
import type { Message } from '../../platform/message.ts';
import { backoff, MINUTE, plus } from '../../platform/time.ts';
import type { Found, Lookup } from '../../ports/erp.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { impossibleCode } from '../delivery/lookup.ts';
import { withoutQuotes } from '../erased.ts';
import { ORDER } from '../messages.ts';
import type { StoredOrder } from '../order.ts';
import { lastReadBack, readOrders } from '../queries.ts';
import type { Evidence } from './judge.ts';
import { isLeftToBacklog } from './judge.ts';
import { recordResults } from './record.ts';
import type { Check, CheckStep } from './store.ts';
import { daysOfCheck, patienceOf, TOO_MANY_ABSENT } from './store.ts';

// The second stage of a check: what the ERP has under each order's code, from its export or from its lookup.

const ORDERS_PER_STEP = 200;

const LOOKUPS_PER_STEP = 20;

type Sale = Evidence['sale'];

export async function compareStep(ctx: Runtime, check: Check): Promise<CheckStep> {
  const { db, settings } = ctx;
  const span = spanOf(settings, daysOfCheck(check));
  const orders = await readOrders(
    db,
    sql`where ${isWithin('paid_at', span)} and code > ${check.afterCode} order by code limit ${ORDERS_PER_STEP}`,
  );
  if (orders.length === 0) return async () => ({ dueAt: null });

  const asOf = check.hasList ? check.startedAt : ctx.now();
  const wanted = orders.filter((order) => !isLeftToBacklog(order));
  const { sales, patch } = await askErpFor(ctx, check, wanted);
  const firstUnasked = wanted[sales.size];
  const unlisted = await unlistedAmong(
    ctx,
    orders.map(({ code }) => code),
  );
  const compared = orders.slice(0, firstUnasked ? orders.indexOf(firstUnasked) : undefined).map((order) => {
    const sale = sales.get(order.code) ?? NO_LOOKUP;
    return { order, evidence: { sale, asOf, isUnlisted: unlisted.has(order.code) } };
  });
  return async (tx) => {
    await recordResults(tx, check, compared);
    return { ...patch, afterCode: compared.at(-1)?.order.code ?? check.afterCode };
  };
}

/** By the newest complete listing of each order's day. That is an earlier check's, if PIED gave this one none. */
async function unlistedAmong({ db, settings }: Runtime, codes: string[]): Promise<Set<string>> {
  const { rows } = await sql<{ code: string }>`
    select code from orders where code = any(${codes}) and (
      select code = any(unlisted) from proof_checks
      where unlisted is not null and ${dayInSql(settings, sql`paid_at`)} between first_day and last_day
      order by id desc limit 1)`.execute(db);
  return new Set(rows.map(({ code }) => code));
}

const NO_LOOKUP: Sale = { kind: 'lacking', lacks: 'erp-lookup' };

const NO_ANSWER: Sale = { kind: 'lacking', lacks: 'erp-answer' };

/** The sales of the first few codes, or of all. */
interface Answers {
  sales: Map<string, Sale>;
  patch?: Partial<Check>;
}

async function askErpFor(ctx: Runtime, check: Check, orders: StoredOrder[]): Promise<Answers> {
  const { erp } = ctx.systems;
  const codes = orders.map(({ code }) => code);
  const all = (saleOf: (code: string) => Sale): Answers => ({
    sales: new Map(codes.map((code) => [code, saleOf(code)])),
  });
  if (check.hasList) {
    const { rows } = await sql<{ key: string; value: Found }>`
      select key, value from proof_checks, jsonb_each(erp_list) where id = ${check.id} and key = any(${codes})`.execute(
      ctx.db,
    );
    return all((code) => rows.find(({ key }) => key === code)?.value ?? { kind: 'not-found' });
  }
  const { lookUp, limit } = erp ?? {};
  if (!lookUp || !limit) return all(() => NO_LOOKUP);
  if (check.isErpGivenUp || codes.length === 0) return all(() => NO_ANSWER);
  const ask: Ask = (code) => lookUp(safeCallIn(ctx, limit), code);
  return lookUpSome(ctx, check, orders, ask).catch((error: unknown) => {
    if (error instanceof Paused) return afterPause(ctx, check, error);
    throw error;
  });
}

/** A person who is waiting for the check is told of a long pause. The morning's check waits for its end. */
function afterPause({ now }: Runtime, { operator }: Check, { until, said }: Paused): Answers {
  const isTooLong = operator !== null && until > plus(now(), MINUTE);
  return { sales: new Map(), patch: isTooLong ? { isErpGivenUp: true, erpProblem: said } : { dueAt: until } };
}

type Ask = (code: string) => Promise<Lookup>;

/** One at a time. While orders wait to be sent or asked about, it makes one lookup and then a pause. */
async function lookUpSome(ctx: Runtime, check: Check, orders: StoredOrder[], ask: Ask): Promise<Answers> {
  const { sweep } = ctx.settings.timings;
  const [sales, stopAt] = [new Map<string, Sale>(), plus(ctx.now(), sweep.interval / 2)];
  let [isBusy, needsControl] = [false, false];
  for (const { code, state } of orders.slice(0, LOOKUPS_PER_STEP)) {
    const isAbsence = ({ kind }: Lookup): boolean => kind === 'not-found' && state === 'delivered';
    const first = await ask(code);
    // One stray 404 must not tell a person to send an order again.
    const lookup = isAbsence(first) ? await ask(code) : first;
    if (lookup.kind === 'no-answer' && sales.size === 0)
      return afterNoAnswer(ctx, check, code, lookup.words, ask);
    if (lookup.kind === 'no-answer') break;
    sales.set(code, lookup);
    needsControl = isAbsence(lookup) || (needsControl && lookup.kind !== 'found');
    isBusy = await hasLiveWork(ctx);
    if (isBusy || ctx.now() > stopAt) break;
  }
  const doubt =
    (await doubtOfFinds(sales, ask)) ?? (needsControl ? await doubtOfAbsence(ctx, sales, ask) : undefined);
  return doubt
    ? afterFailure(ctx, check, doubt)
    : { sales, patch: { failures: 0, ...(isBusy && { dueAt: plus(ctx.now(), sweep.step) }) } };
}

function hasLiveWork({ db, now }: Runtime): Promise<boolean> {
  return isTrue(
    db,
    sql`exists (select from calls where kind = 'insert' and state in ('due', 'out', 'asking') and (state = 'out' or due_at <= ${now()}))
    and not (select held from breakers where name = 'inserts')`,
  );
}

/** As in any inquiry, "found" counts only if a made-up code is not. */
async function doubtOfFinds(sales: Map<string, Sale>, ask: Ask): Promise<Message | undefined> {
  if (![...sales.values()].some(({ kind }) => kind === 'found')) return undefined;
  const code = impossibleCode();
  const control = await ask(code);
  if (control.kind === 'not-found') return undefined;
  return control.kind === 'found'
    ? ORDER.findsAnything({ code })
    : ORDER.controlUnanswered({ problem: control.words });
}

/** "Not found" counts only if a known order is found afterwards. If only one or two are known, they may all be gone. */
async function doubtOfAbsence(
  ctx: Runtime,
  sales: Map<string, Sale>,
  ask: Ask,
): Promise<Message | undefined> {
  const justFound = [...sales].findLast(([, { kind }]) => kind === 'found')?.[0];
  const known = justFound ? [justFound] : await knownOrders(ctx);
  for (const code of known.filter((each) => sales.get(each)?.kind !== 'not-found')) {
    const control = await ask(code);
    if (control.kind !== 'not-found') return control.kind === 'found' ? undefined : control.words;
  }
  if (known.length === 0) return ORDER.noControl();
  return justFound || known.length >= TOO_MANY_ABSENT ? ORDER.findsNothing() : undefined;
}

/** Orders that the lookup has shown: at their read-back, or to a check, since one that was typed in is never read back. */
async function knownOrders({ db }: Runtime): Promise<string[]> {
  const checked = await db
    .selectFrom('proofOrders')
    .select('code')
    .where((eb) => eb.and({ place: 'inErp', isFromList: false } as const))
    .orderBy('checkedAt', 'desc')
    .limit(TOO_MANY_ABSENT)
    .execute();
  return [...new Set([...checked.map(({ code }) => code), ...(await lastReadBack(db, 2 * TOO_MANY_ABSENT))])];
}

/** If the ERP answers for another code, the fault is this order's own, and the check goes on without it. */
async function afterNoAnswer(
  ctx: Runtime,
  check: Check,
  code: string,
  words: Message,
  ask: Ask,
): Promise<Answers> {
  // Once one order has failed so, the next is not tried three times.
  const isTriedOut = check.failures >= 2 || check.erpProblem !== null;
  const isOwnFault = isTriedOut && (await ask(impossibleCode())).kind === 'not-found';
  return isOwnFault
    ? { sales: new Map([[code, NO_ANSWER]]), patch: { failures: 0, erpProblem: withoutQuotes(words) } }
    : afterFailure(ctx, check, words);
}

function afterFailure({ settings, now }: Runtime, check: Check, words: Message): Answers {
  const failures = check.failures + 1;
  const patch =
    failures >= patienceOf(check)
      ? { isErpGivenUp: true, erpProblem: withoutQuotes(words) }
      : { failures, dueAt: plus(now(), backoff(failures, settings.timings.inserts.retry)) };
  return { sales: new Map(), patch };
}

import { sql } from 'kysely';
import { safeCallIn } from '../../calls/engine.ts';
import { spanOf } from '../../platform/days.ts';
import { isTrue } from '../../platform/db/rows.ts';
import { isWithin } from '../../platform/http/period.ts';
import type { Message } from '../../platform/message.ts';
import { backoff, plus } from '../../platform/time.ts';
import type { Found, Lookup } from '../../ports/erp.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { impossibleCode } from '../delivery/lookup.ts';
import { withoutQuotes } from '../erased.ts';
import { ORDER } from '../messages.ts';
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
  const wanted = orders.filter((order) => !isLeftToBacklog(order)).map(({ code }) => code);
  const { sales, patch } = await askErpFor(ctx, check, wanted);
  const firstUnasked = wanted[sales.size];
  const compared = orders
    .slice(0, firstUnasked ? orders.findIndex(({ code }) => code === firstUnasked) : undefined)
    .map((order) => {
      const sale = sales.get(order.code) ?? NO_LOOKUP;
      return { order, evidence: { sale, asOf, isUnlisted: check.unlisted?.includes(order.code) ?? false } };
    });
  return async (tx) => {
    await recordResults(tx, check, compared);
    return { ...patch, afterCode: compared.at(-1)?.order.code ?? check.afterCode };
  };
}

const NO_LOOKUP: Sale = { kind: 'lacking', lacks: 'erp-lookup' };

const NO_ANSWER: Sale = { kind: 'lacking', lacks: 'erp-answer' };

/** The sales of the first few codes, or of all. */
interface Answers {
  sales: Map<string, Sale>;
  patch?: Partial<Check>;
}

async function askErpFor(ctx: Runtime, check: Check, codes: string[]): Promise<Answers> {
  const { erp } = ctx.systems;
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
  return lookUpSome(ctx, check, codes, (code) => lookUp(safeCallIn(ctx, limit), code));
}

type Ask = (code: string) => Promise<Lookup>;

/** One at a time. While orders wait to be sent or asked about, it makes one lookup and then a pause. */
async function lookUpSome(ctx: Runtime, check: Check, codes: string[], ask: Ask): Promise<Answers> {
  const { sweep } = ctx.settings.timings;
  const [sales, stopAt] = [new Map<string, Sale>(), plus(ctx.now(), sweep.interval / 2)];
  let isBusy = false;
  for (const code of codes.slice(0, LOOKUPS_PER_STEP)) {
    const lookup = await ask(code);
    if (lookup.kind === 'no-answer' && sales.size === 0)
      return afterNoAnswer(ctx, check, code, lookup.words, ask);
    if (lookup.kind === 'no-answer') break;
    sales.set(code, lookup);
    isBusy = await hasLiveWork(ctx);
    if (isBusy || ctx.now() > stopAt) break;
  }
  const doubt = await doubtAbout(ctx, sales, ask);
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

/** As in any inquiry, "found" counts only if a made-up code is not, and "not found" only if a known order is. */
async function doubtAbout({ db }: Runtime, sales: Map<string, Sale>, ask: Ask): Promise<Message | undefined> {
  if ([...sales.values()].some(({ kind }) => kind === 'found')) {
    const code = impossibleCode();
    const control = await ask(code);
    if (control.kind === 'not-found') return undefined;
    return control.kind === 'found'
      ? ORDER.findsAnything({ code })
      : ORDER.controlUnanswered({ problem: control.words });
  }
  const known = await lastReadBack(db, 2 * TOO_MANY_ABSENT);
  for (const code of known.filter((each) => !sales.has(each))) {
    const control = await ask(code);
    if (control.kind !== 'not-found') return control.kind === 'found' ? undefined : control.words;
  }
  return known.length >= TOO_MANY_ABSENT ? ORDER.findsNothing() : undefined;
}

/** If the ERP answers for another code, the fault is this order's own, and the check goes on without it. */
async function afterNoAnswer(
  ctx: Runtime,
  check: Check,
  code: string,
  words: Message,
  ask: Ask,
): Promise<Answers> {
  const isOwnFault = check.failures >= 2 && (await ask(impossibleCode())).kind === 'not-found';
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
